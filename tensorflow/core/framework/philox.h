// Philox 4x32-10, the counter-based generator of Salmon et al., "Parallel random numbers: as easy
// as 1, 2, 3" (2011).

#ifndef TENSORFLOW_CORE_FRAMEWORK_PHILOX_H_
#define TENSORFLOW_CORE_FRAMEWORK_PHILOX_H_

#include <array>
#include <bit>
#include <cstdint>

#include "tensorflow/core/framework/random_streams.h"

namespace tf {

inline std::array<uint32_t, 4> PhiloxBlock(const RandomPlace& place) {
  uint32_t a = place.low, b = place.low >> 32, c = place.high, d = place.high >> 32;
  uint32_t key0 = place.key, key1 = place.key >> 32;
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
    const uint64_t left = uint64_t{0xD2511F53} * a, right = uint64_t{0xCD9E8D57} * c;
    a = static_cast<uint32_t>(right >> 32) ^ b ^ key0;
    b = static_cast<uint32_t>(right);
    c = static_cast<uint32_t>(left >> 32) ^ d ^ key1;
    d = static_cast<uint32_t>(left);
  }
  return {a, b, c, d};
}

// Reads a stream one word at a time.
class RandomWords {
 public:
  RandomWords(RandomPlace place, uint64_t skipped_blocks) : place_(place) {
    place_.Skip(skipped_blocks);
  }

  uint32_t Next() {
    if (used_ == 4) {
      block_ = PhiloxBlock(place_);
      place_.Skip(1);
      used_ = 0;
    }
    return block_[used_++];
  }

  // Uniform in [0, 1), from the low bits of one word or of two. A float has `bits` of fraction.
  template <typename T>
  T Fraction(int bits = 23) {
    if constexpr (sizeof(T) == 4) {
      return std::bit_cast<float>(0x3f800000 | (Next() << (23 - bits) & 0x7fffff)) - 1;
    } else {
      const uint64_t high = Next() & 0xfffff;
      return std::bit_cast<double>((0x3ff00000 | high) << 32 | Next()) - 1;
    }
  }

 private:
  RandomPlace place_;
  std::array<uint32_t, 4> block_ = {};
  int used_ = 4;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_PHILOX_H_
