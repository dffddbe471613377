// Turns a stream into numbers. Which words each element takes is TensorFlow's choice, so that equal
// seeds give equal numbers, on any number of threads and on any device.
//
// A tensor is filled in groups of 16 bytes. `sampler(group, out, count)` writes `count` elements,
// from the first of that group on.

#ifndef TENSORFLOW_CORE_RANDOM_SAMPLERS_H_
#define TENSORFLOW_CORE_RANDOM_SAMPLERS_H_

#include <cmath>
#include <cstdint>

#include "tensorflow/core/random/philox.h"

namespace tf {

inline constexpr uint64_t kBlocksPerElement = 256;  // What a call reserves; it uses far fewer.

template <typename T>
inline constexpr int64_t kGroupSize = 16 / sizeof(T);

enum class Distribution { kUniform, kNormal, kTruncatedNormal };

// For float and double.
struct FloatSampler {
  RandomPlace place;
  Distribution distribution;
  int bits;  // Of the fraction of a uniform number, so that a narrower type can hold it.

  template <typename T>
  TF_ON_ANY_DEVICE void operator()(int64_t group, T* out, int64_t count) const {
    constexpr int64_t kSize = kGroupSize<T>;
    if (distribution == Distribution::kUniform) {
      RandomWords words(place, group);
      for (int64_t i = 0; i < count; ++i) out[i] = words.Fraction<T>(bits);
    } else if (distribution == Distribution::kNormal) {
      FillNormal(RandomWords(place, group), T(INFINITY), out, count);
    } else {
      // It rejects some numbers, so each group has a stretch of the stream to itself.
      for (int64_t i = 0; i < count; i += kSize, ++group) {
        FillNormal(RandomWords(place, group * kSize * kBlocksPerElement / 4), T{2}, out + i,
                   count - i < kSize ? count - i : kSize);
      }
    }
  }

 private:
  // The Box-Muller transform, which gives two numbers at a time.
  template <typename T>
  TF_ON_ANY_DEVICE static void FillNormal(RandomWords words, T limit, T* out, int64_t count) {
    constexpr double kTurn = 6.283185307179586;
    constexpr T kLeast = 1e-7;
    for (int64_t i = 0; i < count;) {
      const T fraction = words.Fraction<T>();
      const T radius = std::sqrt(-2 * std::log(fraction < kLeast ? kLeast : fraction));
      const T angle = kTurn * words.Fraction<T>();
      const T pair[] = {radius * std::sin(angle), radius * std::cos(angle)};
      for (const T x : pair) {
        if (std::fabs(x) < limit && i < count) out[i++] = x;
      }
    }
  }
};

// For uint32_t and uint64_t, which stand for the signed types too.
struct IntSampler {
  RandomPlace place;
  uint64_t low = 0;
  uint64_t range = 0;  // 0 stands for all numbers of the type.

  template <typename T>
  TF_ON_ANY_DEVICE void operator()(int64_t group, T* out, int64_t count) const {
    RandomWords words(place, group);
    for (int64_t i = 0; i < count; ++i) {
      T bits = words.Next();
      if constexpr (sizeof(T) == 8) bits |= T{words.Next()} << 32;
      out[i] = range != 0 ? low + bits % static_cast<T>(range) : bits;
    }
  }
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_RANDOM_SAMPLERS_H_
