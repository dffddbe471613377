// Operations on the bits of integers.

#include <algorithm>
#include <bit>
#include <type_traits>

#include "tensorflow/core/kernels/elementwise.h"

namespace tf {
namespace {

// Calls `f` with a zero of the unsigned type of the input's size.
template <typename F>
void VisitBits(KernelContext& c, const F& f) {
  VisitSize(c.input_type(0), [&]<typename T>(T zero) {
    if constexpr (std::is_integral_v<T>) f(zero);
  });
}

template <auto f>
void OnBits(KernelContext& c) {
  VisitBits(c, [&]<typename T>(T) { RunUnary(c, ScalarUnary<T, f>); });
}

template <auto f, auto for_signed = f>
void OnPairs(KernelContext& c) {
  VisitBits(c, [&]<typename T>(T) {
    RunBinary(c, IsUnsigned(c.input_type(0)) ? ScalarBinary<T, f> : ScalarBinary<T, for_signed>);
  });
}

// A shift goes by at least 0, and by less than the width.
template <bool left, bool is_signed>
constexpr auto kShift = []<typename T>(T x, T y) -> T {
  using Number = std::conditional_t<is_signed, std::make_signed_t<T>, T>;
  const int distance = std::clamp<Number>(y, 0, 8 * sizeof(T) - 1);
  return left ? x << distance : static_cast<Number>(x) >> distance;
};

constexpr auto kBitAnd = []<typename T>(T x, T y) -> T { return x & y; };
constexpr auto kBitOr = []<typename T>(T x, T y) -> T { return x | y; };
constexpr auto kBitXor = []<typename T>(T x, T y) -> T { return x ^ y; };
constexpr auto kInvert = []<typename T>(T x) -> T { return ~x; };
constexpr auto kCount = [](auto x) -> uint8_t { return std::popcount(x); };

TF_REGISTER_KERNEL(BitwiseAnd, kCpu, OnPairs<kBitAnd>, {.all_types = true});
TF_REGISTER_KERNEL(BitwiseOr, kCpu, OnPairs<kBitOr>, {.all_types = true});
TF_REGISTER_KERNEL(BitwiseXor, kCpu, OnPairs<kBitXor>, {.all_types = true});
TF_REGISTER_KERNEL(LeftShift, kCpu, OnPairs<kShift<true, false>, kShift<true, true>>,
                   {.all_types = true});
TF_REGISTER_KERNEL(RightShift, kCpu, OnPairs<kShift<false, false>, kShift<false, true>>,
                   {.all_types = true});
TF_REGISTER_KERNEL(Invert, kCpu, OnBits<kInvert>, {.all_types = true});
TF_REGISTER_KERNEL(PopulationCount, kCpu, OnBits<kCount>, {.all_types = true});

}  // namespace
}  // namespace tf
