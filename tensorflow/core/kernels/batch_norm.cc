// Biases and batch normalization, and the sums over each channel that they need.

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/broadcast.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// A tensor as [outer, count, inner], with the channels in the middle.
struct Channels {
  Channels(const KernelContext& c, const Shape& shape)
      : axis(c.attr("data_format").AsString()[1] == 'C' ? 1 : shape.rank() - 1),
        count(shape[axis]),
        outer(shape.num_elements() == 0 ? 0 : shape.Product(0, axis)),
        inner(outer == 0 ? 0 : shape.Product(axis + 1, shape.rank())) {}

  // Calls f(element, channel) on the outer indices [begin, end).
  template <typename F>
  void Visit(int64_t begin, int64_t end, const F f) const {
    const int64_t n = count, length = inner;
    for (int64_t at = begin * n; at < end * n; at += n) {
      if (length == 1) {
        for (int64_t k = 0; k < n; ++k) f(at + k, k);
        continue;
      }
      for (int64_t k = 0; k < n; ++k) {
        for (int64_t i = 0; i < length; ++i) f((at + k) * length + i, k);
      }
    }
  }

  template <typename F>
  void ForEach(const F& f) const {
    if (outer == 0) return;
    ParallelFor(outer, kGrain / (count * inner),
                [&](int64_t begin, int64_t end) { Visit(begin, end, f); });
  }

  // Each channel's sum of term(element, channel). The parts do not depend on the threads.
  template <typename Sum, typename F>
  std::vector<Sum> Total(const F& term) const {
    const int64_t most = std::clamp<int64_t>(outer / 4, 1, 16);
    const int64_t parts = std::clamp<int64_t>(outer * count * inner / kGrain, 1, most);
    std::vector<Sum> sums(parts * count);
    ParallelFor(parts, 1, [&](int64_t begin, int64_t end) {
      for (int64_t part = begin; part < end; ++part) {
        Sum* to = sums.data() + part * count;
        Visit(outer * part / parts, outer * (part + 1) / parts,
              [to, term](int64_t i, int64_t k) { to[k] += term(i, k); });
      }
    });
    for (int64_t at = count; at < parts * count; at += count) {
      for (int64_t k = 0; k < count; ++k) sums[k] += sums[at + k];
    }
    sums.resize(count);
    return sums;
  }

  const int axis;
  const int64_t count, outer, inner;
};

void BiasAdd(KernelContext& c) {
  const Tensor &x = c.input(0), &bias = c.input(1);
  Ints dims(x.shape().rank() - Channels(c, x.shape()).axis, 1);
  dims[0] = bias.size();
  const Tensor& out = c.AllocateInPlace(0);
  Combine(LoopsFor(x.dtype()).add, x, bias.Reshaped(Shape(std::move(dims))), out);
}

void BiasAddGrad(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  const Channels channels(c, c.input(0).shape());
  VisitNumeric(out.dtype(), [&]<typename T>(T) {
    using Sum = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;
    const T* x = c.input(0).data<T>();
    std::ranges::copy(channels.Total<Sum>([x](int64_t i, int64_t) { return x[i]; }), out.data<T>());
  });
}

// 1 / sqrt(variance + epsilon), times `scale` if there is one.
std::vector<float> Factors(KernelContext& c, int64_t count, const float* variance,
                           const float* scale = nullptr) {
  const float epsilon = c.attr("epsilon").AsFloat();
  std::vector<float> factors(count);
  for (int64_t k = 0; k < count; ++k) {
    factors[k] = (scale != nullptr ? scale[k] : 1) / std::sqrt(variance[k] + epsilon);
  }
  return factors;
}

// Finds the batch's mean and variance, and sets outputs 1 and 2 to their running averages. That of
// the variance is unbiased.
void Measure(KernelContext& c, const Channels& channels, float* mean, float* variance) {
  const float* x = c.input(0).data<float>();
  float *average = c.Allocate(1).data<float>(), *spread = c.Allocate(2).data<float>();
  const double n = static_cast<double>(channels.outer * channels.inner);
  const std::vector sums = channels.Total<double>([x](int64_t i, int64_t) { return x[i]; });
  for (int64_t k = 0; k < channels.count; ++k) mean[k] = sums[k] / n;
  const std::vector squares = channels.Total<double>(
      [x, mean](int64_t i, int64_t k) { return (x[i] - mean[k]) * (x[i] - mean[k]); });
  const float rate = c.attr("exponential_avg_factor").AsFloat();
  const auto blend = [&](int input, int64_t k, double value) {
    return rate == 1 ? value : (1 - rate) * c.input(input).data<float>()[k] + rate * value;
  };
  for (int64_t k = 0; k < channels.count; ++k) {
    variance[k] = squares[k] / n;
    average[k] = blend(3, k, mean[k]);
    spread[k] = blend(4, k, variance[k] * n / std::max(n - 1, 1.0));
  }
}

void BatchNorm(KernelContext& c) {
  const Channels channels(c, c.input(0).shape());
  const Tensor *mean = &c.input(3), *variance = &c.input(4);
  if (c.attr("is_training").AsBool()) {
    mean = &c.Allocate(3);
    variance = &c.Allocate(4);
    Measure(c, channels, mean->data<float>(), variance->data<float>());
  } else {
    for (const int i : {1, 3}) c.set_output(i, *mean), c.set_output(i + 1, *variance);
  }
  if (c.num_outputs() > 5) c.set_output(5, Tensor::Scalar(DType::kFloat32, 0));
  const std::vector factors =
      Factors(c, channels.count, variance->data<float>(), c.input(1).data<float>());
  channels.ForEach([x = c.input(0).data<float>(), y = c.Allocate(0).data<float>(),
                    centre = mean->data<float>(), factor = factors.data(),
                    offset = c.input(2).data<float>()](int64_t i, int64_t k) {
    y[i] = (x[i] - centre[k]) * factor[k] + offset[k];
  });
}

void BatchNormGrad(KernelContext& c) {
  const Channels channels(c, c.input(0).shape());
  const float *g = c.input(0).data<float>(), *x = c.input(1).data<float>();
  const float *scale = c.input(2).data<float>(), *mean = c.input(3).data<float>();
  float *by_scale = c.Allocate(1).data<float>(), *by_offset = c.Allocate(2).data<float>();
  for (const int i : {3, 4}) c.Allocate(i);
  const std::vector sums = channels.Total<double>([g](int64_t i, int64_t) { return g[i]; });
  const std::vector moments =
      channels.Total<double>([=](int64_t i, int64_t k) { return g[i] * (x[i] - mean[k]); });
  // In training, x also acts through the mean, which shifts, and the variance, which tilts.
  std::vector<float> factors = Factors(c, channels.count, c.input(4).data<float>());
  std::vector<float> shifts(channels.count), tilts(channels.count);
  const double n = static_cast<double>(channels.outer * channels.inner);
  for (int64_t k = 0; k < channels.count; ++k) {
    by_offset[k] = sums[k];
    by_scale[k] = moments[k] * factors[k];
    shifts[k] = sums[k] / n;
    tilts[k] = by_scale[k] * factors[k] / n;
    factors[k] *= scale[k];
  }
  float* out = c.Allocate(0).data<float>();
  const float *factor = factors.data(), *shift = shifts.data(), *tilt = tilts.data();
  if (!c.attr("is_training").AsBool()) {
    return channels.ForEach([=](int64_t i, int64_t k) { out[i] = g[i] * factor[k]; });
  }
  channels.ForEach([=](int64_t i, int64_t k) {
    out[i] = (g[i] - shift[k] - (x[i] - mean[k]) * tilt[k]) * factor[k];
  });
}

TF_REGISTER_KERNEL(BiasAdd, kCpu, BiasAdd);
TF_REGISTER_KERNEL(BiasAddGrad, kCpu, BiasAddGrad);
TF_REGISTER_KERNEL(FusedBatchNorm, kCpu, BatchNorm);
TF_REGISTER_KERNEL(FusedBatchNormV2, kCpu, BatchNorm);
TF_REGISTER_KERNEL(FusedBatchNormV3, kCpu, BatchNorm);
TF_REGISTER_KERNEL(FusedBatchNormGrad, kCpu, BatchNormGrad);
TF_REGISTER_KERNEL(FusedBatchNormGradV2, kCpu, BatchNormGrad);
TF_REGISTER_KERNEL(FusedBatchNormGradV3, kCpu, BatchNormGrad);

}  // namespace
}  // namespace tf
