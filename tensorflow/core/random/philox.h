// Philox 4x32-10, the counter-based generator of Salmon et al., "Parallel random numbers: as easy
// as 1, 2, 3" (2011).

#ifndef TENSORFLOW_CORE_RANDOM_PHILOX_H_
#define TENSORFLOW_CORE_RANDOM_PHILOX_H_

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define TF_ON_ANY_DEVICE __host__ __device__
#else
#define TF_ON_ANY_DEVICE
#endif

namespace tf {

// A place in a stream of 128-bit blocks.
struct RandomPlace {
  uint64_t key = 0;
  uint64_t low = 0;  // The halves of the counter.
  uint64_t high = 0;

  TF_ON_ANY_DEVICE void Skip(uint64_t blocks) {
    low += blocks;
    high += low < blocks;
  }
};

struct RandomBlock {
  uint32_t words[4];
};

TF_ON_ANY_DEVICE inline RandomBlock PhiloxBlock(const RandomPlace& place) {
  uint32_t a = place.low, b = place.low >> 32, c = place.high, d = place.high >> 32;
  uint32_t key0 = place.key, key1 = place.key >> 32;
#ifndef __CUDACC__
#pragma GCC unroll 10
#endif
  for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
    const uint64_t left = uint64_t{0xD2511F53} * a, right = uint64_t{0xCD9E8D57} * c;
    a = static_cast<uint32_t>(right >> 32) ^ b ^ key0;
    b = static_cast<uint32_t>(right);
    c = static_cast<uint32_t>(left >> 32) ^ d ^ key1;
    d = static_cast<uint32_t>(left);
  }
  return {{a, b, c, d}};
}

// Reads a stream one word at a time.
class RandomWords {
 public:
  TF_ON_ANY_DEVICE RandomWords(RandomPlace place, uint64_t skipped_blocks) : place_(place) {
    place_.Skip(skipped_blocks);
  }

  TF_ON_ANY_DEVICE uint32_t Next() {
    if (used_ == 4) {
      block_ = PhiloxBlock(place_);
      place_.Skip(1);
      used_ = 0;
    }
    return block_.words[used_++];
  }

  // Uniform in [0, 1), from the low bits of one word or of two. A float has `bits` of fraction.
  template <typename T>
  TF_ON_ANY_DEVICE T Fraction([[maybe_unused]] int bits = 23) {
    T from_one_to_two;
    if constexpr (sizeof(T) == 4) {
      const uint32_t pattern = 0x3f800000 | (Next() << (23 - bits) & 0x7fffff);
      memcpy(&from_one_to_two, &pattern, sizeof pattern);
    } else {
      const uint64_t high = Next() & 0xfffff, pattern = (0x3ff00000 | high) << 32 | Next();
      memcpy(&from_one_to_two, &pattern, sizeof pattern);
    }
    return from_one_to_two - 1;
  }

 private:
  RandomPlace place_;
  RandomBlock block_ = {};
  int used_ = 4;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_RANDOM_PHILOX_H_
