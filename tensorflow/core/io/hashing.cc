// Hashing strings into buckets. A trained model depends on every bit, so these are the very
// functions that TensorFlow uses: FarmHash's fingerprint, MurmurHash64A and SipHash-2-4.

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/io/text.h"

namespace tf::io {
namespace {

using std::rotl;
using std::rotr;

// Up to 8 bytes as a number. All supported CPUs are little-endian.
uint64_t Word(std::string_view text, size_t at, size_t count = 8) {
  uint64_t word = 0;
  if (count > 0) std::memcpy(&word, text.data() + at, count);
  return word;
}

uint64_t Fold(uint64_t x) { return x ^ x >> 47; }

// https://github.com/google/farmhash, the variant "na".
namespace farm {

constexpr uint64_t k0 = 0xc3a5c85c97cb3127, k1 = 0xb492b66fbe98f273, k2 = 0x9ae16a3b2f90404f;

uint64_t Mix(uint64_t u, uint64_t v, uint64_t factor) {
  return Fold((v ^ Fold((u ^ v) * factor)) * factor) * factor;
}

uint64_t UpTo16(std::string_view s) {
  const uint64_t size = s.size(), factor = k2 + 2 * size;
  if (size >= 8) {
    const uint64_t a = Word(s, 0) + k2, b = Word(s, size - 8);
    return Mix(rotr(b, 37) * factor + a, (rotr(a, 25) + b) * factor, factor);
  }
  if (size >= 4) return Mix(size + (Word(s, 0, 4) << 3), Word(s, size - 4, 4), factor);
  if (size == 0) return k2;
  const uint64_t y = Word(s, 0, 1) + (Word(s, size / 2, 1) << 8);
  const uint64_t z = size + (Word(s, size - 1, 1) << 2);
  return Fold(y * k2 ^ z * k0) * k2;
}

uint64_t UpTo64(std::string_view s) {
  const uint64_t size = s.size(), factor = k2 + 2 * size;
  const uint64_t a = Word(s, 0) * (size <= 32 ? k1 : k2), b = Word(s, 8);
  const uint64_t c = Word(s, size - 8) * factor, d = Word(s, size - 16) * k2;
  const uint64_t y = rotr(a + b, 43) + rotr(c, 30) + d;
  const uint64_t z = Mix(y, a + rotr(b + k2, 18) + c, factor);
  if (size <= 32) return z;
  const uint64_t e = Word(s, 16) * factor, f = Word(s, 24);
  const uint64_t g = (y + Word(s, size - 32)) * factor, h = (z + Word(s, size - 24)) * factor;
  return Mix(rotr(e + f, 43) + rotr(g, 30) + h, e + rotr(f + a, 18) + g, factor);
}

using Pair = std::array<uint64_t, 2>;

Pair Of32Bytes(std::string_view s, uint64_t a, uint64_t b) {
  const uint64_t first = a + Word(s, 0), sum = first + Word(s, 8) + Word(s, 16), last = Word(s, 24);
  return {sum + last, rotr(b + first + last, 21) + rotr(sum, 44) + first};
}

uint64_t Fingerprint(std::string_view text) {
  if (text.size() <= 16) return UpTo16(text);
  if (text.size() <= 64) return UpTo64(text);
  constexpr uint64_t kSeed = 81;
  uint64_t x = kSeed * k2 + Word(text, 0), y = kSeed * k1 + 113, z = Fold(y * k2 + 113) * k2;
  Pair v{}, w{};
  const auto add_block = [&](std::string_view s, uint64_t factor, uint64_t weight) {
    x = rotr(x + y + v[0] + Word(s, 8), 37) * factor ^ w[1] * weight;
    y = rotr(y + v[1] + Word(s, 48), 42) * factor + v[0] * weight + Word(s, 40);
    z = rotr(z + w[0], 33) * factor;
    v = Of32Bytes(s, v[1] * factor, x + w[0]);
    w = Of32Bytes(s.substr(32), z + w[1], y + Word(s, 16));
    std::swap(z, x);
  };
  for (size_t at = 0; at + 64 < text.size(); at += 64) add_block(text.substr(at), k1, 1);
  const uint64_t factor = k1 + 2 * (z & 0xff);
  w[0] += (text.size() - 1) % 64;
  v[0] += w[0];
  w[0] += v[0];
  add_block(text.substr(text.size() - 64), factor, 9);
  return Mix(Mix(v[0], w[0], factor) + Fold(y) * k0 + z, Mix(v[1], w[1], factor) + x, factor);
}

}  // namespace farm

uint64_t Murmur(std::string_view text) {
  constexpr uint64_t kFactor = 0xc6a4a7935bd1e995, kSeed = 0xdecafcaffe;
  uint64_t hash = kSeed ^ text.size() * kFactor;
  for (; text.size() >= 8; text.remove_prefix(8))
    hash = (hash ^ Fold(Word(text, 0) * kFactor) * kFactor) * kFactor;
  if (!text.empty()) hash = (hash ^ Word(text, 0, text.size())) * kFactor;
  return Fold(Fold(hash) * kFactor);
}

// https://www.aumasson.jp/siphash/siphash.pdf
uint64_t Sip(std::string_view text, uint64_t key0, uint64_t key1) {
  uint64_t a = key0 ^ 0x736f6d6570736575, b = key1 ^ 0x646f72616e646f6d;
  uint64_t c = key0 ^ 0x6c7967656e657261, d = key1 ^ 0x7465646279746573;
  const auto stir = [&](int rounds) {
    for (; rounds > 0; --rounds) {
      a += b, b = rotl(b, 13) ^ a, a = rotl(a, 32);
      c += d, d = rotl(d, 16) ^ c;
      a += d, d = rotl(d, 21) ^ a;
      c += b, b = rotl(b, 17) ^ c, c = rotl(c, 32);
    }
  };
  const auto add = [&](uint64_t word) { d ^= word, stir(2), a ^= word; };
  const uint64_t size = text.size();
  for (; text.size() >= 8; text.remove_prefix(8)) add(Word(text, 0));
  add(Word(text, 0, text.size()) | size << 56);
  c ^= 0xff;
  stir(4);
  return a ^ b ^ c ^ d;
}

void BucketsShape(ShapeContext& c) {
  Require(c.attr("num_buckets").AsInt() > 0, "num_buckets must be positive");
  ShapeOfInput(c);
}

void Buckets(KernelContext& c, FunctionRef<uint64_t(std::string_view)> hash) {
  const uint64_t count = c.attr("num_buckets").AsInt();
  const Tensor& out = c.Allocate(0);
  for (int64_t i = 0; i < out.size(); ++i)
    out.data<int64_t>()[i] = static_cast<int64_t>(hash(c.input(0).string(i)) % count);
}

void FastBuckets(KernelContext& c) {
  Buckets(c, [](std::string_view text) { return farm::Fingerprint(text); });
}

void OldBuckets(KernelContext& c) {
  Buckets(c, [](std::string_view text) { return Murmur(text); });
}

void StrongBuckets(KernelContext& c) {
  const Ints& key = c.attr("key").AsInts();
  Require(key.size() == 2, "the key must be two numbers, not ", key.size());
  Buckets(c, [&](std::string_view text) { return Sip(text, key[0], key[1]); });
}

TF_REGISTER_OP(StringToHashBucketFast, .inputs = "input: string", .outputs = "output: int64",
               .attrs = "num_buckets: int", .shape = BucketsShape,
               .doc = "Hashes each string to a bucket, with FarmHash.");
TF_REGISTER_KERNEL(StringToHashBucketFast, kCpu, FastBuckets);
TF_REGISTER_OP(StringToHashBucket, .inputs = "string_tensor: string", .outputs = "output: int64",
               .attrs = "num_buckets: int", .shape = BucketsShape,
               .doc = "Hashes each string to a bucket, with MurmurHash.");
TF_REGISTER_KERNEL(StringToHashBucket, kCpu, OldBuckets);
TF_REGISTER_OP(StringToHashBucketStrong, .inputs = "input: string", .outputs = "output: int64",
               .attrs = "num_buckets: int; key: list(int)", .shape = BucketsShape,
               .doc = "Hashes each string to a bucket, with SipHash and a secret key.");
TF_REGISTER_KERNEL(StringToHashBucketStrong, kCpu, StrongBuckets);

}  // namespace
}  // namespace tf::io
