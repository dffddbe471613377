// Ops on the diagonals of matrices.

#include <algorithm>
#include <cstring>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// Copies the diagonals that input `k_input` names from `matrices` to `packed`, or the other way.
void CopyBand(KernelContext& c, int k_input, const Tensor& matrices, const Tensor& packed,
              bool pack) {
  if (matrices.size() == 0 || packed.size() == 0) return;
  const Ints k = c.input(k_input).ToInts();
  const std::string& align = c.attr("align").AsString();
  const Shape& shape = matrices.shape();
  const int64_t rows = shape[shape.rank() - 2], columns = shape.dims().back();
  const int64_t longest = packed.shape().dims().back(), count = k.back() - k.front() + 1;
  VisitSize(matrices.dtype(), [&]<typename T>(T) {
    for (int64_t i = 0; i < packed.size() / longest; ++i) {
      const int64_t d = k.back() - i % count, top = std::max<int64_t>(-d, 0), left = top + d;
      const int64_t length = std::min(rows - top, columns - left);
      if (length <= 0) continue;
      const bool on_left =
          (d >= 0 && align.starts_with("LEFT")) || (d <= 0 && align.ends_with("LEFT"));
      T* line = packed.data<T>() + i * longest + (on_left ? 0 : longest - length);
      T* corner = matrices.data<T>() + (i / count * rows + top) * columns + left;
      for (int64_t j = 0; j < length; ++j) {
        pack ? line[j] = corner[j * (columns + 1)] : corner[j * (columns + 1)] = line[j];
      }
    }
  });
}

const Tensor& AllocateFilled(KernelContext& c, const Tensor& value) {
  const Tensor& out = c.Allocate(0);
  CopyStrided(value, Ints(out.shape().rank()), out);
  return out;
}

void MatrixDiag(KernelContext& c) {
  CopyBand(c, 1, AllocateFilled(c, c.input(4)), c.input(0), /*pack=*/false);
}

void MatrixDiagPart(KernelContext& c) {
  CopyBand(c, 1, c.input(0), AllocateFilled(c, c.input(2)), /*pack=*/true);
}

void MatrixSetDiag(KernelContext& c) {
  const Tensor out = c.input(0).Clone();
  CopyBand(c, 2, out, c.input(1), /*pack=*/false);
  c.set_output(0, out);
}

void MatrixBandPart(KernelContext& c) {
  const Tensor &x = c.input(0), &out = c.Allocate(0);
  if (out.size() == 0) return;
  const int64_t rows = x.shape()[x.shape().rank() - 2], columns = x.shape().dims().back();
  const int64_t below = c.input(1).ToInt(), above = c.input(2).ToInt(), size = SizeOf(x.dtype());
  ParallelFor(x.size() / columns, kGrain / columns, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t first = below < 0 ? 0 : std::clamp<int64_t>(i % rows - below, 0, columns);
      const int64_t last = above < 0 ? columns : std::min(i % rows + above + 1, columns);
      const int64_t at = (i * columns + first) * size;
      std::memset(out.data() + i * columns * size, 0, columns * size);
      std::memcpy(out.data() + at, x.data() + at, (last - first) * size);
    }
  });
}

TF_REGISTER_KERNEL(MatrixDiagV3, kCpu, MatrixDiag, {.all_types = true});
TF_REGISTER_KERNEL(MatrixDiagPartV3, kCpu, MatrixDiagPart, {.all_types = true});
TF_REGISTER_KERNEL(MatrixSetDiagV3, kCpu, MatrixSetDiag, {.all_types = true});
TF_REGISTER_KERNEL(MatrixBandPart, kCpu, MatrixBandPart, {.all_types = true});

}  // namespace
}  // namespace tf
