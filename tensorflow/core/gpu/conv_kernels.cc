// Convolutions and their gradients. A depthwise one has as many groups as channels.

#include <algorithm>
#include <climits>

#include "tensorflow/core/framework/window.h"
#include "tensorflow/core/gpu/cudnn.h"
#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

const Ints kToChannelsFirst = {0, 3, 1, 2}, kToChannelsLast = {0, 2, 3, 1};

// cuDNN pads both sides of an axis alike. What one side has more becomes part of the input.
Convolution::Axis AxisOf(const WindowAxis& axis) {
  const int64_t padding = std::min(axis.before, axis.after);
  const int64_t input = axis.before + axis.input + axis.after - 2 * padding;
  return {int(input),       int(axis.output),   int(axis.size),
          int(axis.stride), int(axis.dilation), int(padding)};
}

// Brings an op's tensors into the form that cuDNN takes, and its results back.
class Plan {
 public:
  // The filter's shape is [rows, columns, channels of a group, output channels].
  Plan(KernelContext& c, const Shape& input, const Shape& filter)
      : window_(ConvolutionWindow(c, input, filter)), filter_(filter) {
    const DType dtype = c.output_spec(0).dtype;
    // cuDNN has no gradients in float64 with the channels last.
    const bool channels_first = window_.channels_first || dtype == DType::kFloat64;
    convolution_ = {dtype,
                    channels_first,
                    int(window_.batch),
                    int(window_.channels),
                    int(filter[3]),
                    int(window_.channels / filter[2]),
                    AxisOf(window_.rows),
                    AxisOf(window_.cols)};
  }

  Tensor Forward(const Tensor& images, const Tensor& filter) const {
    const Tensor out = NewImages(convolution_.out_channels, &Convolution::Axis::output);
    Convolve(Pass::kForward, convolution_, Padded(Laid(images)), LaidFilter(filter), out);
    return InOpsLayout(out);
  }

  Tensor BackwardInput(const Tensor& filter, const Tensor& gradient) const {
    const Tensor out = NewImages(convolution_.in_channels, &Convolution::Axis::input);
    Convolve(Pass::kBackwardInput, convolution_, LaidFilter(filter), Laid(gradient), out);
    const Window inside = Inside(out.shape());
    return InOpsLayout(ReadWindow(out, inside, Shape(inside.sizes)));
  }

  Tensor BackwardFilter(const Tensor& images, const Tensor& gradient) const {
    const Shape shape(TransposedWindow(filter_, FilterOrder()).sizes);
    const Tensor out(convolution_.dtype, shape, Device::kGpu);
    Convolve(Pass::kBackwardFilter, convolution_, Padded(Laid(images)), Laid(gradient), out);
    return Transposed(out, convolution_.channels_first ? Ints{2, 3, 1, 0} : Ints{1, 2, 3, 0});
  }

 private:
  bool changes_layout() const { return convolution_.channels_first != window_.channels_first; }
  Tensor Laid(const Tensor& x) const {
    return changes_layout() ? Transposed(x, kToChannelsFirst) : x;
  }
  Tensor InOpsLayout(const Tensor& x) const {
    return changes_layout() ? Transposed(x, kToChannelsLast) : x;
  }

  Ints FilterOrder() const {
    return convolution_.channels_first ? Ints{3, 2, 0, 1} : Ints{3, 0, 1, 2};
  }
  Tensor LaidFilter(const Tensor& filter) const {
    return Transposed(filter.Reshaped(filter_), FilterOrder());
  }

  Shape ImagesShape(int channels, int Convolution::Axis::* side) const {
    const int batch = convolution_.batch;
    const int rows = convolution_.rows.*side, cols = convolution_.cols.*side;
    if (convolution_.channels_first) return {batch, channels, rows, cols};
    return {batch, rows, cols, channels};
  }
  Tensor NewImages(int channels, int Convolution::Axis::* side) const {
    return {convolution_.dtype, ImagesShape(channels, side), Device::kGpu};
  }

  // Where the op's images lie within those that cuDNN sees.
  Window Inside(const Shape& padded) const {
    const int rows = convolution_.channels_first ? 2 : 1;
    return Window(padded)
        .Narrow(rows, window_.rows.before - convolution_.rows.padding, window_.rows.input)
        .Narrow(rows + 1, window_.cols.before - convolution_.cols.padding, window_.cols.input);
  }
  Tensor Padded(const Tensor& images) const {
    const Shape shape = ImagesShape(convolution_.in_channels, &Convolution::Axis::input);
    if (shape == images.shape()) return images;
    const Tensor out = Zeros(images.dtype(), shape);
    WriteWindow(images, Inside(shape), out);
    return out;
  }

  const ImageWindow window_;
  const Shape filter_;
  Convolution convolution_;
};

template <Pass pass, bool is_depthwise>
void ConvolutionKernel(KernelContext& c) {
  const TensorSpec& spec = c.output_spec(0);
  const Shape& input = pass == Pass::kBackwardInput ? spec.shape : c.input(0).shape();
  Shape filter = pass == Pass::kBackwardFilter ? spec.shape : c.input(1).shape();
  const Shape& output = pass == Pass::kForward ? spec.shape : c.input(2).shape();
  if (input.num_elements() == 0 || output.num_elements() == 0) return FillWithZeros(c.Allocate(0));
  if (is_depthwise) filter = {filter[0], filter[1], 1, filter[2] * filter[3]};
  const Plan plan(c, input, filter);
  if (pass == Pass::kForward) {
    c.set_output(0, plan.Forward(c.input(0), c.input(1)));
  } else if (pass == Pass::kBackwardInput) {
    c.set_output(0, plan.BackwardInput(c.input(1), c.input(2)));
  } else {
    c.set_output(0, plan.BackwardFilter(c.input(0), c.input(2)).Reshaped(spec.shape));
  }
}

// cuDNN counts the elements of each tensor in an int.
template <Pass pass>
bool CudnnCan(const OpCall& call, Operands inputs) {
  const TensorSpec spec = call.InferOutputs(inputs)[0];
  if (!IsFloating(spec.dtype)) return false;
  const Shape& input = pass == Pass::kBackwardInput ? spec.shape : *inputs[0].shape;
  const Shape& filter = pass == Pass::kBackwardFilter ? spec.shape : *inputs[1].shape;
  const Shape& output = pass == Pass::kForward ? spec.shape : *inputs[2].shape;
  const ImageWindow window = ConvolutionWindow(CallContext(call, inputs), input, filter);
  double padded = 1.0 * window.batch * window.channels;
  for (const WindowAxis& axis : {window.rows, window.cols})
    padded *= axis.before + axis.input + axis.after;
  return padded <= INT_MAX && std::max(filter.num_elements(), output.num_elements()) <= INT_MAX &&
         HasCudnn();
}

#define CONVOLUTION_KERNEL(name, pass, is_depthwise, shape_inputs) \
  TF_REGISTER_KERNEL(                                              \
      name, kGpu, ConvolutionKernel<Pass::pass, is_depthwise>,     \
      {.float16 = true, .host_inputs = shape_inputs, .accepts = CudnnCan<Pass::pass>})

CONVOLUTION_KERNEL(Conv2D, kForward, false, 0);
CONVOLUTION_KERNEL(Conv2DBackpropInput, kBackwardInput, false, 0b1);
CONVOLUTION_KERNEL(Conv2DBackpropFilter, kBackwardFilter, false, 0b10);
CONVOLUTION_KERNEL(DepthwiseConv2dNative, kForward, true, 0);
CONVOLUTION_KERNEL(DepthwiseConv2dNativeBackpropInput, kBackwardInput, true, 0b1);
CONVOLUTION_KERNEL(DepthwiseConv2dNativeBackpropFilter, kBackwardFilter, true, 0b10);

}  // namespace
}  // namespace tf::gpu
