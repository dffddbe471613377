// 3-D convolution and pooling. A volume is [batch, depth, rows, columns, channels].

#include <algorithm>

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

const Ints& PerAxis(const ShapeContext& c, const char* attr) {
  const Ints& sizes = c.attr(attr).AsInts();
  const auto fits = [](int64_t size) { return size > 0 && size <= INT32_MAX; };
  Require(sizes.size() == 5 && std::ranges::all_of(sizes, fits), attr,
          " must be 5 positive numbers");
  if (sizes[0] != 1 || sizes[4] != 1)
    Fail(Code::kUnimplemented, attr,
         " other than 1 for the batch or the channels is not supported");
  return sizes;
}

// The result of sliding a window over `input`. Its `extent` has the three spatial sizes.
Shape Slid(const ShapeContext& c, const Shape& input, const Ints& extent, int64_t channels) {
  const std::string &format = c.attr("data_format").AsString(),
                    &padding = c.attr("padding").AsString();
  if (format == "NCDHW") Fail(Code::kUnimplemented, "the data_format NCDHW is not supported");
  Require(format == "NDHWC", "data_format must be NDHWC, not ", format);
  Require(padding == "SAME" || padding == "VALID", "padding must be SAME or VALID, not ", padding);
  const Ints& strides = PerAxis(c, "strides");
  Ints dims{input[0], kUnknownDim, kUnknownDim, kUnknownDim, channels};
  for (int axis = 1; axis <= 3; ++axis) {
    const int64_t window = padding == "SAME" ? 1 : extent[axis - 1];
    if (input[axis] < 0 || window < 0) continue;
    Require(input[axis] <= INT32_MAX && input[axis] - window + strides[axis] >= 0, "a window of ",
            window, " does not fit a size of ", input[axis]);
    dims[axis] = (input[axis] - window + strides[axis]) / strides[axis];
  }
  return Shape(std::move(dims));
}

Shape Convolved(const ShapeContext& c, const Shape& any_input, const Shape& any_filter) {
  const Shape input = Merge(any_input, Shape::OfRank(5)),
              filter = Merge(any_filter, Shape::OfRank(5));
  const Ints& dilations = PerAxis(c, "dilations");
  Ints extent(3, kUnknownDim);
  for (int i = 0; i < 3; ++i) {
    Require(filter[i] != 0 && filter[i] <= INT32_MAX, "the filter cannot have the shape ", filter);
    if (filter[i] > 0) extent[i] = (filter[i] - 1) * dilations[i + 1] + 1;
  }
  Require(filter[3] != 0 && input[4] != 0, "there must be at least one channel");
  if (input[4] > 0 && filter[3] > 0) {
    Require(input[4] % filter[3] == 0 && (filter[4] < 0 || filter[4] % (input[4] / filter[3]) == 0),
            "a filter of shape ", filter, " does not fit the channels of ", input);
  }
  return Slid(c, input, extent, filter[4]);
}

Shape Pooled(const ShapeContext& c, const Shape& any_input) {
  const Shape input = Merge(any_input, Shape::OfRank(5));
  const Ints& window = PerAxis(c, "ksize");
  return Slid(c, input, {window[1], window[2], window[3]}, input[4]);
}

void InputGradShape(ShapeContext& c) {
  Merge(Convolved(c, c.ValueAsShape(0), c.input(1)), c.input(2));
  c.set_output(0, Merge(c.ValueAsShape(0), Shape::OfRank(5)));
}

void FilterGradShape(ShapeContext& c) {
  Merge(Convolved(c, c.input(0), c.ValueAsShape(1)), c.input(2));
  c.set_output(0, Merge(c.ValueAsShape(1), Shape::OfRank(5)));
}

void PoolShape(ShapeContext& c) { c.set_output(0, Pooled(c, c.input(0))); }

void MaxGradShape(ShapeContext& c) {
  Require(c.input_type(0) == c.input_type(2), "T and TInput must be the same");
  Merge(Merge(Pooled(c, c.input(0)), c.input(1)), c.input(2));
  SameShape(c);
}

void MaxGradGradShape(ShapeContext& c) {
  c.set_output(0, Merge(Pooled(c, Merge(c.input(0), c.input(2))), c.input(1)));
}

void AvgGradShape(ShapeContext& c) {
  Merge(Pooled(c, c.ValueAsShape(0)), c.input(1));
  c.set_output(0, Merge(c.ValueAsShape(0), Shape::OfRank(5)));
}

#define SLIDING "strides: list(int); padding: string; data_format: string = 'NDHWC'; "
#define CONVOLUTION "T: floating; " SLIDING "dilations: list(int) = [1, 1, 1, 1, 1]"
#define POOLING "ksize: list(int); " SLIDING

TF_REGISTER_OP(
    Conv3D, .inputs = "input: T; filter: T", .outputs = "output: T", .attrs = CONVOLUTION,
    .shape = [](ShapeContext& c) { c.set_output(0, Convolved(c, c.input(0), c.input(1))); },
    .doc = "Correlates volumes with a filter.");
TF_REGISTER_OP(Conv3DBackpropInputV2, .inputs = "input_sizes: Tshape; filter: T; out_backprop: T",
               .outputs = "output: T", .attrs = CONVOLUTION "; Tshape: index = int32",
               .shape = InputGradShape, .doc = "The gradient of Conv3D by its input.");
TF_REGISTER_OP(Conv3DBackpropFilterV2, .inputs = "input: T; filter_sizes: int32; out_backprop: T",
               .outputs = "output: T", .attrs = CONVOLUTION, .shape = FilterGradShape,
               .doc = "The gradient of Conv3D by its filter.");
TF_REGISTER_OP(MaxPool3D, .inputs = "input: T", .outputs = "output: T",
               .attrs = POOLING "T: floating", .shape = PoolShape,
               .doc = "Returns the largest element of each window in volumes.");
TF_REGISTER_OP(MaxPool3DGrad, .inputs = "orig_input: TInput; orig_output: TInput; grad: T",
               .outputs = "output: T",
               .attrs = POOLING "T: floating = float32; TInput: floating = float32",
               .shape = MaxGradShape, .doc = "The gradient of MaxPool3D.");
TF_REGISTER_OP(MaxPool3DGradGrad, .inputs = "orig_input: T; orig_output: T; grad: T",
               .outputs = "output: T", .attrs = POOLING "T: floating", .shape = MaxGradGradShape,
               .doc = "The gradient of MaxPool3DGrad.");
TF_REGISTER_OP(AvgPool3D, .inputs = "input: T", .outputs = "output: T",
               .attrs = POOLING "T: floating", .shape = PoolShape,
               .doc = "Returns the mean of each window in volumes, without its padding.");
TF_REGISTER_OP(AvgPool3DGrad, .inputs = "orig_input_shape: int32; grad: T", .outputs = "output: T",
               .attrs = POOLING "T: floating", .shape = AvgGradShape,
               .doc = "The gradient of AvgPool3D.");

}  // namespace
}  // namespace tf
