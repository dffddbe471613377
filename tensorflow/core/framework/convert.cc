#include "tensorflow/core/framework/convert.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

constexpr uint32_t kSign = 0x80000000, kInfinity = 0x7f800000;

// Drops the `count` lowest bits, rounding to nearest and ties to even.
uint32_t RoundOff(uint32_t bits, int count) {
  return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

uint16_t ToBfloat16(float value) {
  const uint32_t bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? bits >> 16 | 0x40 : RoundOff(bits, 16);
}

float FromBfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

uint16_t ToFloat16(float value) {
  const uint32_t bits = std::bit_cast<uint32_t>(value), sign = (bits & kSign) >> 16;
  const float size = std::fabs(value);
  if (std::isnan(value)) return sign | 0x7e00;
  if (size >= 65520.0f) return sign | 0x7c00;
  // In a sum with 0.5 the last place is worth 2^-24, as it is in a subnormal float16.
  if (size < 0x1p-14f) return sign | (std::bit_cast<uint32_t>(size + 0.5f) & 0x7ff);
  return sign | RoundOff((bits & ~kSign) - ((127 - 15) << 23), 13);
}

float FromFloat16(uint16_t bits) {
  const uint32_t sign = uint32_t{bits} << 16 & kSign, rest = (bits & 0x7fffu) << 13;
  if ((bits & 0x7c00) == 0x7c00) return std::bit_cast<float>(sign | kInfinity | rest);
  // A subnormal float16 is a normal float32, so it must not pass through one that kernels flush.
  const float size = (bits & 0x7c00) == 0 ? (bits & 0x3ff) * 0x1p-24f
                                          : std::bit_cast<float>(rest + ((127 - 15) << 23));
  return std::bit_cast<float>(sign | std::bit_cast<uint32_t>(size));
}

// C++ leaves a float outside an integer's range undefined. This gives, everywhere, what
// TensorFlow's vector instructions do on x86: the lowest int32 or int64, which a narrower type then
// saturates.
template <typename To, typename From>
To ConvertOne(From value) {
  if constexpr (std::is_integral_v<From> || std::is_floating_point_v<To> ||
                std::is_same_v<To, bool>) {
    return static_cast<To>(value);
  } else {
    if (std::is_same_v<To, uint64_t> && value >= From{0x1p63} && value < From{0x1p64}) {
      return static_cast<To>(value);
    }
    using Wide =
        std::conditional_t<sizeof(To) < 4 || std::is_same_v<To, int32_t>, int32_t, int64_t>;
    constexpr Wide kLowest = std::numeric_limits<Wide>::min();
    constexpr From kLimit = -static_cast<From>(kLowest);
    const Wide whole = value >= -kLimit && value < kLimit ? static_cast<Wide>(value) : kLowest;
    if constexpr (sizeof(To) < 4) {
      return std::clamp<Wide>(whole, std::numeric_limits<To>::min(),
                              std::numeric_limits<To>::max());
    }
    return static_cast<To>(whole);
  }
}

template <typename F>
void VisitBuiltIn(DType dtype, const F& f) {
  if (dtype == DType::kUint8) return f(uint8_t{});
  if (dtype == DType::kInt8) return f(int8_t{});
  if (dtype == DType::kUint16) return f(uint16_t{});
  if (dtype == DType::kInt16) return f(int16_t{});
  if (dtype == DType::kUint32) return f(uint32_t{});
  if (dtype == DType::kUint64) return f(uint64_t{});
  VisitPlain(dtype, f);
}

bool IsShortFloat(DType dtype) { return dtype == DType::kFloat16 || dtype == DType::kBfloat16; }

void ConvertThroughFloat32(DType from, const char* in, DType to, char* out, int64_t count) {
  constexpr int64_t kChunk = 256;
  float floats[kChunk];
  for (int64_t done = 0; done < count; done += kChunk) {
    const int64_t n = std::min(kChunk, count - done);
    if (IsShortFloat(from)) {
      const uint16_t* bits = reinterpret_cast<const uint16_t*>(in) + done;
      std::transform(bits, bits + n, floats, from == DType::kFloat16 ? FromFloat16 : FromBfloat16);
    } else {
      ConvertElements(from, in + done * SizeOf(from), DType::kFloat32, floats, n);
    }
    if (IsShortFloat(to)) {
      std::transform(floats, floats + n, reinterpret_cast<uint16_t*>(out) + done,
                     to == DType::kFloat16 ? ToFloat16 : ToBfloat16);
    } else {
      ConvertElements(DType::kFloat32, floats, to, out + done * SizeOf(to), n);
    }
  }
}

void ConvertToComplex(DType from, const char* in, DType to, char* out, int64_t count) {
  const DType part = PartType(to);
  if (IsComplex(from)) return ConvertElements(PartType(from), in, part, out, 2 * count);
  std::fill_n(out, count * SizeOf(to), 0);
  for (int64_t i = 0; i < count; ++i) {
    ConvertElements(from, in + i * SizeOf(from), part, out + i * SizeOf(to), 1);
  }
}

}  // namespace

void ConvertElements(DType from, const void* in, DType to, void* out, int64_t count) {
  if (IsComplex(to)) {
    return ConvertToComplex(from, static_cast<const char*>(in), to, static_cast<char*>(out), count);
  }
  if (IsShortFloat(from) && to == DType::kBool) {  // By the bits, so a subnormal number is true.
    const auto* bits = static_cast<const uint16_t*>(in);
    std::transform(bits, bits + count, static_cast<bool*>(out),
                   [](uint16_t x) { return (x & 0x7fff) != 0; });
    return;
  }
  if (IsShortFloat(from) || IsShortFloat(to)) {
    return ConvertThroughFloat32(from, static_cast<const char*>(in), to, static_cast<char*>(out),
                                 count);
  }
  VisitBuiltIn(from, [=]<typename From>(From) {
    VisitBuiltIn(to, [=]<typename To>(To) {
      const From* __restrict source = static_cast<const From*>(in);
      To* __restrict target = static_cast<To*>(out);
      const int64_t n = count;  // A copy, which the stores cannot alias.
      for (int64_t i = 0; i < n; ++i) target[i] = ConvertOne<To>(source[i]);
    });
  });
}

Tensor Convert(const Tensor& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  Tensor out(dtype, x.shape());
  ParallelFor(x.size(), 1 << 16, [&](int64_t begin, int64_t end) {
    ConvertElements(x.dtype(), x.data() + begin * SizeOf(x.dtype()), dtype,
                    out.data() + begin * SizeOf(dtype), end - begin);
  });
  return out;
}

Tensor Widen(const Tensor& x) {
  Tensor wide = Convert(x, ComputeType(x.dtype()));
  if (x.dtype() == DType::kUint64 &&
      std::any_of(wide.data<int64_t>(), wide.data<int64_t>() + wide.size(),
                  [](int64_t value) { return value < 0; })) {
    Fail(Code::kUnimplemented, "computing on uint64 values of 2^63 and above is not supported");
  }
  return wide;
}

}  // namespace tf
