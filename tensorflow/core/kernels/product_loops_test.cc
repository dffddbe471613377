// Checks the product loops on every instruction set that this CPU has. The numbers are small and
// whole, so sums are exact in any order. Buffers have no slack, for the sanitizer's sake.

#include "tensorflow/core/kernels/product_loops.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "third_party/highway/targets.h"

#include "hwy/targets.h"

namespace tf {
namespace {

std::vector<float> Numbers(int64_t count, int seed) {
  std::vector<float> numbers(count);
  for (int64_t i = 0; i < count; ++i) numbers[i] = (i * seed + i / 5) % 7 - 3;
  return numbers;
}

bool Same(float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); }

void CheckBlock(int64_t rows, int64_t cols) {
  const Run runs[] = {{0, 3}, {5, 2}};
  const int64_t terms[] = {0, 1, 2, 5, 6}, depth = 5, width = PanelWidth();
  std::vector x = Numbers(rows * 7, 3);
  if (rows == 3) x[2] = INFINITY;  // The odd term of a run, which a lane of zeros would make NaN.
  const std::vector bias = Numbers(cols, 2);
  const std::vector panels = Numbers((cols + width - 1) / width * depth * width, 5);
  std::vector addend = Numbers(rows * cols, 4), out = Numbers(rows * cols, 6), expected = out;
  addend[0] = NAN;
  std::vector origins(rows + kTileRows, x.data());
  for (int64_t r = 0; r < rows; ++r) {
    origins[r] += r * 7;
    for (int64_t c = 0; c < cols; ++c) {
      float& sum = expected[r * cols + c];
      for (int64_t i = 0; i < depth; ++i) {
        sum += origins[r][terms[i]] * panels[(c / width * depth + i) * width + c % width];
      }
      sum = std::clamp(sum + bias[c] + addend[r * cols + c], -9.0f, 12.0f);
    }
  }
  MultiplyBlock({origins.data(),
                 rows,
                 cols,
                 runs,
                 panels.data(),
                 depth * width,
                 panels.data(),
                 out.data(),
                 cols,
                 true,
                 {bias.data(), addend.data(), -9, 12}});
  EXPECT_TRUE(std::ranges::equal(out, expected, Same)) << rows << " by " << cols;
}

void CheckSpan(int64_t pixels, int64_t channels) {
  const Tap taps[] = {{0, channels}, {channels, 0}};
  const std::vector x = Numbers(2 * pixels * channels, 3), weights = Numbers(2 * channels, 5);
  const std::vector bias = Numbers(channels, 2);
  std::vector<float> out(pixels * channels), expected;
  for (int64_t p = 0; p < pixels; ++p) {
    for (int64_t c = 0; c < channels; ++c) {
      float sum = bias[c];
      for (const Tap& tap : taps)
        sum += x[2 * p * channels + tap.input + c] * weights[tap.weights + c];
      expected.push_back(std::max(sum, 0.0f));
    }
  }
  ConvolveSpan({taps,
                x.data(),
                weights.data(),
                pixels,
                channels,
                2 * channels,
                out.data(),
                {.bias = bias.data(), .low = 0}});
  EXPECT_TRUE(out == expected) << pixels << " by " << channels;
}

TEST(ProductLoops, AreRightOnEveryTarget) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (int64_t rows = 1; rows <= 2 * kTileRows + 1; ++rows) {
      for (int64_t cols = 1; cols <= 2 * PanelWidth() + 1; ++cols) {
        CheckBlock(rows, cols);
        CheckSpan(rows, cols);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace tf
