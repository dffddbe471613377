// Activations, as a few vector loops each over pieces that stay in the first cache, and gradients.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/epilogue.h"
#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

constexpr int64_t kPiece = 1024;
constexpr double kSeluScale = 1.0507009873554804934193349852946;
constexpr double kSeluAlpha = 1.6732632423543772848170429916717;

// A piece of the input `x`, of the output `y`, which may be `x`, and of scratch space `t`.
struct Stage {
  void Do(BinaryLoop loop, const void* a, const void* b, void* out) const {
    loop(a, true, b, true, out, n);
  }
  void Do(BinaryLoop loop, const void* a, double number, void* out) const {
    VisitNumeric(dtype, [&]<typename T>(T) {
      const T b = static_cast<T>(number);
      loop(a, true, &b, false, out, n);
    });
  }

  DType dtype;
  const Loops& loops;
  int64_t n;
  const void* x;
  void *y, *t;
  float alpha;
};

using Formula = void (*)(const Stage&);

void Relu6(const Stage& s) {
  s.loops.relu(s.x, s.y, s.n);
  s.Do(s.loops.min, s.y, 6.0, s.y);
}

// Takes `t` where x is negative, and x elsewhere.
void ReplaceNegatives(const Stage& s) {
  constexpr auto pick = [](auto x, auto t) { return x < 0 ? t : x; };
  const bool is_float = s.dtype == DType::kFloat32;
  s.Do(is_float ? ScalarBinary<float, pick> : ScalarBinary<double, pick>, s.x, s.t, s.y);
}

void LeakyRelu(const Stage& s) {
  s.Do(s.loops.mul, s.x, s.alpha, s.t);
  ReplaceNegatives(s);
}

// factor * (exp(x) - 1) where x is negative.
void Saturate(const Stage& s, double factor) {
  s.loops.exp(s.x, s.t, s.n);
  s.Do(s.loops.sub, s.t, 1.0, s.t);
  if (factor != 1) s.Do(s.loops.mul, s.t, factor, s.t);
  ReplaceNegatives(s);
}

void Elu(const Stage& s) { Saturate(s, 1); }

void Selu(const Stage& s) {
  Saturate(s, kSeluAlpha);
  s.Do(s.loops.mul, s.y, kSeluScale, s.y);
}

// max(x, 0) + log(1 + exp(-|x|)) never overflows.
void Softplus(const Stage& s) {
  for (const void* from = s.x;
       const UnaryLoop loop : {s.loops.abs, s.loops.neg, s.loops.exp, s.loops.log1p}) {
    loop(from, s.t, s.n);
    from = s.t;
  }
  s.loops.relu(s.x, s.y, s.n);
  s.Do(s.loops.add, s.y, s.t, s.y);
}

void Softsign(const Stage& s) {
  s.loops.abs(s.x, s.t, s.n);
  s.Do(s.loops.add, s.t, 1.0, s.t);
  s.Do(s.loops.div, s.x, s.t, s.y);
}

void GeluExact(const Stage& s) {
  s.Do(s.loops.mul, s.x, -std::numbers::sqrt2 / 2, s.t);
  s.loops.erfc(s.t, s.t, s.n);
  s.Do(s.loops.mul, s.t, 0.5, s.t);
  s.Do(s.loops.mul, s.x, s.t, s.y);
}

// (1 + tanh(u)) / 2 is sigmoid(2 * u).
void GeluApproximate(const Stage& s) {
  constexpr double kFactor = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  s.loops.square(s.x, s.t, s.n);
  s.Do(s.loops.mul, s.t, 0.044715 * kFactor, s.t);
  s.Do(s.loops.add, s.t, kFactor, s.t);
  s.Do(s.loops.mul, s.t, s.x, s.t);
  s.loops.sigmoid(s.t, s.t, s.n);
  s.Do(s.loops.mul, s.x, s.t, s.y);
}

void Evaluate(Formula formula, float alpha, DType dtype, const void* x, void* out, int64_t n) {
  alignas(64) char scratch[kPiece * sizeof(double)];
  const Loops& loops = LoopsFor(dtype);
  const int64_t size = SizeOf(dtype);
  for (int64_t i = 0; i < n; i += kPiece) {
    formula({dtype, loops, std::min(kPiece, n - i), static_cast<const char*>(x) + i * size,
             static_cast<char*>(out) + i * size, scratch, alpha});
  }
}

void Forward(KernelContext& c, Formula formula, float alpha = 0) {
  const Tensor &x = c.input(0), &out = c.AllocateInPlace(0);
  const int64_t size = SizeOf(x.dtype());
  ParallelFor(x.size(), kGrain / 2, [&](int64_t begin, int64_t end) {
    Evaluate(formula, alpha, x.dtype(), x.data() + begin * size, out.data() + begin * size,
             end - begin);
  });
}

template <typename T, typename F>
void Backward(KernelContext& c, F f) {
  const T *g = c.input(0).data<T>(), *x = c.input(1).data<T>();
  T* out = c.AllocateInPlace(0).data<T>();
  ParallelFor(c.input(0).size(), kGrain, [=](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) out[i] = f(g[i], x[i]);
  });
}

// In a formula, `g` is the gradient, and `x` the feature or, for Elu and Selu, the output.
#define GRADIENT_KERNEL(name, visit, ...)                                                     \
  TF_REGISTER_KERNEL(name, kCpu, [](KernelContext& c) {                                       \
    visit(c.input(0).dtype(),                                                                 \
          [&]<typename T>(T) { Backward<T>(c, [](T g, T x) -> T { return __VA_ARGS__; }); }); \
  })

GRADIENT_KERNEL(Relu6Grad, VisitNumeric, g*((x > 0) & (x < 6)));
GRADIENT_KERNEL(EluGrad, VisitFloating, (x < 0 ? x + 1 : 1) * g);
GRADIENT_KERNEL(SeluGrad, VisitFloating,
                (x >= 0 ? T(kSeluScale) : x + T(kSeluScale * kSeluAlpha)) * g);
GRADIENT_KERNEL(SoftplusGrad, VisitFloating, g / (1 + std::exp(-x)));
GRADIENT_KERNEL(SoftsignGrad, VisitFloating, g / ((1 + std::abs(x)) * (1 + std::abs(x))));

void LeakyReluGrad(KernelContext& c) {
  VisitFloating(c.input(0).dtype(), [&]<typename T>(T) {
    const T alpha = c.attr("alpha").AsFloat();
    Backward<T>(c, [alpha](T g, T x) { return (x > 0 ? 1 : alpha) * g; });
  });
}

TF_REGISTER_KERNEL(Relu6, kCpu, [](KernelContext& c) { Forward(c, Relu6); });
TF_REGISTER_KERNEL(Elu, kCpu, [](KernelContext& c) { Forward(c, Elu); });
TF_REGISTER_KERNEL(Selu, kCpu, [](KernelContext& c) { Forward(c, Selu); });
TF_REGISTER_KERNEL(Softplus, kCpu, [](KernelContext& c) { Forward(c, Softplus); });
TF_REGISTER_KERNEL(Softsign, kCpu, [](KernelContext& c) { Forward(c, Softsign); });
TF_REGISTER_KERNEL(LeakyRelu, kCpu,
                   [](KernelContext& c) { Forward(c, LeakyRelu, c.attr("alpha").AsFloat()); });
TF_REGISTER_KERNEL(LeakyReluGrad, kCpu, LeakyReluGrad);

}  // namespace

void Activate(Activation activation, float alpha, DType dtype, void* x, int64_t n) {
  switch (activation) {
    case Activation::kNone:
      return;
    case Activation::kRelu:
      return LoopsFor(dtype).relu(x, x, n);
    case Activation::kTanh:
      return LoopsFor(dtype).tanh(x, x, n);
    case Activation::kSigmoid:
      return LoopsFor(dtype).sigmoid(x, x, n);
    case Activation::kRelu6:
      return Evaluate(Relu6, alpha, dtype, x, x, n);
    case Activation::kElu:
      return Evaluate(Elu, alpha, dtype, x, x, n);
    case Activation::kLeakyRelu:
      return Evaluate(LeakyRelu, alpha, dtype, x, x, n);
    case Activation::kGeluApproximate:
      return Evaluate(GeluApproximate, alpha, dtype, x, x, n);
    case Activation::kGeluExact:
      return Evaluate(GeluExact, alpha, dtype, x, x, n);
  }
}

}  // namespace tf
