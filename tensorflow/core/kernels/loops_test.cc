// Checks the vector loops against the C library, for every instruction set that this CPU has.

#include "tensorflow/core/kernels/loops.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "third_party/highway/targets.h"

#include "hwy/targets.h"

namespace tf {
namespace {

using Exact = long double;

template <typename T>
void ExpectClose(T actual, Exact exact) {
  using Limits = std::numeric_limits<T>;
  const T expected = static_cast<T>(exact);
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return;
  ASSERT_TRUE(std::isfinite(expected)) << actual << " is not " << expected;
  EXPECT_NEAR(actual, expected, 8 * Limits::epsilon() * std::abs(expected) + Limits::min());
}

template <typename T>
void CheckUnary(const Loops& loops) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> x = {0,
                      Limits::denorm_min(),
                      Limits::max(),
                      Limits::infinity(),
                      Limits::quiet_NaN(),
                      88.7,
                      88.8,
                      709.7,
                      709.8};
  for (T v = 1e-9; v < 2e3; v *= 1.37) x.push_back(v);
  for (T v = 0.01; v < 11; v += 0.0137) x.push_back(v);
  for (const T v : std::vector<T>(x)) x.push_back(-v);
  const struct {
    const char* name;
    UnaryLoop loop;
    Exact (*exact)(Exact);
  } cases[] = {
      {"exp", loops.exp, expl},
      {"log", loops.log, logl},
      {"tanh", loops.tanh, tanhl},
      {"log1p", loops.log1p, log1pl},
      {"erf", loops.erf, erfl},
      {"erfc", loops.erfc, erfcl},
      {"sigmoid", loops.sigmoid, [](Exact v) { return 1 / (1 + expl(-v)); }},
      {"rsqrt", loops.rsqrt, [](Exact v) { return 1 / sqrtl(v); }},
      {"relu", loops.relu, [](Exact v) { return v < 0 ? 0 : v; }},
  };
  for (const auto& [name, loop, exact] : cases) {
    std::vector<T> y(x.size());
    loop(x.data(), y.data(), x.size());
    for (size_t i = 0; i < x.size(); ++i) {
      SCOPED_TRACE(testing::Message() << name << "(" << x[i] << ")");
      ExpectClose(y[i], exact(x[i]));
    }
  }
}

// The vectors have no spare room, so the sanitizer sees a tail that goes too far.
template <typename T>
void CheckLength(const Loops& loops, int n) {
  SCOPED_TRACE(n);
  std::vector<T> x(n), y(n), logarithms(n);
  for (int i = 0; i < n; ++i) x[i] = -1 - i;
  const T three = 3;
  loops.sub(&three, false, x.data(), true, y.data(), n);
  for (int i = 0; i < n; ++i) EXPECT_EQ(y[i], 4 + i);
  std::vector<char> flags(n);
  const T five = 5;
  loops.less_equal(y.data(), true, &five, false, flags.data(), n);
  for (int i = 0; i < n; ++i) EXPECT_EQ(flags[i], i < 2);

  T result;
  loops.fold_add(x.data(), &result, n);
  EXPECT_EQ(result, -n * (n + 1) / 2);
  loops.fold_max(x.data(), &result, n);
  EXPECT_EQ(result, -1);
  y[n / 2] = std::numeric_limits<T>::quiet_NaN();
  loops.fold_min(y.data(), &result, n);
  EXPECT_TRUE(std::isnan(result));

  // The reference takes each logit relative to the largest, so that nothing in it cancels. For one
  // logit, x - logl(expl(x)) would be the processor's rounding error, where the answer is 0.
  Exact others = 0;
  for (int i = 1; i < n; ++i) others += expl(-i);
  loops.softmax(x.data(), y.data(), logarithms.data(), 1, n);
  for (int i = 0; i < n; ++i) {
    ExpectClose(y[i], expl(-i) / (1 + others));
    ExpectClose(logarithms[i], -i - log1pl(others));
  }
}

template <typename T>
void Check(DType dtype) {
  CheckUnary<T>(LoopsFor(dtype));
  for (int n = 1; n <= 50; ++n) CheckLength<T>(LoopsFor(dtype), n);
}

TEST(VectorLoops, AreRightOnEveryTarget) {
  const Loops* previous = nullptr;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    RecordProperty(hwy::TargetName(target), "tested");
    hwy::SetSupportedTargetsForTest(target);
    Check<float>(DType::kFloat32);
    Check<double>(DType::kFloat64);
    EXPECT_NE(&LoopsFor(DType::kFloat32), previous);
    previous = &LoopsFor(DType::kFloat32);
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_NE(previous, nullptr);
}

}  // namespace
}  // namespace tf
