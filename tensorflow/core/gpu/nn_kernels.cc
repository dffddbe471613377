// Biases, softmax, the cross-entropies and pooling.

#include "tensorflow/core/framework/window.h"
#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

int ChannelAxis(const KernelContext& c) {
  return IsChannelsFirst(c) ? 1 : c.input(0).shape().rank() - 1;
}

void BiasAdd(KernelContext& c) {
  const Tensor &x = c.input(0), &bias = c.input(1);
  Ints dims(x.shape().rank() - ChannelAxis(c), 1);
  dims[0] = bias.size();
  Combine(Binary::kAdd, c.AllocateInPlace(0), x, bias.Reshaped(Shape(dims)));
}

void BiasAddGrad(KernelContext& c) {
  std::vector<bool> reduced(c.input(0).shape().rank(), true);
  reduced[ChannelAxis(c)] = false;
  c.set_output(0, Reduced(Reduction::kSum, c.input(0), reduced).Reshaped(c.output_spec(0).shape));
}

template <bool logarithm>
void SoftmaxKernel(KernelContext& c) {
  const Tensor &x = c.input(0), &out = c.Allocate(0);
  if (x.size() == 0) return;
  const int64_t classes = x.shape().dims().back();
  Softmax(TypeOf(x.dtype()), {x.size() / classes, classes, x.data(), out.data(), logarithm});
}

void CrossEntropy(KernelContext& c) {
  const Tensor &loss = c.Allocate(0), &backprop = c.Allocate(1);
  const Shape& shape = backprop.shape();
  const Tensor logits = Expanded(c.input(0), shape), labels = Expanded(c.input(1), shape);
  Softmax(TypeOf(loss.dtype()), {shape[0], shape[1], logits.data(), backprop.data(), false,
                                 loss.data(), labels.data(), nullptr});
}

void SparseCrossEntropy(KernelContext& c) {
  const Tensor &loss = c.Allocate(0), &backprop = c.Allocate(1);
  const Shape& shape = backprop.shape();
  const Ints labels = c.input(1).ToInts();
  for (const int64_t label : labels) {
    Require(label >= 0 && label < shape[1], "label ", label, " is outside the valid range [0, ",
            shape[1], ")");
  }
  Softmax(TypeOf(loss.dtype()), {shape[0], shape[1], c.input(0).data(), backprop.data(), false,
                                 loss.data(), nullptr, Uploaded(labels).data<int64_t>()});
}

PoolAxis AxisOf(const WindowAxis& axis) {
  return {axis.input, axis.output, axis.size, axis.stride, axis.before};
}

// With channels first, each channel is an image of its own.
Pooling PoolingOf(const KernelContext& c, const Shape& input, bool is_max) {
  const ImageWindow w = PoolingWindow(c, input);
  return {is_max, w.channels_first ? w.batch * w.channels : w.batch,
          w.channels_first ? 1 : w.channels, AxisOf(w.rows), AxisOf(w.cols)};
}

template <bool is_max>
void PoolKernel(KernelContext& c) {
  const Tensor& x = c.input(0);
  Pool(TypeOf(x.dtype()), PoolingOf(c, x.shape(), is_max), c.Allocate(0).data(), x.data());
}

template <bool is_max>
void PoolGradientKernel(KernelContext& c) {
  const Tensor &gradient = c.input(c.num_inputs() - 1), &out = c.Allocate(0);
  PoolGradient(TypeOf(out.dtype()), PoolingOf(c, out.shape(), is_max), out.data(), gradient.data(),
               is_max ? c.input(0).data() : nullptr);
}

TF_REGISTER_KERNEL(BiasAdd, kGpu, BiasAdd, {.float16 = true, .accepts = Numbers});
TF_REGISTER_KERNEL(BiasAddGrad, kGpu, BiasAddGrad, {.accepts = Numbers});
TF_REGISTER_KERNEL(Softmax, kGpu, SoftmaxKernel<false>);
TF_REGISTER_KERNEL(LogSoftmax, kGpu, SoftmaxKernel<true>);
TF_REGISTER_KERNEL(SoftmaxCrossEntropyWithLogits, kGpu, CrossEntropy);
TF_REGISTER_KERNEL(SparseSoftmaxCrossEntropyWithLogits, kGpu, SparseCrossEntropy,
                   {.host_inputs = 0b10});
TF_REGISTER_KERNEL(MaxPool, kGpu, PoolKernel<true>, {.accepts = Floats});
TF_REGISTER_KERNEL(AvgPool, kGpu, PoolKernel<false>);
TF_REGISTER_KERNEL(MaxPoolGrad, kGpu, PoolGradientKernel<true>, {.accepts = Floats});
TF_REGISTER_KERNEL(AvgPoolGrad, kGpu, PoolGradientKernel<false>, {.host_inputs = 0b1});

}  // namespace
}  // namespace tf::gpu
