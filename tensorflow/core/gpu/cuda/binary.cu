// Functions of two elements. As in unary.cu, a kernel serves many ops.

#include "tensorflow/core/gpu/cuda/map.cuh"

namespace tf::gpu {
namespace {

template <typename T>
struct Arithmetic {
  Binary op;

  __device__ T operator()(T x, T y) const {
    const Wrapping<T> a = x, b = y;
    switch (op) {
      case Binary::kAdd:
        return a + b;
      case Binary::kAtLeast:  // Unlike kMax and kMin, these two pass over a NaN in y.
        return x < y ? y : x;
      case Binary::kAtMost:
        return y < x ? y : x;
      case Binary::kMax:
        return Larger(x, y);
      case Binary::kMin:
        return Smaller(x, y);
      case Binary::kMul:
        return a * b;
      case Binary::kSub:
        return a - b;
      default:
        return (a - b) * (a - b);
    }
  }
};

// The gradients take their operands in the order of their ops.
template <typename T>
struct Floating {
  Binary op;
  T alpha;

  __device__ T operator()(T x, T y) const {
    constexpr T kSeluScale = 1.0507009873554805, kSeluScaleAlpha = 1.7580993408473768;
    switch (op) {
      case Binary::kEluGrad:
        return y < 0 ? x * (y + 1) : x;
      case Binary::kLeakyReluGrad:
        return y > 0 ? x : x * alpha;
      case Binary::kMulNoNan:
        return y == 0 ? 0 : x * y;
      case Binary::kReciprocalGrad:
        return y == 0 ? 0 : -y * (x * x);
      case Binary::kRelu6Grad:
        return x * (y > 0 && y < 6);
      case Binary::kReluGrad:
        return x * (y > 0);
      case Binary::kRsqrtGrad:
        return y == 0 ? 0 : T(-0.5) * y * x * (x * x);
      case Binary::kSeluGrad:
        return x * (y >= 0 ? kSeluScale : y + kSeluScaleAlpha);
      case Binary::kSigmoidGrad:
        return y * x * (1 - x);
      case Binary::kTanhGrad:
        return y * (1 - x * x);
      default:
        return Quotient(x, y);
    }
  }

  __device__ T Quotient(T x, T y) const {
    if ((op == Binary::kDivNoNan || op == Binary::kSqrtGrad) && y == 0) return 0;
    if (op == Binary::kXdivy && x == 0) return x;
    if (op == Binary::kSoftsignGrad) y = (fabs(y) + 1) * (fabs(y) + 1);
    const T quotient = op == Binary::kSqrtGrad ? T(0.5) * y / x : x / y;
    return op == Binary::kFloorDiv ? floor(quotient) : quotient;
  }
};

template <typename T>
struct Costly {
  Binary op;

  __device__ T operator()(T x, T y) const {
    switch (op) {
      case Binary::kAtan2:
        return atan2(x, y);
      case Binary::kPow:
        return y == 2 ? x * x : y == 1 ? x : pow(x, y);
      case Binary::kSoftplusGrad:
        return x / (1 + exp(-y));
      case Binary::kXlog1py:
        return x == 0 ? x : x * log1p(y);
      case Binary::kXlogy:
        return x == 0 ? x : x * log(y);
      default: {
        const T rest = fmod(x, y);
        return op == Binary::kFloorMod && rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
      }
    }
  }
};

template <typename T>
struct Comparer {
  Comparison op;

  __device__ uint8_t operator()(T x, T y) const {
    switch (op) {
      case Comparison::kEqual:
        return x == y;
      case Comparison::kNotEqual:
        return x != y;
      case Comparison::kLess:
        return x < y;
      case Comparison::kLessEqual:
        return x <= y;
      case Comparison::kGreater:
        return x > y;
      default:
        return x >= y;
    }
  }
};

}  // namespace

void MapBinary(Binary op, Type type, const Layout& layout, void* out, const void* x, const void* y,
               float alpha) {
  const auto run = [&](auto zero) {
    using Stored = decltype(zero);
    using T = Wide<Stored>;
    Stored* to = static_cast<Stored*>(out);
    const Stored *a = static_cast<const Stored*>(x), *b = static_cast<const Stored*>(y);
    if constexpr (std::is_floating_point_v<T>) {
      if (op >= Binary::kFirstCostly) return Map<false>(Costly<T>{op}, layout, to, a, b);
      if (op >= Binary::kFirstFloating) {
        return Map<sizeof(T) == 4>(Floating<T>{op, alpha}, layout, to, a, b);
      }
    }
    Map<sizeof(T) <= 4>(Arithmetic<T>{op}, layout, to, a, b);
  };
  type == Type::kBool ? run(uint8_t{}) : WithHalfOrNumeric(type, run);
}

void Compare(Comparison op, Type type, const Layout& layout, void* out, const void* x,
             const void* y) {
  WithAny(type, [&](auto zero) {
    using T = decltype(zero);
    Map<sizeof(T) <= 4>(Comparer<T>{op}, layout, static_cast<uint8_t*>(out),
                        static_cast<const T*>(x), static_cast<const T*>(y));
  });
}

}  // namespace tf::gpu
