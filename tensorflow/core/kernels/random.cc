// Random numbers. core/random has the generator and the distributions.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/random_streams.h"
#include "tensorflow/core/framework/sampling.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/kernels/window.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// Says where a call's numbers start, given how many blocks it needs.
using Source = RandomPlace (*)(KernelContext&, uint64_t blocks);

// Scrambles a seed of two numbers, so that similar ones give unrelated streams.
template <int input>
RandomPlace FromSeed(KernelContext& c, uint64_t) {
  const Ints seed = c.input(input).ToInts();
  const auto [mix] = PhiloxBlock({0x02461e293ec8f720, uint64_t(seed[0]), uint64_t(seed[1])});
  return {.key = uint64_t{mix[1]} << 32 | mix[0], .high = uint64_t{mix[3]} << 32 | mix[2]};
}

template <typename T, typename Sampler>
void FillGroups(const Tensor& out, const Sampler& sampler) {
  constexpr int64_t kGroup = kGroupSize<T>;
  ParallelFor((out.size() + kGroup - 1) / kGroup, 2048, [&](int64_t begin, int64_t end) {
    sampler(begin, out.data<T>() + begin * kGroup,
            std::min(end * kGroup, out.size()) - begin * kGroup);
  });
}

// The output is computed as float32 if it is narrower.
template <Distribution distribution>
void Floats(KernelContext& c) {
  const FloatSampler sampler = FloatSamplerFor(c, distribution);
  const TensorSpec& spec = c.output_spec(0);
  const Tensor out(ComputeType(spec.dtype), spec.shape);
  VisitFloating(out.dtype(), [&]<typename T>(T) { FillGroups<T>(out, sampler); });
  c.set_output(0, Convert(out, spec.dtype));
}

template <bool has_bounds>
void Integers(KernelContext& c) {
  const IntSampler sampler = IntSamplerFor(c, has_bounds);
  const Tensor& out = c.Allocate(0);
  SizeOf(out.dtype()) == 4 ? FillGroups<uint32_t>(out, sampler)
                           : FillGroups<uint64_t>(out, sampler);
}

void Shuffle(KernelContext& c) {
  const Tensor& x = c.input(0);
  if (x.size() <= 1 || x.shape()[0] <= 1) return c.set_output(0, x);
  const int64_t count = x.shape()[0];
  RandomWords words(PlaceOfCall(c, (count + 2) / 4), 0);
  Ints order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int64_t i = 0; i + 1 < count; ++i)
    std::swap(order[i], order[i + words.Next() % (count - i)]);
  c.set_output(0, GatherSlices(x, 0, order));
}

template <Source source>
void Multinomial(KernelContext& c) {
  const TensorSpec& spec = c.output_spec(0);
  const Tensor logits = Convert(c.input(0), DType::kFloat64), out(DType::kInt64, spec.shape);
  if (out.size() == 0) return void(c.Allocate(0));
  const int64_t rows = spec.shape[0], samples = spec.shape[1], classes = logits.shape()[1];
  Require(classes > 0, "there must be at least one class");
  const uint64_t reserved = (samples + 3) / 4 * 8;
  RandomWords words(source(c, rows * reserved * kBlocksPerElement), 0);
  std::vector<double> sums(classes);
  int64_t* to = out.data<int64_t>();
  for (int64_t row = 0; row < rows; ++row) {
    const double* x = logits.data<double>() + row * classes;
    double top = std::numeric_limits<double>::lowest(), total = 0;
    for (int64_t i = 0; i < classes; ++i) top = std::isfinite(x[i]) ? std::max(top, x[i]) : top;
    for (int64_t i = 0; i < classes; ++i) {
      sums[i] = total += std::isfinite(x[i]) ? std::exp(x[i] - top) : 0;
    }
    for (int64_t i = 0; i < samples; ++i) {
      *to++ = std::upper_bound(sums.begin(), sums.end(), words.Fraction<double>() * total) -
              sums.begin();
    }
  }
  c.set_output(0, Convert(out, spec.dtype));
}

void GetKeyCounter(KernelContext& c) {
  const RandomPlace place = FromSeed<0>(c, 0);
  *c.Allocate(0).data<uint64_t>() = place.key;
  uint64_t* counter = c.Allocate(1).data<uint64_t>();
  counter[0] = place.low;
  counter[1] = place.high;
}

void ReadAndSkip(KernelContext& c) {
  CheckAlgorithm(c.input(1));
  const Tensor& before = c.Allocate(0);
  Variable::FromHandle(c.input(0)).Update([&](const Tensor& current, const Tensor& next) {
    Require(current.dtype() == DType::kInt64 && current.shape() == before.shape(),
            "the state must be 3 int64 numbers, but is ", current.dtype(), current.shape());
    uint64_t *old = before.data<uint64_t>(), *state = next.data<uint64_t>();
    std::copy_n(current.data<uint64_t>(), 3, old);
    RandomPlace place{.key = old[2], .low = old[0], .high = old[1]};
    place.Skip(*c.input(2).data<uint64_t>() * kBlocksPerElement);
    std::ranges::copy(std::array{place.low, place.high, place.key}, state);
  });
}

#define RANDOM_KERNEL(name, ...) TF_REGISTER_KERNEL(name, kCpu, __VA_ARGS__, {.all_types = true})

RANDOM_KERNEL(RandomUniform, Floats<Distribution::kUniform>);
RANDOM_KERNEL(RandomUniformInt, Integers<true>);
RANDOM_KERNEL(RandomStandardNormal, Floats<Distribution::kNormal>);
RANDOM_KERNEL(TruncatedNormal, Floats<Distribution::kTruncatedNormal>);
RANDOM_KERNEL(RandomShuffle, Shuffle);
RANDOM_KERNEL(Multinomial, Multinomial<ReserveRandomBlocks>);
RANDOM_KERNEL(StatelessRandomUniformV2, Floats<Distribution::kUniform>);
RANDOM_KERNEL(StatelessRandomUniformIntV2, Integers<true>);
RANDOM_KERNEL(StatelessRandomUniformFullIntV2, Integers<false>);
RANDOM_KERNEL(StatelessRandomNormalV2, Floats<Distribution::kNormal>);
RANDOM_KERNEL(StatelessTruncatedNormalV2, Floats<Distribution::kTruncatedNormal>);
RANDOM_KERNEL(StatelessShuffle, Shuffle);
RANDOM_KERNEL(StatelessMultinomial, Multinomial<FromSeed<2>>);
RANDOM_KERNEL(StatelessRandomGetKeyCounter, GetKeyCounter);
RANDOM_KERNEL(RngReadAndSkip, ReadAndSkip);

}  // namespace
}  // namespace tf
