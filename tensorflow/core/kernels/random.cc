// Random numbers. Which words of a stream each element takes is TensorFlow's choice, so that equal
// seeds give equal numbers, on any number of threads.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/philox.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/kernels/window.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

constexpr uint64_t kBlocksPerElement = 256;  // What a call reserves; it uses far fewer.

// Says where a call's numbers start, given how many blocks it needs.
using Source = RandomPlace (*)(KernelContext&, uint64_t blocks);
using Sampler = void (*)(KernelContext&, RandomPlace);

void CheckAlgorithm(const Tensor& alg) {
  constexpr int64_t kPhilox = 1, kAutomatic = 3;
  Require(alg.ToInt() == kPhilox || alg.ToInt() == kAutomatic, "the algorithm ", alg.ToInt(),
          " is not supported; use Philox");
}

RandomPlace FromKeyAndCounter(KernelContext& c, uint64_t) {
  CheckAlgorithm(c.input(3));
  const uint64_t* counter = c.input(2).data<uint64_t>();
  return {*c.input(1).data<uint64_t>(), counter[0], counter[1]};
}

// Scrambles a seed of two numbers, so that similar ones give unrelated streams.
template <int input>
RandomPlace FromSeed(KernelContext& c, uint64_t) {
  const Ints seed = c.input(input).ToInts();
  const auto mix = PhiloxBlock({0x02461e293ec8f720, uint64_t(seed[0]), uint64_t(seed[1])});
  return {.key = uint64_t{mix[1]} << 32 | mix[0], .high = uint64_t{mix[3]} << 32 | mix[2]};
}

// Calls fill(first group, out, count) in parallel, on whole groups of 16 bytes but for the last.
template <typename T, typename F>
void FillGroups(const Tensor& out, const F& fill) {
  constexpr int64_t kGroup = 16 / sizeof(T);
  ParallelFor((out.size() + kGroup - 1) / kGroup, 2048, [&](int64_t begin, int64_t end) {
    fill(begin, out.data<T>() + begin * kGroup,
         std::min(end * kGroup, out.size()) - begin * kGroup);
  });
}

// The same for output 0, which is computed as float32 if it is narrower.
template <typename F>
void FillFloats(KernelContext& c, const F& fill) {
  const TensorSpec& spec = c.output_spec(0);
  const Tensor out(ComputeType(spec.dtype), spec.shape);
  VisitFloating(out.dtype(), [&]<typename T>(T) { FillGroups<T>(out, fill); });
  c.set_output(0, Convert(out, spec.dtype));
}

void Uniform(KernelContext& c, RandomPlace place) {
  const DType dtype = c.output_spec(0).dtype;
  const int bits = dtype == DType::kFloat16 ? 10 : dtype == DType::kBfloat16 ? 7 : 23;
  FillFloats(c, [=]<typename T>(int64_t group, T* out, int64_t count) {
    RandomWords words(place, group);
    for (int64_t i = 0; i < count; ++i) out[i] = words.Fraction<T>(bits);
  });
}

// The Box-Muller transform.
template <typename T>
std::array<T, 2> NormalPair(RandomWords& words) {
  const T radius = std::sqrt(-2 * std::log(std::max(words.Fraction<T>(), T(1e-7))));
  const T angle = 2 * std::numbers::pi * words.Fraction<T>();
  return {radius * std::sin(angle), radius * std::cos(angle)};
}

template <typename T>
void FillNormal(RandomWords words, T limit, T* out, int64_t count) {
  for (int64_t i = 0; i < count;) {
    for (const T x : NormalPair<T>(words)) {
      if (std::abs(x) < limit && i < count) out[i++] = x;
    }
  }
}

void Normal(KernelContext& c, RandomPlace place) {
  FillFloats(c, [=]<typename T>(int64_t group, T* out, int64_t count) {
    FillNormal({place, uint64_t(group)}, std::numeric_limits<T>::infinity(), out, count);
  });
}

// It rejects some numbers, so each group has a stretch of the stream to itself.
void TruncatedNormal(KernelContext& c, RandomPlace place) {
  FillFloats(c, [=]<typename T>(int64_t group, T* out, int64_t count) {
    constexpr int64_t kGroup = 16 / sizeof(T);
    for (int64_t i = 0; i < count; i += kGroup, ++group) {
      FillNormal({place, group * kGroup * kBlocksPerElement / 4}, T{2}, out + i,
                 std::min(kGroup, count - i));
    }
  });
}

// The last two inputs are the bounds, if there are any.
template <bool bounded>
void UniformInt(KernelContext& c, RandomPlace place) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  uint64_t low = 0, range = 0;
  if (bounded) {
    const int64_t min = c.input(c.num_inputs() - 2).ToInt();
    const int64_t max = c.input(c.num_inputs() - 1).ToInt();
    Require(IsUnsigned(out.dtype()) ? uint64_t(min) < uint64_t(max) : min < max,
            "minval must be less than maxval, but they are ", min, " and ", max);
    low = min;
    range = max - low;
  }
  const auto fill = [=]<typename T>(int64_t group, T* to, int64_t count) {
    RandomWords words(place, group);
    for (int64_t i = 0; i < count; ++i) {
      T bits = words.Next();
      if constexpr (sizeof(T) == 8) bits |= T{words.Next()} << 32;
      to[i] = bounded ? low + bits % static_cast<T>(range) : bits;
    }
  };
  SizeOf(out.dtype()) == 4 ? FillGroups<uint32_t>(out, fill) : FillGroups<uint64_t>(out, fill);
}

template <Source source, Sampler sampler>
void Sample(KernelContext& c) {
  sampler(c, source(c, c.output_spec(0).shape.num_elements() * kBlocksPerElement));
}

template <Source source>
void Shuffle(KernelContext& c) {
  const Tensor& x = c.input(0);
  if (x.size() <= 1 || x.shape()[0] <= 1) return c.set_output(0, x);
  const int64_t count = x.shape()[0];
  RandomWords words(source(c, (count + 2) / 4), 0);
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

RANDOM_KERNEL(RandomUniform, Sample<ReserveRandomBlocks, Uniform>);
RANDOM_KERNEL(RandomUniformInt, Sample<ReserveRandomBlocks, UniformInt<true>>);
RANDOM_KERNEL(RandomStandardNormal, Sample<ReserveRandomBlocks, Normal>);
RANDOM_KERNEL(TruncatedNormal, Sample<ReserveRandomBlocks, TruncatedNormal>);
RANDOM_KERNEL(RandomShuffle, Shuffle<ReserveRandomBlocks>);
RANDOM_KERNEL(Multinomial, Multinomial<ReserveRandomBlocks>);
RANDOM_KERNEL(StatelessRandomUniformV2, Sample<FromKeyAndCounter, Uniform>);
RANDOM_KERNEL(StatelessRandomUniformIntV2, Sample<FromKeyAndCounter, UniformInt<true>>);
RANDOM_KERNEL(StatelessRandomUniformFullIntV2, Sample<FromKeyAndCounter, UniformInt<false>>);
RANDOM_KERNEL(StatelessRandomNormalV2, Sample<FromKeyAndCounter, Normal>);
RANDOM_KERNEL(StatelessTruncatedNormalV2, Sample<FromKeyAndCounter, TruncatedNormal>);
RANDOM_KERNEL(StatelessShuffle, Shuffle<FromKeyAndCounter>);
RANDOM_KERNEL(StatelessMultinomial, Multinomial<FromSeed<2>>);
RANDOM_KERNEL(StatelessRandomGetKeyCounter, GetKeyCounter);
RANDOM_KERNEL(RngReadAndSkip, ReadAndSkip);

}  // namespace
}  // namespace tf
