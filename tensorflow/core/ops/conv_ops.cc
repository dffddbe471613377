// Convolutions and pooling.

#include "tensorflow/core/framework/fusion.h"
#include "tensorflow/core/framework/window.h"
#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

using ResultFn = Shape (*)(ShapeContext&, const Shape& input, const Shape& filter);

Shape WithFourAxes(const Shape& shape) { return shape.has_rank() ? shape : Shape::OfRank(4); }

// A filter is [rows, columns, channels of a group, output channels].
Shape Convolved(ShapeContext& c, const Shape& input, const Shape& given) {
  const ImageWindow window = ConvolutionWindow(c, input, given);
  const Shape filter = WithFourAxes(given);
  Require(filter[2] != 0 && filter[3] != 0 && window.channels != 0,
          "there must be channels, but the input has shape ", input, " and the filter ", filter);
  if (window.channels > 0 && filter[2] > 0) {
    Require(window.channels % filter[2] == 0, "the input's ", window.channels,
            " channels are not a multiple of the filter's ", filter[2]);
    const int64_t groups = window.channels / filter[2];
    Require(filter[3] < 0 || filter[3] % groups == 0, "the filter's ", filter[3],
            " output channels are not a multiple of the ", groups, " groups");
  }
  return window.OutputShape(filter[3]);
}

// A filter is [rows, columns, channels, outputs for each channel].
Shape ConvolvedDepthwise(ShapeContext& c, const Shape& input, const Shape& given) {
  const ImageWindow window = ConvolutionWindow(c, input, given);
  const Shape filter = WithFourAxes(given);
  Require(Shape{window.channels}.CompatibleWith({filter[2]}), "the input has ", window.channels,
          " channels, but the filter ", filter[2]);
  return window.OutputShape(Shape{filter[2], filter[3]}.num_elements());
}

void CheckGradient(ShapeContext& c, int i, const Shape& output) {
  Require(c.input(i).CompatibleWith(output), "input ", i, " must have the output's shape ", output,
          ", but has ", c.input(i));
}

template <ResultFn result>
void ForwardShape(ShapeContext& c) {
  c.set_output(0, result(c, c.input(0), c.input(1)));
}

template <ResultFn result>
void FusedShape(ShapeContext& c) {
  SetFusedOutput(c, result(c, c.input(0), c.input(1)), IsChannelsFirst(c) ? 1 : 3);
}

template <ResultFn result>
void BackpropInputShape(ShapeContext& c) {
  const Shape input = WithFourAxes(c.ValueAsShape(0));
  CheckGradient(c, 2, result(c, input, c.input(1)));
  c.set_output(0, input);
}

template <ResultFn result>
void BackpropFilterShape(ShapeContext& c) {
  const Shape filter = WithFourAxes(c.ValueAsShape(1));
  CheckGradient(c, 2, result(c, c.input(0), filter));
  c.set_output(0, filter);
}

void FusedConvShape(ShapeContext& c) {
  if (c.attr("filter_format").AsString() != "HWIO" || c.attr("num_host_args").AsInt() != 0) {
    Fail(Code::kUnimplemented, "'filter_format' must be HWIO, and 'num_host_args' 0");
  }
  FusedShape<Convolved>(c);
}

#define WINDOW_ATTRS "strides: list(int); padding: string; data_format: string = 'NHWC'"
#define PADDED_ATTRS WINDOW_ATTRS "; explicit_paddings: list(int) = []"
#define DEPTHWISE_ATTRS PADDED_ATTRS "; dilations: list(int) = [1, 1, 1, 1]"
#define CONV_ATTRS DEPTHWISE_ATTRS "; use_cudnn_on_gpu: bool = true"
#define FUSED_ATTRS                                                                       \
  "; T: floating; num_args: int; fused_ops: list(string) = []; epsilon: float = 0.0001; " \
  "leakyrelu_alpha: float = 0.2"

TF_REGISTER_OP(Conv2D, .inputs = "input: T; filter: T", .outputs = "output: T",
               .attrs = CONV_ATTRS "; T: floating|int32", .shape = ForwardShape<Convolved>,
               .doc = "Correlates images with filters, in groups if those have fewer channels.");

TF_REGISTER_OP(Conv2DBackpropInput, .inputs = "input_sizes: int32; filter: T; out_backprop: T",
               .outputs = "output: T", .attrs = CONV_ATTRS "; T: floating|int32",
               .shape = BackpropInputShape<Convolved>,
               .doc = "Returns the gradient of Conv2D by its input: the transposed convolution.");

TF_REGISTER_OP(Conv2DBackpropFilter, .inputs = "input: T; filter_sizes: int32; out_backprop: T",
               .outputs = "output: T", .attrs = CONV_ATTRS "; T: floating",
               .shape = BackpropFilterShape<Convolved>,
               .doc = "Returns the gradient of Conv2D by its filter.");

TF_REGISTER_OP(_FusedConv2D, .inputs = "input: T; filter: T; args: TArgs", .outputs = "output: T",
               .attrs = CONV_ATTRS FUSED_ATTRS
               "; TArgs: list(type); num_host_args: int = 0; filter_format: string = 'HWIO'",
               .shape = FusedConvShape, .doc = "Computes Conv2D and then the `fused_ops`.");

TF_REGISTER_OP(DepthwiseConv2dNative, .inputs = "input: T; filter: T", .outputs = "output: T",
               .attrs = DEPTHWISE_ATTRS "; T: floating", .shape = ForwardShape<ConvolvedDepthwise>,
               .doc = "Correlates each channel of images with filters of its own.");

TF_REGISTER_OP(DepthwiseConv2dNativeBackpropInput,
               .inputs = "input_sizes: int32; filter: T; out_backprop: T", .outputs = "output: T",
               .attrs = DEPTHWISE_ATTRS "; T: floating",
               .shape = BackpropInputShape<ConvolvedDepthwise>,
               .doc = "Returns the gradient of DepthwiseConv2dNative by its input.");

TF_REGISTER_OP(DepthwiseConv2dNativeBackpropFilter,
               .inputs = "input: T; filter_sizes: int32; out_backprop: T", .outputs = "output: T",
               .attrs = DEPTHWISE_ATTRS "; T: floating",
               .shape = BackpropFilterShape<ConvolvedDepthwise>,
               .doc = "Returns the gradient of DepthwiseConv2dNative by its filter.");

TF_REGISTER_OP(_FusedDepthwiseConv2dNative, .inputs = "input: T; filter: T; args: num_args * T",
               .outputs = "output: T", .attrs = DEPTHWISE_ATTRS FUSED_ATTRS,
               .shape = FusedShape<ConvolvedDepthwise>,
               .doc = "Computes DepthwiseConv2dNative and then the `fused_ops`.");

Shape Pooled(ShapeContext& c, const Shape& input) {
  const ImageWindow window = PoolingWindow(c, input);
  return window.OutputShape(window.channels);
}

void PoolShape(ShapeContext& c) { c.set_output(0, Pooled(c, c.input(0))); }

void MaxPoolGradShape(ShapeContext& c) {
  for (const int i : {1, 2}) CheckGradient(c, i, Pooled(c, c.input(0)));
  c.set_output(0, WithFourAxes(c.input(0)));
}

void MaxPoolGradGradShape(ShapeContext& c) {
  const Shape output = Pooled(c, Merge(c.input(0), c.input(2)));
  CheckGradient(c, 1, output);
  c.set_output(0, output);
}

void AvgPoolGradShape(ShapeContext& c) {
  const Shape input = WithFourAxes(c.ValueAsShape(0));
  CheckGradient(c, 1, Pooled(c, input));
  c.set_output(0, input);
}

TF_REGISTER_OP(MaxPool, .inputs = "input: T", .outputs = "output: T",
               .attrs = "T: numeric = float32; ksize: list(int); " PADDED_ATTRS, .shape = PoolShape,
               .doc = "Returns the largest element of each window.");

TF_REGISTER_OP(MaxPoolGrad, .inputs = "orig_input: T; orig_output: T; grad: T",
               .outputs = "output: T",
               .attrs = "T: numeric = float32; ksize: list(int); " PADDED_ATTRS,
               .shape = MaxPoolGradShape,
               .doc = "Adds each gradient to the first largest element of its window.");

TF_REGISTER_OP(MaxPoolGradGrad, .inputs = "orig_input: T; orig_output: T; grad: T",
               .outputs = "output: T", .attrs = "T: numeric; ksize: list(int); " PADDED_ATTRS,
               .shape = MaxPoolGradGradShape,
               .doc = "Returns `grad` at the first element of each window that is its maximum.");

TF_REGISTER_OP(AvgPool, .inputs = "value: T", .outputs = "output: T",
               .attrs = "T: floating; ksize: list(int); " WINDOW_ATTRS, .shape = PoolShape,
               .doc = "Returns the mean of each window, not counting the padding.");

TF_REGISTER_OP(AvgPoolGrad, .inputs = "orig_input_shape: int32; grad: T", .outputs = "output: T",
               .attrs = "T: floating; ksize: list(int); " WINDOW_ATTRS, .shape = AvgPoolGradShape,
               .doc = "Spreads each gradient evenly over its window.");

}  // namespace
}  // namespace tf
