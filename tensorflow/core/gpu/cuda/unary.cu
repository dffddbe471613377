// Functions of one element. A kernel serves many ops: all threads take the same branch, which costs
// little beside the memory's traffic, and it keeps the build short and the wheel small.

#include "tensorflow/core/gpu/cuda/map.cuh"

namespace tf::gpu {
namespace {

template <typename T>
struct Cheap {
  Unary op;
  T alpha;

  __device__ T operator()(T x) const {
    const Wrapping<T> bits = x;
    if constexpr (std::is_floating_point_v<T>) {
      switch (op) {
        case Unary::kAbs:
          return fabs(x);
        case Unary::kCeil:
          return ceil(x);
        case Unary::kFloor:
          return floor(x);
        case Unary::kLeakyRelu:
          return x > 0 ? x : x * alpha;
        case Unary::kReciprocal:
          return 1 / x;
        case Unary::kRint:
          return rint(x);
        case Unary::kRsqrt:
          return 1 / sqrt(x);
        case Unary::kSoftsign:
          return x / (fabs(x) + 1);
        case Unary::kSqrt:
          return sqrt(x);
        default:
          break;
      }
    }
    switch (op) {
      case Unary::kAbs:
        return x < 0 ? -bits : bits;
      case Unary::kNeg:
        return -bits;
      case Unary::kRelu:
        return x < 0 ? 0 : x;
      case Unary::kRelu6:
        return x < 0 ? 0 : x > 6 ? 6 : x;
      case Unary::kSign:
        return x != x ? x : (x > 0) - (x < 0);
      default:
        return bits * bits;
    }
  }
};

// The costly functions that networks apply to large tensors.
template <typename T>
struct Activation {
  Unary op;

  __device__ T operator()(T x) const {
    constexpr T kSeluScale = 1.0507009873554805, kSeluAlpha = 1.6732632423543772;
    switch (op) {
      case Unary::kElu:
        return x < 0 ? expm1(x) : x;
      case Unary::kErf:
        return erf(x);
      case Unary::kExp:
        return exp(x);
      case Unary::kLog:
        return log(x);
      case Unary::kSelu:
        return kSeluScale * (x < 0 ? kSeluAlpha * expm1(x) : x);
      case Unary::kSigmoid: {
        const T small = exp(-fabs(x));
        return (x < 0 ? small : 1) / (1 + small);
      }
      case Unary::kSoftplus:
        return (x < 0 ? 0 : x) + log1p(exp(-fabs(x)));
      default:
        return tanh(x);
    }
  }
};

template <typename T>
struct Rare {
  Unary op;

  __device__ T operator()(T x) const {
    switch (op) {
      case Unary::kAcos:
        return acos(x);
      case Unary::kAcosh:
        return acosh(x);
      case Unary::kAsin:
        return asin(x);
      case Unary::kAsinh:
        return asinh(x);
      case Unary::kAtan:
        return atan(x);
      case Unary::kAtanh:
        return atanh(x);
      case Unary::kCos:
        return cos(x);
      case Unary::kCosh:
        return cosh(x);
      case Unary::kErfc:
        return erfc(x);
      case Unary::kExpm1:
        return expm1(x);
      case Unary::kLgamma:
        return lgamma(x);
      case Unary::kLog1p:
        return log1p(x);
      case Unary::kSin:
        return sin(x);
      case Unary::kSinh:
        return sinh(x);
      default:
        return tan(x);
    }
  }
};

template <typename T>
struct Tester {
  Test op;

  __device__ uint8_t operator()(T x) const {
    switch (op) {
      case Test::kIsFinite:
        return x - x == 0;
      case Test::kIsInf:
        return x == x && x - x != 0;
      case Test::kIsNan:
        return x != x;
      default:
        return x == 0;
    }
  }
};

template <typename To>
struct Converter {
  template <typename From>
  __device__ To operator()(From x) const {
    if constexpr (std::is_same_v<To, uint8_t>) {
      return x != 0;
    } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
      // Out of range, the CPU's kernel gives the lowest integer, where a GPU would saturate.
      constexpr To kLowest = static_cast<To>(Wrapping<To>{1} << (8 * sizeof(To) - 1));
      return x >= From(kLowest) && x < -From(kLowest) ? static_cast<To>(x) : kLowest;
    } else {
      return static_cast<To>(x);
    }
  }
};

}  // namespace

void MapUnary(Unary op, Type type, const Layout& layout, void* out, const void* x, float alpha) {
  WithHalfOrNumeric(type, [&](auto zero) {
    using Stored = decltype(zero);
    using T = Wide<Stored>;
    Stored* to = static_cast<Stored*>(out);
    const Stored* from = static_cast<const Stored*>(x);
    if constexpr (std::is_floating_point_v<T>) {
      if (op >= Unary::kFirstRare) return Map<false>(Rare<T>{op}, layout, to, from);
      if (op >= Unary::kFirstCostly)
        return Map<sizeof(T) == 4>(Activation<T>{op}, layout, to, from);
    }
    Map<sizeof(T) == 4>(Cheap<T>{op, static_cast<T>(alpha)}, layout, to, from);
  });
}

void MapTest(Test op, Type type, const Layout& layout, void* out, const void* x) {
  const auto run = [&](auto zero) {
    using T = decltype(zero);
    Map(Tester<T>{op}, layout, static_cast<uint8_t*>(out), static_cast<const T*>(x));
  };
  type == Type::kBool ? run(uint8_t{}) : WithFloating(type, run);
}

void Cast(Type to, Type from, const Layout& layout, void* out, const void* x) {
  if (to == Type::kFloat16)
    return Map(Converter<float>(), layout, static_cast<__half*>(out), static_cast<const float*>(x));
  if (from == Type::kFloat16)
    return Map(Converter<float>(), layout, static_cast<float*>(out), static_cast<const __half*>(x));
  WithAny(to, [&](auto to_zero) {
    using To = decltype(to_zero);
    WithAny(from, [&](auto from_zero) {
      using From = decltype(from_zero);
      if constexpr (!std::is_same_v<To, From>) {
        constexpr bool kPacks = std::is_same_v<To, float> || std::is_same_v<From, float>;
        Map<kPacks>(Converter<To>(), layout, static_cast<To*>(out), static_cast<const From*>(x));
      }
    });
  });
}

}  // namespace tf::gpu
