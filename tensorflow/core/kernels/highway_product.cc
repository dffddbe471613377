// A general float32 product on the loops of the dense layers, which packs its right side as it
// goes.

#include <vector>

#include "tensorflow/core/kernels/blas.h"
#include "tensorflow/core/kernels/packed_product.h"

namespace tf {
namespace {

// A block of either side stays in the second cache.
constexpr int64_t kDepth = 256, kColumns = 256, kRows = 16 * kTileRows;

// Points at the elements [first, first + depth) of some rows of the left side. The loops read a row
// in one piece, so those of a transposed side are copied.
class RowBlock {
 public:
  RowBlock(const Product& p, const float* a, int64_t top, int64_t rows, int64_t first,
           int64_t depth)
      : copy_(p.transpose_a ? rows * depth : 0) {
    for (int64_t i = 0; p.transpose_a && i < depth; ++i) {
      for (int64_t row = 0; row < rows; ++row)
        copy_[row * depth + i] = a[p.OffsetInA(top + row, first + i)];
    }
    for (int64_t row = 0; row < rows; ++row)
      origins_[row] = p.transpose_a ? &copy_[row * depth] : a + p.OffsetInA(top + row, first);
    std::fill(origins_ + rows, origins_ + kRows, origins_[0]);
  }

  const float* const* origins() const { return origins_; }

 private:
  std::vector<float> copy_;
  const float* origins_[kRows];
};

}  // namespace

void HighwayProduct(const Product& p, const float* a, const float* b, float* out) {
  for (int64_t left = 0; left < p.n; left += kColumns) {
    for (int64_t first = 0; first < p.k; first += kDepth) {
      const int64_t cols = std::min(kColumns, p.n - left), depth = std::min(kDepth, p.k - first);
      const PackedWeights weights(b + p.OffsetInB(first, left), depth, cols, p.OffsetInB(1, 0),
                                  p.OffsetInB(0, 1));
      const float* panels = weights.panels().data<float>();
      const Run run = {0, depth};
      for (int64_t top = 0; top < p.m; top += kRows) {
        const int64_t rows = std::min(kRows, p.m - top);
        MultiplyBlock({.origins = RowBlock(p, a, top, rows, first, depth).origins(),
                       .rows = rows,
                       .cols = cols,
                       .runs = {&run, 1},
                       .panels = panels,
                       .panel_stride = depth * PanelWidth(),
                       .next_panel = panels,
                       .out = out + top * p.out_stride + left,
                       .out_stride = p.out_stride,
                       .accumulate = p.accumulate || first > 0});
      }
    }
  }
}

}  // namespace tf
