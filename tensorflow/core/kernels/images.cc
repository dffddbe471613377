#include "tensorflow/core/kernels/images.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {

Tensor ChannelsLast(const ImageWindow& window, const Tensor& images) {
  if (!window.channels_first || !images.valid()) return images;
  const Shape& s = images.shape();
  const Tensor out(images.dtype(), {s[0], s[2], s[3], s[1]});
  if (out.size() > 0) CopyStrided(images, {s.Product(1, 4), s[3], 1, s[2] * s[3]}, out);
  return out;
}

void FillImages(KernelContext& c, const ImageWindow& window,
                FunctionRef<void(const Tensor&)> fill) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  if (!window.channels_first) return fill(out);
  const Shape& s = out.shape();
  const Tensor last(out.dtype(), {s[0], s[2], s[3], s[1]});
  fill(last);
  CopyStrided(last, {s.Product(1, 4), 1, s[3] * s[1], s[1]}, out);
}

void SetToZero(const Tensor& x) { std::memset(x.data(), 0, x.byte_size()); }

void ForEachTap(const ImageWindow& window, int64_t begin, int64_t end, bool join,
                FunctionRef<void(int64_t, int64_t, int64_t, int64_t)> visit) {
  const WindowAxis &rows = window.rows, &cols = window.cols;
  for (int64_t pixel = begin; pixel < end;) {
    const int64_t line = pixel / cols.output, image = line / rows.output, y = line % rows.output;
    const int64_t top = rows.FirstTap(y), bottom = rows.EndTap(y);
    for (int64_t x = pixel % cols.output; x < cols.output && pixel < end; ++x, ++pixel) {
      const int64_t left = cols.FirstTap(x), right = cols.EndTap(x);
      const int64_t count = join && cols.dilation == 1 ? right - left : 1;
      for (int64_t i = top; i < bottom; ++i) {
        const int64_t start = (image * rows.input + rows.Position(y, i)) * cols.input;
        for (int64_t j = left; j < right; j += count) {
          visit(pixel, i * cols.size + j, start + cols.Position(x, j), count);
        }
      }
    }
  }
}

void SumOverPixels(int64_t pixels, int64_t grain, const Tensor& out,
                   FunctionRef<void(int64_t, int64_t, const Tensor&)> add) {
  const int64_t most = pixels / std::max<int64_t>(grain, 1);
  const int64_t parts = most < 2 ? 1 : std::min<int64_t>(most, ThreadBudget());
  std::vector<Tensor> totals{out};
  while (std::ssize(totals) < parts) totals.emplace_back(out.dtype(), out.shape());
  ParallelFor(parts, 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      SetToZero(totals[i]);
      add(pixels * i / parts, pixels * (i + 1) / parts, totals[i]);
    }
  });
  for (int64_t i = 1; i < parts; ++i) ApplyBinary(LoopsFor(out.dtype()).add, out, totals[i], out);
}

}  // namespace tf
