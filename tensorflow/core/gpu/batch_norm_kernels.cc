// Batch normalization and its gradient. As on the CPU, outputs 3 and 4 are the batch's mean and
// variance, so a gradient may run on another device than its op.

#include <climits>

#include "tensorflow/core/gpu/cudnn.h"
#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

constexpr int64_t kLargestBatch = 65535;  // That cuDNN takes in inference.

bool HasChannelsFirst(const OpCall& call) { return call.attr("data_format").AsString()[1] == 'C'; }

int64_t Channels(const OpCall& call, const Shape& shape) {
  return HasChannelsFirst(call) ? shape[1] : shape.dims().back();
}

BatchNorm NormOf(const KernelContext& c) {
  const Tensor& x = c.input(0);
  const int batch = x.shape()[0], channels = Channels(c.call(), x.shape());
  return {HasChannelsFirst(c.call()), batch, channels, int(x.size() / batch / channels),
          c.attr("epsilon").AsFloat()};
}

// op(x, y), where y is broadcast.
Tensor Combined(Binary op, const Tensor& x, const Tensor& y) {
  const Tensor out(x.dtype(), x.shape(), Device::kGpu);
  Combine(op, out, x, y);
  return out;
}

Tensor WithNumber(Binary op, const Tensor& x, double number) {
  const Tensor scalar(x.dtype(), Shape(), Device::kGpu);
  FillWith(scalar, Tensor::Scalar(x.dtype(), number));
  return Combined(op, x, scalar);
}

void Train(KernelContext& c, const BatchNorm& norm) {
  const Tensor& mean = c.Allocate(3);
  const Tensor unbiased(mean.dtype(), mean.shape(), Device::kGpu);
  norm.Train(c.input(0), c.input(1), c.input(2), c.Allocate(0), mean, unbiased);
  const double count = 1.0 * norm.batch * norm.pixels;
  c.set_output(4, WithNumber(Binary::kMul, unbiased, (count - 1) / count));
  const float rate = c.attr("exponential_avg_factor").AsFloat();
  const auto blended = [&](const Tensor& average, const Tensor& now) {
    if (rate == 1) return now;
    return Combined(Binary::kAdd, WithNumber(Binary::kMul, average, 1 - rate),
                    WithNumber(Binary::kMul, now, rate));
  };
  c.set_output(1, blended(c.input(3), mean));
  c.set_output(2, blended(c.input(4), unbiased));
}

void Normalize(KernelContext& c) {
  if (c.num_outputs() > 5) FillWithZeros(c.Allocate(5));
  const BatchNorm norm = NormOf(c);
  if (c.attr("is_training").AsBool()) return Train(c, norm);
  const Tensor &mean = c.input(3), &variance = c.input(4);
  norm.Infer(c.input(0), c.input(1), c.input(2), mean, variance, c.Allocate(0));
  for (const int i : {1, 3}) c.set_output(i, mean), c.set_output(i + 1, variance);
}

// With given statistics the op only shifts and scales. cuDNN has no gradient for that.
void GradientOfInference(KernelContext& c, const BatchNorm& norm, const Tensor& inverse_deviation) {
  const int64_t rows = norm.channels_first ? norm.batch : int64_t{norm.batch} * norm.pixels;
  const Shape shape = {rows, norm.channels, norm.channels_first ? norm.pixels : 1};
  const auto column = [&](const Tensor& vector) { return vector.Reshaped({norm.channels, 1}); };
  const auto total = [&](const Tensor& x) {
    return Reduced(Reduction::kSum, x, {true, false, true}).Reshaped({norm.channels});
  };
  const Tensor dy = c.input(0).Reshaped(shape);
  const Tensor centred = Combined(Binary::kSub, c.input(1).Reshaped(shape), column(c.input(3)));
  const Tensor factors = Combined(Binary::kMul, c.input(2), inverse_deviation);
  c.set_output(0, Combined(Binary::kMul, dy, column(factors)).Reshaped(c.input(0).shape()));
  c.set_output(
      1, Combined(Binary::kMul, total(Combined(Binary::kMul, dy, centred)), inverse_deviation));
  c.set_output(2, total(dy));
}

void Gradient(KernelContext& c) {
  const BatchNorm norm = NormOf(c);
  for (const int i : {3, 4}) c.Allocate(i);
  const Tensor inverse_deviation = WithNumber(Binary::kAdd, c.input(4), norm.epsilon);
  Apply(Unary::kRsqrt, inverse_deviation, inverse_deviation);
  if (!c.attr("is_training").AsBool()) return GradientOfInference(c, norm, inverse_deviation);
  norm.Backward(c.input(1), c.input(0), c.input(2), c.input(3), inverse_deviation, c.Allocate(0),
                c.Allocate(1), c.Allocate(2));
}

// The unbiased variance of a single number would be NaN there, where the op gives 0.
bool CudnnCan(const OpCall& call, Operands inputs) {
  const Shape& shape = *inputs[0].shape;
  const int64_t size = shape.num_elements();
  return size > Channels(call, shape) && size <= INT_MAX && shape[0] <= kLargestBatch &&
         call.attr("epsilon").AsFloat() >= 0 && HasCudnn();
}

TF_REGISTER_KERNEL(FusedBatchNorm, kGpu, Normalize, {.accepts = CudnnCan});
TF_REGISTER_KERNEL(FusedBatchNormV2, kGpu, Normalize, {.accepts = CudnnCan});
TF_REGISTER_KERNEL(FusedBatchNormV3, kGpu, Normalize, {.accepts = CudnnCan});
TF_REGISTER_KERNEL(FusedBatchNormGrad, kGpu, Gradient, {.accepts = CudnnCan});
TF_REGISTER_KERNEL(FusedBatchNormGradV2, kGpu, Gradient, {.accepts = CudnnCan});
TF_REGISTER_KERNEL(FusedBatchNormGradV3, kGpu, Gradient, {.accepts = CudnnCan});

}  // namespace
}  // namespace tf::gpu
