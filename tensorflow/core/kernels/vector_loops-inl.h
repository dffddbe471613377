// The floating-point loops. Highway includes this file once for each instruction set, so it has no
// guard. Each type is instantiated in a file of its own, so that two cores can share the work.

#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tf {
namespace HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
struct Vectorized {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using M = hn::Mask<D>;
  static constexpr D d{};
  static constexpr int64_t kLanes = hn::MaxLanes(d);
  static constexpr T kInfinity = std::numeric_limits<T>::infinity();

  static HWY_INLINE V Splat(T x) { return hn::Set(d, x); }

  // Loads and stores of up to `n` lanes. The last, partial vector takes the same arithmetic as the
  // others, so a result does not depend on an element's position.
  static HWY_INLINE V Load(const T* p, int64_t n, T padding = 1) {
    return HWY_LIKELY(n >= kLanes) ? hn::LoadU(d, p) : hn::LoadNOr(Splat(padding), d, p, n);
  }
  static HWY_INLINE void Store(V v, T* p, int64_t n) {
    HWY_LIKELY(n >= kLanes) ? hn::StoreU(v, d, p) : hn::StoreN(v, d, p, n);
  }

  static HWY_INLINE void Store(M mask, bool* p, int64_t n) {
    const hn::RebindToUnsigned<D> wide;
    const hn::Rebind<uint8_t, D> narrow;
    const auto ones = hn::IfThenElseZero(hn::RebindMask(wide, mask), hn::Set(wide, 1));
    uint8_t bytes[kLanes];
    hn::StoreU(hn::TruncateTo(narrow, ones), narrow, bytes);
    HWY_LIKELY(n >= kLanes) ? std::memcpy(p, bytes, kLanes) : std::memcpy(p, bytes, n);
  }

  static HWY_INLINE V Neg(V x) { return hn::Neg(x); }
  static HWY_INLINE V Abs(V x) { return hn::Abs(x); }
  static HWY_INLINE V Square(V x) { return x * x; }
  // Testing "below zero" lets NaN through, so a diverged model stays visible.
  static HWY_INLINE V Relu(V x) { return hn::IfThenZeroElse(x < Splat(0), x); }
  static HWY_INLINE V Sqrt(V x) { return hn::Sqrt(x); }
  static HWY_INLINE V Rsqrt(V x) { return Splat(1) / hn::Sqrt(x); }
  static HWY_INLINE V Reciprocal(V x) { return Splat(1) / x; }

  // Highway's functions hold on a stated range only. These extend them to every input.
  static HWY_INLINE V KeepNaN(V x, V y) { return hn::IfThenElse(hn::IsNaN(x), x, y); }
  static HWY_INLINE V Exp(V x) {
    const V overflowing = Splat(sizeof(T) == 4 ? 89 : 710);
    return KeepNaN(x, hn::Exp(d, hn::Min(x, overflowing)));
  }
  static HWY_INLINE V Log(V x) {
    V y = hn::IfThenElse(x < Splat(kInfinity), hn::Log(d, x), x);
    y = hn::IfThenElse(x == Splat(0), Splat(-kInfinity), y);
    if constexpr (sizeof(T) == 4) {
      // As in TensorFlow, a negative subnormal float32 is not taken for 0 here. As integers, the
      // negative numbers lie between -0.0 and 0.
      const hn::RebindToSigned<decltype(d)> integers;
      const auto bits = hn::BitCast(integers, x);
      const auto is_negative =
          hn::And(bits<hn::Zero(integers), bits> hn::BitCast(integers, Splat(-0.0f)));
      return hn::IfThenElse(hn::RebindMask(d, is_negative), hn::NaN(d), y);
    }
    return hn::IfThenElse(x < Splat(0), hn::NaN(d), y);
  }
  static HWY_INLINE V Tanh(V x) { return KeepNaN(x, hn::Tanh(d, x)); }
  static HWY_INLINE V Sigmoid(V x) {
    const V small = Exp(hn::Neg(hn::Abs(x)));
    return hn::IfThenElse(x < Splat(0), small, Splat(1)) / (Splat(1) + small);
  }
  static HWY_INLINE V Log1p(V x) {
    // The quotient makes up for what the sum has rounded off.
    const V sum = x + Splat(1);
    const M is_own_result = hn::Or(sum == Splat(1), x == Splat(kInfinity));
    return hn::IfThenElse(is_own_result, x, Log(sum) * (x / (sum - Splat(1))));
  }

  // The coefficients start with that of the highest power.
  template <typename... Rest>
  static HWY_INLINE V Polynomial(V x, T first, Rest... rest) {
    V sum = Splat(first);
    ((sum = hn::MulAdd(sum, x, Splat(rest))), ...);
    return sum;
  }
  // These two are for float32. Their least-error fits are good to 3e-8, relatively.
  static HWY_INLINE V Erf(V x) {
    const V z = x * x;
    const V above = Polynomial(z, 2.05008319e-06f, 0.000284883917f, 0.00376565872f, 0.0527488519f,
                               0.190407406f, 1.12837915f);
    const V below = Polynomial(z, 3.80917354e-05f, 0.00116254613f, 0.0149692997f, 0.114109504f,
                               0.502076911f, 1.0f);
    const V size = hn::IfThenElse(z < Splat(3.92f * 3.92f), hn::Abs(x) * above / below, Splat(1));
    return KeepNaN(x, hn::CopySign(hn::Min(size, Splat(1)), x));
  }
  static HWY_INLINE V Erfc(V x) {
    const V a = hn::Min(hn::Abs(x), Splat(10.5f)), square = a * a, t = Splat(2) / (Splat(2) + a);
    const V scaled = t * Polynomial(t - Splat(0.5f), 0.0132299683f, -0.0684507399f, 0.046182751f,
                                    0.0975556697f, -0.102935853f, -0.172037113f, 0.14574245f,
                                    0.558943409f, 0.687160942f, 0.510791356f);
    // The exponential magnifies what the square has rounded off. That of `high` is exact.
    const V high = (a + Splat(0x1p15f)) - Splat(0x1p15f);
    const V lost = hn::MulAdd(a - high, a + high, high * high - square);
    const V tail = hn::Exp(d, hn::Neg(square)) * hn::NegMulAdd(lost, scaled, scaled);
    return KeepNaN(x, hn::IfThenElse(x < Splat(0), Splat(2) - tail, tail));
  }

  static HWY_INLINE V Add(V x, V y) { return x + y; }
  static HWY_INLINE V Sub(V x, V y) { return x - y; }
  static HWY_INLINE V Mul(V x, V y) { return x * y; }
  static HWY_INLINE V Div(V x, V y) { return x / y; }
  static HWY_INLINE V Max(V x, V y) { return KeepNaN(y, hn::IfThenElse(x < y, y, x)); }
  static HWY_INLINE V Min(V x, V y) { return KeepNaN(y, hn::IfThenElse(y < x, y, x)); }
  // A product, so that a gradient that is not finite stays visible.
  static HWY_INLINE V ReluGrad(V g, V x) { return g * hn::IfThenElseZero(x > Splat(0), Splat(1)); }
  static HWY_INLINE V SquaredDifference(V x, V y) { return Square(x - y); }
  static HWY_INLINE V TanhGrad(V y, V g) { return g * (Splat(1) - y * y); }
  static HWY_INLINE V SigmoidGrad(V y, V g) { return g * y * (Splat(1) - y); }
  static HWY_INLINE M Equal(V x, V y) { return x == y; }
  static HWY_INLINE M NotEqual(V x, V y) { return hn::Not(x == y); }
  static HWY_INLINE M Less(V x, V y) { return x < y; }
  static HWY_INLINE M LessEqual(V x, V y) { return x <= y; }

  template <V (*f)(V)>
  static void Unary(const void* x, void* out, int64_t n) {
    for (int64_t i = 0; i < n; i += kLanes) {
      Store(f(Load(static_cast<const T*>(x) + i, n - i)), static_cast<T*>(out) + i, n - i);
    }
  }

  template <auto f, typename Out = T>
  static void Binary(const void* x, bool x_steps, const void* y, bool y_steps, void* out,
                     int64_t n) {
    if (n == 0) return;
    const T* a = static_cast<const T*>(x);
    const T* b = static_cast<const T*>(y);
    Out* to = static_cast<Out*>(out);
    const V a0 = Splat(*a), b0 = Splat(*b);
    int64_t i = 0;
    for (; i + kLanes <= n; i += kLanes) {
      const V left = x_steps ? hn::LoadU(d, a + i) : a0, right = y_steps ? hn::LoadU(d, b + i) : b0;
      Store(f(left, right), to + i, kLanes);
    }
    if (i == n) return;
    Store(f(x_steps ? Load(a + i, n - i) : a0, y_steps ? Load(b + i, n - i) : b0), to + i, n - i);
  }

  // Lane i is combined with lane i ^ 1, then i ^ 2, and so on, which leaves the total in each.
  template <V (*f)(V, V)>
  static HWY_INLINE T AcrossLanes(V v) {
    const hn::RebindToSigned<D> di;
    for (int bit = 1; bit < kLanes; bit *= 2) {
      const auto partner = hn::Xor(hn::Iota(di, 0), hn::Set(di, bit));
      v = f(v, hn::TableLookupLanes(v, hn::IndicesFromVec(d, partner)));
    }
    return hn::GetLane(v);
  }

  template <V (*f)(V, V), T identity>
  static HWY_NOINLINE void Fold(const void* x, void* out, int64_t n) {
    const T* in = static_cast<const T*>(x);
    // Two chains hide the latency of `f`.
    V even = Splat(identity), odd = even;
    int64_t i = 0;
    for (; i + 2 * kLanes <= n; i += 2 * kLanes) {
      even = f(even, hn::LoadU(d, in + i));
      odd = f(odd, hn::LoadU(d, in + i + kLanes));
    }
    for (; i < n; i += kLanes) even = f(even, Load(in + i, n - i, identity));
    *static_cast<T*>(out) = AcrossLanes<f>(f(even, odd));
  }

  static void SoftmaxRow(const T* x, T* probabilities, T* logarithms, int64_t n) {
    T largest;
    Fold<Max, -kInfinity>(x, &largest, n);
    V sums = Splat(0);
    for (int64_t i = 0; i < n; i += kLanes) {
      // The padding adds exp(0) lanes, not the slow underflowing kind; the mask drops them.
      const V e = Exp(Load(x + i, n - i, largest) - Splat(largest));
      sums += hn::IfThenElseZero(hn::FirstN(d, n - i < kLanes ? n - i : kLanes), e);
      if (probabilities != nullptr) Store(e, probabilities + i, n - i);
    }
    const T sum = AcrossLanes<Add>(sums);
    if (probabilities != nullptr) Binary<Div>(probabilities, true, &sum, false, probabilities, n);
    if (logarithms == nullptr) return;
    const V log_sum = Splat(std::log(sum));
    for (int64_t i = 0; i < n; i += kLanes) {
      Store(Load(x + i, n - i) - Splat(largest) - log_sum, logarithms + i, n - i);
    }
  }

  static void Softmax(const void* logits, void* probabilities, void* logarithms, int64_t rows,
                      int64_t n) {
    for (int64_t at = 0; at < rows * n; at += n) {
      SoftmaxRow(static_cast<const T*>(logits) + at,
                 probabilities != nullptr ? static_cast<T*>(probabilities) + at : nullptr,
                 logarithms != nullptr ? static_cast<T*>(logarithms) + at : nullptr, n);
    }
  }

  template <V (*for_float32)(V), double (*for_float64)(double)>
  static constexpr UnaryLoop ByType() {
    if constexpr (sizeof(T) == 4) {
      return Unary<for_float32>;
    } else {
      return ScalarUnary<T, for_float64>;
    }
  }

  static constexpr Loops kLoops = {
      .neg = Unary<Neg>,
      .abs = Unary<Abs>,
      .square = Unary<Square>,
      .relu = Unary<Relu>,
      .sqrt = Unary<Sqrt>,
      .rsqrt = Unary<Rsqrt>,
      .reciprocal = Unary<Reciprocal>,
      .exp = Unary<Exp>,
      .log = Unary<Log>,
      .tanh = Unary<Tanh>,
      .sigmoid = Unary<Sigmoid>,
      .log1p = Unary<Log1p>,
      .erf = ByType<Erf, ::erf>(),
      .erfc = ByType<Erfc, ::erfc>(),
      .add = Binary<Add>,
      .sub = Binary<Sub>,
      .mul = Binary<Mul>,
      .div = Binary<Div>,
      .max = Binary<Max>,
      .min = Binary<Min>,
      .relu_grad = Binary<ReluGrad>,
      .squared_difference = Binary<SquaredDifference>,
      .tanh_grad = Binary<TanhGrad>,
      .sigmoid_grad = Binary<SigmoidGrad>,
      .equal = Binary<Equal, bool>,
      .not_equal = Binary<NotEqual, bool>,
      .less = Binary<Less, bool>,
      .less_equal = Binary<LessEqual, bool>,
      .fold_add = Fold<Add, T{0}>,
      .fold_mul = Fold<Mul, T{1}>,
      .fold_max = Fold<Max, -kInfinity>,
      .fold_min = Fold<Min, kInfinity>,
      .softmax = Softmax,
  };
};

}  // namespace
}  // namespace HWY_NAMESPACE
}  // namespace tf
HWY_AFTER_NAMESPACE();
