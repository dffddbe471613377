// Float32 products with weights that are laid out for the vector registers beforehand.

#ifndef TENSORFLOW_CORE_KERNELS_PACKED_PRODUCT_H_
#define TENSORFLOW_CORE_KERNELS_PACKED_PRODUCT_H_

#include <cstdint>
#include <vector>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/epilogue.h"
#include "tensorflow/core/kernels/product_loops.h"

namespace tf {

// A matrix of `depth` rows, cut into panels of PanelWidth() columns. No size is 0.
class PackedWeights {
 public:
  // Element (i, j) is at data[i * row_step + j * col_step].
  PackedWeights(const float* data, int64_t depth, int64_t cols, int64_t row_step, int64_t col_step);

  int64_t cols() const { return cols_; }
  const Tensor& panels() const { return panels_; }  // [panels, depth, width]

 private:
  int64_t cols_;
  Tensor panels_;
};

// The left side of a product, where it lies: the rows of a matrix, or the windows of images. Their
// origins form a grid, and each row consists of the runs from its origin.
struct Rows {
  struct Level {
    int64_t count = 1, step = 0;
  };

  const float* data;
  Level images, lines, pixels;  // From the outermost in.
  std::vector<Run> runs;
};

// Fills the columns of `out` from `first_col` on, in parallel. The order of each sum is fixed.
void MultiplyPacked(const Rows& rows, const PackedWeights& weights, const Epilogue& epilogue,
                    const Tensor& out, int64_t first_col = 0);

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_PACKED_PRODUCT_H_
