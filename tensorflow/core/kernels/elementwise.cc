// Arithmetic, comparisons, rounding and casts.

#include "tensorflow/core/kernels/elementwise.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/kernels/complex.h"
#include "tensorflow/core/kernels/compute.h"
#include "tensorflow/core/kernels/tensor_list.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

template <BinaryLoop Loops::* loop>
void Swapped(KernelContext& c) {
  Combine(LoopsFor(c.input(0).dtype()).*loop, c.input(1), c.input(0), c.Allocate(0));
}

template <bool equal>
void Equality(KernelContext& c) {
  const DType dtype = c.input(0).dtype();
  const Ints &x = c.input(0).shape().dims(), &y = c.input(1).shape().dims();
  if (c.output_spec(0).shape.rank() == 0 && !(x.empty() && y.empty())) {
    return c.set_output(0, Tensor::Scalar(DType::kBool, !equal));  // The shapes are incompatible.
  }
  constexpr auto compare = [](auto a, auto b) { return (a == b) == equal; };
  if (dtype == DType::kBool) return RunBinary(c, ScalarBinary<bool, compare>);
  if (dtype == DType::kString) return RunBinary(c, ScalarBinary<std::string_view, compare>);
  RunBinary(c, equal ? LoopsFor(dtype).equal : LoopsFor(dtype).not_equal);
}

constexpr auto kSign = []<typename T>(T x) -> T { return x != x ? x : (x > 0) - (x < 0); };
constexpr auto kFloor = [](auto x) { return std::floor(x); };
constexpr auto kCeil = [](auto x) { return std::ceil(x); };
constexpr auto kRound = [](auto x) { return std::rint(x); };
// For a double, the old glibc's own isnan and isinf return an int.
constexpr auto kIsNan = [](auto x) -> bool { return std::isnan(x); };
constexpr auto kIsInf = [](auto x) -> bool { return std::isinf(x); };
constexpr auto kIsFinite = [](auto x) -> bool { return std::isfinite(x); };
constexpr auto kDivNoNan = [](auto x, auto y) { return y == 0 ? 0 : x / y; };
constexpr auto kMulNoNan = [](auto x, auto y) { return y == 0 ? 0 : x * y; };
constexpr auto kXdivy = [](auto x, auto y) { return x == 0 ? x : x / y; };
// Where no gradient arrives, as in the branch of a `where` that was not taken, these three give 0
// even though their slope is infinite or NaN.
constexpr auto kSqrtGrad = [](auto y, auto g) { return g == 0 ? 0 : g / (y + y); };
constexpr auto kRsqrtGrad = [](auto y, auto g) { return g == 0 ? 0 : -0.5f * (g * y) * (y * y); };
constexpr auto kReciprocalGrad = [](auto y, auto g) { return g == 0 ? 0 : -g * (y * y); };
constexpr auto kNot = [](bool x) { return !x; };

// Dividing the lowest integer by -1 traps on x86, so both of these treat -1 apart.
constexpr auto kTruncateDiv = []<typename T>(T x, T y) -> T {
  if constexpr (std::is_integral_v<T>) {
    Require(y != 0, "Integer division by zero");
    return y == -1 ? -static_cast<std::make_unsigned_t<T>>(x) : x / y;
  } else {
    return std::trunc(x / y);
  }
};

constexpr auto kTruncateMod = []<typename T>(T x, T y) -> T {
  if constexpr (std::is_integral_v<T>) {
    Require(y != 0, "Integer division by zero");
    return y == -1 ? 0 : x % y;
  } else {
    // The C library reads the bits, so it would not take a subnormal y for 0.
    return y == 0 ? std::numeric_limits<T>::quiet_NaN() : std::fmod(x, y);
  }
};

constexpr auto kFloorDiv = []<typename T>(T x, T y) -> T {
  if constexpr (std::is_integral_v<T>) {
    return kTruncateDiv(x, y) - (kTruncateMod(x, y) != 0 && (x < 0) != (y < 0));
  } else {
    return std::floor(x / y);
  }
};

constexpr auto kFloorMod = []<typename T>(T x, T y) -> T {
  const T remainder = kTruncateMod(x, y);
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
    // TensorFlow takes a positive subnormal x for 0, which the C library would not. The test is on
    // the bits, since the compiler takes a number that equals 0 for a zero.
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    if (std::bit_cast<Bits>(x) < std::bit_cast<Bits>(std::numeric_limits<T>::min())) x = 0;
    return y == 2 ? x * x : y == 1 ? x : y == 0 ? 1 : std::pow(x, y);
  }
};

// Losses and activations raise to small constant powers, which need no call of pow().
void Pow(KernelContext& c) {
  const Tensor &x = c.input(0), &y = c.input(1);
  const double exponent = IsFloating(y.dtype()) && y.size() == 1 ? y.ToDouble() : 0;
  if (exponent == 2) return RunUnary(c, LoopsFor(x.dtype()).square);
  if (exponent == 3) return FloatingUnary<[](auto v) { return v * v * v; }>(c);
  if (c.attr("T").AsType() == DType::kBfloat16) {
    // In this type TensorFlow leaves every case to the C library, subnormal numbers included.
    return RunBinary(c, ScalarBinary<float, [](float a, float b) { return std::pow(a, b); }>);
  }
  NumericBinary<kPow>(c);
}

void Div(KernelContext& c) {
  IsFloating(c.input(0).dtype()) ? Binary<&Loops::div>(c) : NumericBinary<kTruncateDiv>(c);
}

void Round(KernelContext& c) {
  IsFloating(c.input(0).dtype()) ? FloatingUnary<kRound>(c) : c.set_output(0, c.input(0));
}

void Add(KernelContext& c) {
  if (c.input(0).dtype() != DType::kString) return Binary<&Loops::add>(c);
  const Tensor& out = c.Allocate(0);
  const Tensor x = BroadcastTo(c.input(0), out.shape()), y = BroadcastTo(c.input(1), out.shape());
  for (int64_t i = 0; i < out.size(); ++i) out.SetString(i, Join({x.string(i), y.string(i)}));
}

// Each block is summed on the stack, so the output may be any of the inputs.
void AddN(KernelContext& c) {
  const int last = c.num_inputs() - 1;
  if (last == 0) return c.set_output(0, c.input(0));
  if (c.input_type(0) == DType::kVariant) {
    Tensor sum = c.input(0);
    for (int i = 1; i <= last; ++i) sum = TensorList::Add(sum, c.input(i));
    return c.set_output(0, std::move(sum));
  }
  const Tensor& out = c.AllocateInPlace(0);
  const BinaryLoop add = LoopsFor(out.dtype()).add;
  const int64_t size = SizeOf(out.dtype());
  ParallelFor(out.size(), kGrain, [&](int64_t begin, int64_t end) {
    alignas(64) char partial[4096];
    for (int64_t n; begin < end; begin += n) {
      n = std::min<int64_t>(end - begin, sizeof(partial) / size);
      const int64_t at = begin * size;
      for (int i = 1; i <= last; ++i) {
        add(i == 1 ? c.input(0).data() + at : partial, true, c.input(i).data() + at, true,
            i == last ? out.data() + at : partial, n);
      }
    }
  });
}

// As in TensorFlow, a NaN is no bound.
void ClipByValue(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  Combine(LoopsFor(out.dtype()).min, c.input(0), ReplaceNaN(c.input(2), INFINITY), out);
  Combine(LoopsFor(out.dtype()).max, out, ReplaceNaN(c.input(1), -INFINITY), out);
}

void Cast(KernelContext& c) {
  const DType dtype = c.output_spec(0).dtype;
  const bool drops_imaginary = IsComplex(c.input_type(0)) && !IsComplex(dtype);
  c.set_output(0, Convert(drops_imaginary ? RealPart(c.input(0)) : c.input(0), dtype));
}

void Sign(KernelContext& c) {
  IsComplex(c.input_type(0)) ? ComplexSign(c) : NumericUnary<kSign>(c);
}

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
TF_REGISTER_KERNEL(Sign, kCpu, Sign);
TF_REGISTER_KERNEL(Floor, kCpu, FloatingUnary<kFloor>);
TF_REGISTER_KERNEL(Inv, kCpu, Unary<&Loops::reciprocal>);
TF_REGISTER_KERNEL(Round, kCpu, Round);
TF_REGISTER_KERNEL(Rint, kCpu, FloatingUnary<kRound>);
TF_REGISTER_KERNEL(Ceil, kCpu, FloatingUnary<kCeil>);
TF_REGISTER_KERNEL(IsNan, kCpu, FloatingUnary<kIsNan>);
TF_REGISTER_KERNEL(IsInf, kCpu, FloatingUnary<kIsInf>);
TF_REGISTER_KERNEL(IsFinite, kCpu, FloatingUnary<kIsFinite>);
TF_REGISTER_KERNEL(Cast, kCpu, Cast, {.all_types = true});

TF_REGISTER_KERNEL(Add, kCpu, Add);
TF_REGISTER_KERNEL(AddV2, kCpu, Binary<&Loops::add>);
TF_REGISTER_KERNEL(Sub, kCpu, Binary<&Loops::sub>);
TF_REGISTER_KERNEL(Mul, kCpu, Binary<&Loops::mul>);
TF_REGISTER_KERNEL(RealDiv, kCpu, Binary<&Loops::div>);
TF_REGISTER_KERNEL(Maximum, kCpu, Binary<&Loops::max>);
TF_REGISTER_KERNEL(Minimum, kCpu, Binary<&Loops::min>);
TF_REGISTER_KERNEL(ReluGrad, kCpu, Binary<&Loops::relu_grad>);
TF_REGISTER_KERNEL(FloorDiv, kCpu, NumericBinary<kFloorDiv>);
TF_REGISTER_KERNEL(FloorMod, kCpu, NumericBinary<kFloorMod>);
TF_REGISTER_KERNEL(Pow, kCpu, Pow);
TF_REGISTER_KERNEL(Div, kCpu, Div);
TF_REGISTER_KERNEL(AddN, kCpu, AddN);
TF_REGISTER_KERNEL(ClipByValue, kCpu, ClipByValue);
TF_REGISTER_KERNEL(Mod, kCpu, NumericBinary<kTruncateMod>);
TF_REGISTER_KERNEL(TruncateMod, kCpu, NumericBinary<kTruncateMod>);
TF_REGISTER_KERNEL(TruncateDiv, kCpu, NumericBinary<kTruncateDiv>);
TF_REGISTER_KERNEL(SquaredDifference, kCpu, Binary<&Loops::squared_difference>);
TF_REGISTER_KERNEL(TanhGrad, kCpu, Binary<&Loops::tanh_grad>);
TF_REGISTER_KERNEL(SigmoidGrad, kCpu, Binary<&Loops::sigmoid_grad>);
TF_REGISTER_KERNEL(SqrtGrad, kCpu, FloatingBinary<kSqrtGrad>);
TF_REGISTER_KERNEL(RsqrtGrad, kCpu, FloatingBinary<kRsqrtGrad>);
TF_REGISTER_KERNEL(ReciprocalGrad, kCpu, FloatingBinary<kReciprocalGrad>);
TF_REGISTER_KERNEL(DivNoNan, kCpu, FloatingBinary<kDivNoNan>);
TF_REGISTER_KERNEL(MulNoNan, kCpu, FloatingBinary<kMulNoNan>);
TF_REGISTER_KERNEL(Xdivy, kCpu, FloatingBinary<kXdivy>);

TF_REGISTER_KERNEL(Equal, kCpu, Equality<true>);
TF_REGISTER_KERNEL(NotEqual, kCpu, Equality<false>);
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
