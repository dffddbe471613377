// Trigonometric, hyperbolic, error and gamma functions.

#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>

#include "tensorflow/core/kernels/elementwise.h"

namespace tf {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kPi = std::numbers::pi;

// B2, B4, and so on.
constexpr double kBernoulli[] = {1. / 6,  -1. / 30,     1. / 42, -1. / 30,
                                 5. / 66, -691. / 2730, 7. / 6,  -3617. / 510};

bool IsPole(double x) { return x <= 0 && x == std::floor(x); }

double Digamma(double x) {
  if (IsPole(x)) return x == 0 ? -kInfinity : kNaN;
  if (x < 0) return Digamma(1 - x) - kPi / std::tan(kPi * (x - std::round(x)));
  double sum = 0, power = 1, order = 0;
  for (; x < 10; ++x) sum -= 1 / x;
  for (const double bernoulli : kBernoulli) sum -= bernoulli / (order += 2) * (power /= x * x);
  return sum + std::log(x) - 0.5 / x;
}

// The sum of (q + k)^-s over k, of which the Euler-Maclaurin formula gives the tail.
double Zeta(double s, double q) {
  if (s == 1) return kInfinity;
  if (!(s > 1) || (q <= 0 && s != std::floor(s))) return kNaN;
  if (IsPole(q)) return s / 2 == std::floor(s / 2) ? kInfinity : kNaN;
  if (q < -100) {
    // The terms below -100 are those of two other series, mirrored.
    const double near = q - std::floor(q) - 100;
    return Zeta(s, near) + std::pow(-1, s) * (Zeta(s, 1 - near) - Zeta(s, 1 - q));
  }
  double sum = 0;
  for (int k = 0; k < 10 || q < 15; ++k, ++q) sum += std::pow(q, -s);
  const double first = std::pow(q, -s);
  if (first == 0) return sum;
  sum += first * (q / (s - 1) + 0.5);
  double term = first * s / (2 * q), order = 2;
  for (const double bernoulli : kBernoulli) {
    sum += bernoulli * term;
    term *= (s + order - 1) * (s + order) / ((order + 1) * (order + 2) * q * q);
    order += 2;
  }
  return sum;
}

double Polygamma(double n, double x) {
  if (n < 0 || n != std::floor(n) || (n == 0 && x == 0)) return kNaN;
  return n == 0 ? Digamma(x) : std::pow(-1, n + 1) * std::tgamma(n + 1) * Zeta(n + 1, x);
}

// Halley's method, from a guess that is good to about two digits.
double Erfinv(double y) {
  const double size = std::fabs(y);
  if (!(size < 1)) return size == 1 ? y * kInfinity : kNaN;
  const double logarithm = -std::log1p(-size * size);
  double x = std::sqrt(logarithm * kPi / 4 * (1 + logarithm / (20 + 3 * logarithm)));
  for (int step = 0; step < 6; ++step) {
    const double excess = size < 0.5 ? std::erf(x) - size : (1 - size) - std::erfc(x);
    x -= excess / (2 * std::numbers::inv_sqrtpi * std::exp(-x * x) + x * excess);
  }
  return std::copysign(x, y);
}

constexpr auto kXlogy = [](auto x, auto y) { return x == 0 ? x : x * std::log(y); };
constexpr auto kXlog1py = [](auto x, auto y) { return x == 0 ? x : x * std::log1p(y); };

#define UNARY_KERNEL(name, function)                                         \
  constexpr auto k##name = []<typename T>(T x) -> T { return function(x); }; \
  TF_REGISTER_KERNEL(name, kCpu, FloatingUnary<k##name>)

#define BINARY_KERNEL(name, function)                                                \
  constexpr auto k##name = []<typename T>(T x, T y) -> T { return function(x, y); }; \
  TF_REGISTER_KERNEL(name, kCpu, FloatingBinary<k##name>)

UNARY_KERNEL(Sin, std::sin);
UNARY_KERNEL(Cos, std::cos);
UNARY_KERNEL(Tan, std::tan);
UNARY_KERNEL(Asin, std::asin);
UNARY_KERNEL(Acos, std::acos);
UNARY_KERNEL(Atan, std::atan);
UNARY_KERNEL(Sinh, std::sinh);
UNARY_KERNEL(Cosh, std::cosh);
UNARY_KERNEL(Asinh, std::asinh);
UNARY_KERNEL(Acosh, std::acosh);
UNARY_KERNEL(Atanh, std::atanh);
UNARY_KERNEL(Expm1, std::expm1);
UNARY_KERNEL(Lgamma, std::lgamma);
UNARY_KERNEL(Digamma, Digamma);
// Adding 0 gives TensorFlow's sign of zero, which in float64 is always plus.
constexpr auto kErfinv = []<typename T>(T x) -> T {
  return std::is_same_v<T, double> ? Erfinv(x) + 0.0 : Erfinv(x);
};
TF_REGISTER_KERNEL(Erfinv, kCpu, FloatingUnary<kErfinv>);
BINARY_KERNEL(Atan2, std::atan2);
BINARY_KERNEL(Polygamma, Polygamma);
BINARY_KERNEL(Zeta, Zeta);
TF_REGISTER_KERNEL(Xlogy, kCpu, FloatingBinary<kXlogy>);
TF_REGISTER_KERNEL(Xlog1py, kCpu, FloatingBinary<kXlog1py>);
TF_REGISTER_KERNEL(Log1p, kCpu, Unary<&Loops::log1p>);
TF_REGISTER_KERNEL(Erf, kCpu, Unary<&Loops::erf>);
TF_REGISTER_KERNEL(Erfc, kCpu, Unary<&Loops::erfc>);

}  // namespace
}  // namespace tf
