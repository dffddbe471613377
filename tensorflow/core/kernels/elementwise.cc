// Arithmetic, comparisons, unary functions and casts.

#include <cmath>
#include <limits>
#include <type_traits>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/kernels/walk.h"

namespace tf {
namespace {

void RunUnary(KernelContext& c, UnaryLoop loop) { ApplyUnary(loop, c.input(0), c.Allocate(0)); }

void RunBinary(KernelContext& c, BinaryLoop loop) {
  ApplyBinary(loop, c.input(0), c.input(1), c.Allocate(0));
}

// Kernels from the table of tuned loops.
template <UnaryLoop Loops::* loop>
void Unary(KernelContext& c) {
  RunUnary(c, LoopsFor(c.input(0).dtype()).*loop);
}

template <BinaryLoop Loops::* loop>
void Binary(KernelContext& c) {
  RunBinary(c, LoopsFor(c.input(0).dtype()).*loop);
}

template <BinaryLoop Loops::* loop>
void Swapped(KernelContext& c) {
  ApplyBinary(LoopsFor(c.input(0).dtype()).*loop, c.input(1), c.input(0), c.Allocate(0));
}

// Kernels from a generic function of single elements.
template <auto f>
void FloatingUnary(KernelContext& c) {
  VisitFloating(c.input(0).dtype(), [&]<typename T>(T) { RunUnary(c, ScalarUnary<T, f>); });
}

template <auto f>
void NumericUnary(KernelContext& c) {
  VisitNumeric(c.input(0).dtype(), [&]<typename T>(T) { RunUnary(c, ScalarUnary<T, f>); });
}

template <auto f>
void NumericBinary(KernelContext& c) {
  VisitNumeric(c.input(0).dtype(), [&]<typename T>(T) { RunBinary(c, ScalarBinary<T, f>); });
}

template <BinaryLoop Loops::* loop, auto of_bools>
void Equality(KernelContext& c) {
  const DType dtype = c.input(0).dtype();
  RunBinary(c, dtype == DType::kBool ? ScalarBinary<bool, of_bools> : LoopsFor(dtype).*loop);
}

constexpr auto kSign = []<typename T>(T x) -> T { return x != x ? x : (x > 0) - (x < 0); };
constexpr auto kSin = [](auto x) { return std::sin(x); };
constexpr auto kCos = [](auto x) { return std::cos(x); };
constexpr auto kFloor = [](auto x) { return std::floor(x); };
constexpr auto kNot = [](bool x) { return !x; };
constexpr auto kSame = [](bool x, bool y) { return x == y; };
constexpr auto kXor = [](bool x, bool y) { return x != y; };

// Dividing the lowest integer by -1 traps on x86, so both of these treat -1 apart.
constexpr auto kFloorDiv = []<typename T>(T x, T y) -> T {
  if constexpr (std::is_integral_v<T>) {
    Require(y != 0, "Integer division by zero");
    if (y == -1) return -static_cast<std::make_unsigned_t<T>>(x);
    return x / y - (x % y != 0 && (x < 0) != (y < 0));
  } else {
    return std::floor(x / y);
  }
};

constexpr auto kFloorMod = []<typename T>(T x, T y) -> T {
  T remainder;
  if constexpr (std::is_integral_v<T>) {
    Require(y != 0, "Integer division by zero");
    remainder = y == -1 ? 0 : x % y;
  } else {
    remainder = std::fmod(x, y);
  }
  return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder;
};

constexpr auto kPow = []<typename T>(T x, T y) -> T {
  if constexpr (std::is_integral_v<T>) {
    Require(y >= 0, "Integers to negative integer powers are not allowed");
    std::make_unsigned_t<T> result = 1;
    for (std::make_unsigned_t<T> base = x; y != 0; y /= 2, base *= base) {
      if (y % 2 != 0) result *= base;
    }
    return result;
  } else {
    return y == 2 ? x * x : y == 1 ? x : std::pow(x, y);
  }
};

void Cast(KernelContext& c) { c.set_output(0, Convert(c.input(0), c.output_spec(0).dtype)); }

TF_REGISTER_KERNEL(Neg, kCpu, Unary<&Loops::neg>);
TF_REGISTER_KERNEL(Abs, kCpu, Unary<&Loops::abs>);
TF_REGISTER_KERNEL(Square, kCpu, Unary<&Loops::square>);
TF_REGISTER_KERNEL(Relu, kCpu, Unary<&Loops::relu>);
TF_REGISTER_KERNEL(Sqrt, kCpu, Unary<&Loops::sqrt>);
TF_REGISTER_KERNEL(Rsqrt, kCpu, Unary<&Loops::rsqrt>);
TF_REGISTER_KERNEL(Reciprocal, kCpu, Unary<&Loops::reciprocal>);
TF_REGISTER_KERNEL(Exp, kCpu, Unary<&Loops::exp>);
TF_REGISTER_KERNEL(Log, kCpu, Unary<&Loops::log>);
TF_REGISTER_KERNEL(Tanh, kCpu, Unary<&Loops::tanh>);
TF_REGISTER_KERNEL(Sigmoid, kCpu, Unary<&Loops::sigmoid>);
TF_REGISTER_KERNEL(Sign, kCpu, NumericUnary<kSign>);
TF_REGISTER_KERNEL(Sin, kCpu, FloatingUnary<kSin>);
TF_REGISTER_KERNEL(Cos, kCpu, FloatingUnary<kCos>);
TF_REGISTER_KERNEL(Floor, kCpu, FloatingUnary<kFloor>);
TF_REGISTER_KERNEL(Cast, kCpu, Cast, {.all_types = true});

TF_REGISTER_KERNEL(Add, kCpu, Binary<&Loops::add>);
TF_REGISTER_KERNEL(AddV2, kCpu, Binary<&Loops::add>);
TF_REGISTER_KERNEL(Sub, kCpu, Binary<&Loops::sub>);
TF_REGISTER_KERNEL(Mul, kCpu, Binary<&Loops::mul>);
TF_REGISTER_KERNEL(RealDiv, kCpu, Binary<&Loops::div>);
TF_REGISTER_KERNEL(Maximum, kCpu, Binary<&Loops::max>);
TF_REGISTER_KERNEL(Minimum, kCpu, Binary<&Loops::min>);
TF_REGISTER_KERNEL(ReluGrad, kCpu, Binary<&Loops::relu_grad>);
TF_REGISTER_KERNEL(FloorDiv, kCpu, NumericBinary<kFloorDiv>);
TF_REGISTER_KERNEL(FloorMod, kCpu, NumericBinary<kFloorMod>);
TF_REGISTER_KERNEL(Pow, kCpu, NumericBinary<kPow>);

TF_REGISTER_KERNEL(Equal, kCpu, Equality<&Loops::equal, kSame>);
TF_REGISTER_KERNEL(NotEqual, kCpu, Equality<&Loops::not_equal, kXor>);
TF_REGISTER_KERNEL(Less, kCpu, Binary<&Loops::less>);
TF_REGISTER_KERNEL(LessEqual, kCpu, Binary<&Loops::less_equal>);
TF_REGISTER_KERNEL(Greater, kCpu, Swapped<&Loops::less>);
TF_REGISTER_KERNEL(GreaterEqual, kCpu, Swapped<&Loops::less_equal>);
TF_REGISTER_KERNEL(LogicalNot, kCpu,
                   [](KernelContext& c) { RunUnary(c, ScalarUnary<bool, kNot>); });
TF_REGISTER_KERNEL(LogicalAnd, kCpu,
                   [](KernelContext& c) { RunBinary(c, ScalarBinary<bool, kAnd>); });
TF_REGISTER_KERNEL(LogicalOr, kCpu,
                   [](KernelContext& c) { RunBinary(c, ScalarBinary<bool, kOr>); });

}  // namespace
}  // namespace tf
