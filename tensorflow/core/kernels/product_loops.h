// The float32 inner loops of dense and convolutional layers, for the widest vectors of this CPU.

#ifndef TENSORFLOW_CORE_KERNELS_PRODUCT_LOOPS_H_
#define TENSORFLOW_CORE_KERNELS_PRODUCT_LOOPS_H_

#include <cstdint>
#include <limits>
#include <span>

namespace tf {

// What happens to a sum on its way to the output. The pointers may be null.
struct Finish {
  const float* bias = nullptr;    // One for each column.
  const float* addend = nullptr;  // Laid out like the output.
  // The result is clamped to these, but stays NaN.
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
};

// Consecutive elements, from `offset` past some origin.
struct Run {
  int64_t offset, length;
};

// A tile of this many rows, by the width of a panel, is summed in registers.
inline constexpr int kTileRows = 6;
int64_t PanelWidth();

// Rows times panels. A row is read where it lies: it consists of the runs from its origin. A panel
// has PanelWidth() columns, and one row for each element of the runs.
struct ProductBlock {
  const float* const* origins;  // Valid ones must follow, up to a multiple of kTileRows.
  int64_t rows, cols;
  std::span<const Run> runs;
  const float* panels;
  int64_t panel_stride;
  const float* next_panel;  // The one after this block's, to prefetch.
  float* out;
  int64_t out_stride;
  bool accumulate;  // The sums start from the output.
  Finish finish;
};

void MultiplyBlock(const ProductBlock& block);

// Where a tap of a depthwise filter finds its pixel and its weights.
struct Tap {
  int64_t input, weights;
};

// Neighbouring output pixels that have the same taps.
struct DepthwiseSpan {
  std::span<const Tap> taps;
  const float *input, *weights;
  int64_t pixels, channels;
  int64_t input_step;  // From one output pixel to the next.
  float* out;
  Finish finish;
};

void ConvolveSpan(const DepthwiseSpan& span);

// Adds to the sum of each channel its products in some pairs of pixels, which is what one tap of a
// depthwise filter's gradient gets from them. The pixels of `grad` follow each other.
void CorrelateSpan(const float* input, int64_t input_step, const float* grad, int64_t pixels,
                   int64_t channels, float* sums);

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_PRODUCT_LOOPS_H_
