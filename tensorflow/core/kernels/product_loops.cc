// Highway includes this file once for each instruction set. Each function has a dispatch table of
// its own, so that a selective build can drop it. Loops over registers must be unrolled in full.

#include "tensorflow/core/kernels/product_loops.h"

#include <algorithm>
#include <cstring>

#include "third_party/highway/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/product_loops.cc"
#include "hwy/foreach_target.h"

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tf {
namespace HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> d;
using V = hn::Vec<decltype(d)>;
constexpr int kLanes = hn::MaxLanes(d);
// The sums of a tile take three quarters of the 16 or 32 vector registers.
constexpr int kTileVectors = HWY_ARCH_ARM_A64 || kLanes >= 16 ? 4 : 2;
constexpr int kPanelWidth = kTileVectors * kLanes;

int64_t Width() { return kPanelWidth; }

HWY_INLINE V Clamp(V x, V low, V high) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2
  return hn::Min(high, hn::Max(low, x));  // These return their second operand if it is NaN.
#else
  return hn::IfThenElse(x < low, low, hn::IfThenElse(x > high, high, x));
#endif
}

// Stores the first `rows` rows of sums, from element `at` of the output, which is in column `col`.
template <int kRows, int kVectors>
HWY_INLINE void StoreSums(V (&sums)[kRows][kVectors], const Finish finish, bool accumulate,
                          float* out, int64_t at, int64_t stride, int64_t col, int64_t rows) {
  const V low = hn::Set(d, finish.low), high = hn::Set(d, finish.high);
#pragma GCC unroll 12
  for (int r = 0; r < kRows; ++r, at += stride) {
    if (r >= rows) break;
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      V x = sums[r][v];
      if (accumulate) x += hn::LoadU(d, out + at + v * kLanes);
      if (finish.bias != nullptr) x += hn::LoadU(d, finish.bias + col + v * kLanes);
      if (finish.addend != nullptr) x += hn::LoadU(d, finish.addend + at + v * kLanes);
      hn::StoreU(Clamp(x, low, high), d, out + at + v * kLanes);
    }
  }
}

// The same for one row that does not fill its vectors.
HWY_NOINLINE void StorePart(const float* sums, const Finish& finish, bool accumulate, float* out,
                            int64_t at, int64_t col, int64_t count) {
  const V low = hn::Set(d, finish.low), high = hn::Set(d, finish.high);
  for (int64_t i = 0; i < count; i += kLanes) {
    const size_t n = count - i;
    V x = hn::LoadU(d, sums + i);
    if (accumulate) x += hn::LoadN(d, out + at + i, n);
    if (finish.bias != nullptr) x += hn::LoadN(d, finish.bias + col + i, n);
    if (finish.addend != nullptr) x += hn::LoadN(d, finish.addend + at + i, n);
    hn::StoreN(Clamp(x, low, high), d, out + at + i, n);
  }
}

template <int kRows, int kVectors>
HWY_INLINE void AddProducts(V (&sums)[kRows][kVectors], const float* const (&rows)[kRows],
                            int64_t i, const float* panel) {
  V weights[kVectors];
#pragma GCC unroll 4
  for (int v = 0; v < kVectors; ++v) weights[v] = hn::LoadU(d, panel + v * kLanes);
#pragma GCC unroll 12
  for (int r = 0; r < kRows; ++r) {
    const V x = hn::Set(d, rows[r][i]);
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(x, weights[v], sums[r][v]);
  }
}

// Meanwhile, half a panel's worth of memory from `ahead` is prefetched. Returns where that ended.
template <int kRows, int kVectors>
HWY_NOINLINE const float* MultiplyTile(const ProductBlock& b, int64_t row, int64_t col,
                                       const float* panel, const float* ahead) {
  const int64_t at = row * b.out_stride + col, count = std::min<int64_t>(kRows, b.rows - row);
  const float* addend = b.finish.addend != nullptr ? b.finish.addend : b.out;
  V sums[kRows][kVectors];
  const float* rows[kRows];
#pragma GCC unroll 12
  for (int r = 0; r < kRows; ++r) {
    rows[r] = b.origins[row + r];
    __builtin_prefetch(b.out + at + r * b.out_stride, 1);
    __builtin_prefetch(addend + at + r * b.out_stride);
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::Zero(d);
  }
  for (const Run& run : b.runs) {
    int64_t i = run.offset;
    const int64_t end = i + run.length;
    for (; i + 2 <= end; i += 2, panel += 2 * kPanelWidth, ahead += kPanelWidth) {
#pragma GCC unroll 4
      for (int line = 0; line < kPanelWidth; line += 16) __builtin_prefetch(ahead + line, 0, 2);
      AddProducts(sums, rows, i, panel);
      AddProducts(sums, rows, i + 1, panel + kPanelWidth);
    }
    if (i == end) continue;
    AddProducts(sums, rows, i, panel);
    panel += kPanelWidth;
  }
  if (b.cols - col >= kVectors * kLanes) {
    StoreSums(sums, b.finish, b.accumulate, b.out, at, b.out_stride, col, count);
    return ahead;
  }
  float spilled[kRows][kVectors * kLanes];
#pragma GCC unroll 12
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[r][v], d, spilled[r] + v * kLanes);
  }
  for (int r = 0; r < count; ++r) {
    StorePart(spilled[r], b.finish, b.accumulate, b.out, at + r * b.out_stride, col, b.cols - col);
  }
  return ahead;
}

#if HWY_MAX_BYTES >= 64
// For columns that fill at most half a vector. Each column gets two lanes, of which one sums the
// even terms and one the odd, so that a multiplication takes two neighbouring inputs at once.
template <int kRows>
HWY_NOINLINE void MultiplyHalfTile(const ProductBlock& b, int64_t row, int64_t col,
                                   const float* panel) {
  const hn::Repartition<uint64_t, decltype(d)> pairs;
  const V zero = hn::Zero(d);
  V sums[kRows];
  const float* rows[kRows];
#pragma GCC unroll 12
  for (int r = 0; r < kRows; ++r) {
    rows[r] = b.origins[row + r];
    sums[r] = zero;
  }
  for (const Run& run : b.runs) {
    int64_t i = run.offset;
    const int64_t end = i + run.length;
    for (; i + 2 <= end; i += 2, panel += 2 * kPanelWidth) {
      const V weights =
          hn::InterleaveWholeLower(d, hn::LoadU(d, panel), hn::LoadU(d, panel + kPanelWidth));
#pragma GCC unroll 12
      for (int r = 0; r < kRows; ++r) {
        uint64_t both;
        std::memcpy(&both, rows[r] + i, sizeof both);
        sums[r] = hn::MulAdd(hn::BitCast(d, hn::Set(pairs, both)), weights, sums[r]);
      }
    }
    if (i == end) continue;
    // Both factors are zero in the odd lanes, as an infinity times zero would be NaN.
    const V weights = hn::InterleaveWholeLower(d, hn::LoadU(d, panel), zero);
#pragma GCC unroll 12
    for (int r = 0; r < kRows; ++r) {
      sums[r] = hn::MulAdd(hn::OddEven(zero, hn::Set(d, rows[r][i])), weights, sums[r]);
    }
    panel += kPanelWidth;
  }
  float spilled[kRows][kLanes];
#pragma GCC unroll 12
  for (int r = 0; r < kRows; ++r) {
    hn::StoreU(hn::ConcatEven(d, zero, sums[r]) + hn::ConcatOdd(d, zero, sums[r]), d, spilled[r]);
  }
  for (int r = 0; r < std::min<int64_t>(kRows, b.rows - row); ++r) {
    const int64_t at = (row + r) * b.out_stride + col;
    StorePart(spilled[r], b.finish, b.accumulate, b.out, at, col, b.cols - col);
  }
}

// All rows take this way, so that a row's result does not depend on its place in the block.
void MultiplyHalf(const ProductBlock& b, int64_t col, const float* panel) {
  int64_t row = 0;
  for (; b.rows - row > kTileRows; row += 2 * kTileRows) {
    MultiplyHalfTile<2 * kTileRows>(b, row, col, panel);
  }
  if (row < b.rows) MultiplyHalfTile<kTileRows>(b, row, col, panel);
}
#endif

void Multiply(const ProductBlock& b) {
  const float* panel = b.panels;
  for (int64_t col = 0; col < b.cols; col += kPanelWidth, panel += b.panel_stride) {
#if HWY_MAX_BYTES >= 64
    // One column is typically a filter of a signal, whose sums cancel down to rounding errors.
    // Those match TensorFlow's only if the terms are added in order.
    if (b.cols - col > 1 && b.cols - col <= kLanes / 2) return MultiplyHalf(b, col, panel);
#endif
    const float* ahead = col + kPanelWidth < b.cols ? panel + b.panel_stride : b.next_panel;
    const bool thin = b.cols - col <= kLanes, narrow = b.cols - col <= kPanelWidth / 2;
    for (int64_t row = 0; row < b.rows; row += kTileRows) {
      // The first two tiles fetch the next panel.
      if (row >= 2 * kTileRows) ahead = panel;
      // A tile of one vector has too few sums to keep the CPU busy, so such tiles go in pairs.
      if (thin && b.rows - row > kTileRows) {
        ahead = MultiplyTile<2 * kTileRows, 1>(b, row, col, panel, ahead);
        row += kTileRows;
        continue;
      }
      const auto tile = narrow              ? MultiplyTile<kTileRows, kTileVectors / 2>
                        : b.rows - row <= 2 ? MultiplyTile<2, kTileVectors>
                        : b.rows - row <= 4 ? MultiplyTile<4, kTileVectors>
                                            : MultiplyTile<kTileRows, kTileVectors>;
      ahead = tile(b, row, col, panel, ahead);
    }
  }
}

// Computes as many whole groups of vectors as there are from `channel` on, and returns their end.
template <int kPixels, int kVectors>
HWY_NOINLINE int64_t ConvolvePixels(const DepthwiseSpan& span, int64_t pixel, int64_t channel) {
  const DepthwiseSpan s = span;  // Stores cannot change a copy.
  for (; channel + kVectors * kLanes <= s.channels; channel += kVectors * kLanes) {
    V sums[kPixels][kVectors];
#pragma GCC unroll 8
    for (int i = 0; i < kPixels * kVectors; ++i) sums[i / kVectors][i % kVectors] = hn::Zero(d);
    for (const Tap& tap : s.taps) {
      const float* input = s.input + tap.input + pixel * s.input_step + channel;
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        const V weight = hn::LoadU(d, s.weights + tap.weights + channel + v * kLanes);
#pragma GCC unroll 4
        for (int p = 0; p < kPixels; ++p) {
          const V x = hn::LoadU(d, input + p * s.input_step + v * kLanes);
          sums[p][v] = hn::MulAdd(x, weight, sums[p][v]);
        }
      }
    }
    StoreSums(sums, s.finish, false, s.out, pixel * s.channels + channel, s.channels, channel,
              kPixels);
  }
  return channel;
}

// The channels from `channel` on, one vector at a time.
HWY_NOINLINE void ConvolveRest(const DepthwiseSpan& s, int64_t pixel, int64_t channel) {
  for (; channel < s.channels; channel += kLanes) {
    const size_t n = std::min<int64_t>(kLanes, s.channels - channel);
    V sum = hn::Zero(d);
    for (const Tap& tap : s.taps) {
      sum = hn::MulAdd(hn::LoadN(d, s.input + tap.input + pixel * s.input_step + channel, n),
                       hn::LoadN(d, s.weights + tap.weights + channel, n), sum);
    }
    float spilled[kLanes];
    hn::StoreU(sum, d, spilled);
    StorePart(spilled, s.finish, false, s.out, pixel * s.channels + channel, channel, n);
  }
}

void Convolve(const DepthwiseSpan& s) {
  for (int64_t pixel = 0; pixel < s.pixels;) {
    const bool four = pixel + 4 <= s.pixels;
    const int64_t done =
        four ? ConvolvePixels<4, 2>(s, pixel, 0) : ConvolvePixels<1, 4>(s, pixel, 0);
    for (const int64_t end = pixel + (four ? 4 : 1); pixel < end; ++pixel) {
      if (done < s.channels) ConvolveRest(s, pixel, done);
    }
  }
}

void Correlate(const float* input, int64_t input_step, const float* grad, int64_t pixels,
               int64_t channels, float* sums) {
  constexpr int kVectors = 4;
  int64_t at = 0;
  for (; at + kVectors * kLanes <= channels; at += kVectors * kLanes) {
    V totals[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) totals[v] = hn::LoadU(d, sums + at + v * kLanes);
    for (int64_t p = 0; p < pixels; ++p) {
      const float *x = input + p * input_step + at, *y = grad + p * channels + at;
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v)
        totals[v] =
            hn::MulAdd(hn::LoadU(d, x + v * kLanes), hn::LoadU(d, y + v * kLanes), totals[v]);
    }
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) hn::StoreU(totals[v], d, sums + at + v * kLanes);
  }
  for (; at < channels; at += kLanes) {
    const size_t n = std::min<int64_t>(kLanes, channels - at);
    V total = hn::LoadN(d, sums + at, n);
    for (int64_t p = 0; p < pixels; ++p) {
      total = hn::MulAdd(hn::LoadN(d, input + p * input_step + at, n),
                         hn::LoadN(d, grad + p * channels + at, n), total);
    }
    hn::StoreN(total, d, sums + at, n);
  }
}

}  // namespace
}  // namespace HWY_NAMESPACE
}  // namespace tf
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tf {

HWY_EXPORT(Width);
HWY_EXPORT(Multiply);
HWY_EXPORT(Convolve);
HWY_EXPORT(Correlate);

int64_t PanelWidth() { return HWY_DYNAMIC_DISPATCH(Width)(); }
void MultiplyBlock(const ProductBlock& block) { HWY_DYNAMIC_DISPATCH(Multiply)(block); }
void ConvolveSpan(const DepthwiseSpan& span) { HWY_DYNAMIC_DISPATCH(Convolve)(span); }
void CorrelateSpan(const float* input, int64_t input_step, const float* grad, int64_t pixels,
                   int64_t channels, float* sums) {
  HWY_DYNAMIC_DISPATCH(Correlate)(input, input_step, grad, pixels, channels, sums);
}

}  // namespace tf
#endif
