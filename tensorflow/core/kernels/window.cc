#include "tensorflow/core/kernels/window.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {

Tensor ReadWindow(const Tensor& x, const Window& window, const Shape& shape) {
  constexpr int64_t kWorthSharing = 1 << 12;  // A view keeps all of `x` alive.
  const Shape box(window.sizes);
  if (box.num_elements() >= kWorthSharing && window.is_dense()) return x.View(window.offset, shape);
  const Tensor out(x.dtype(), box);
  CopyStrided(x, window.strides, out, window.offset);
  return out.Reshaped(shape);
}

void WriteWindow(const Tensor& values, const Window& window, const Tensor& out) {
  VisitSize(out.dtype(), [&]<typename T>(T) {
    Walk(Shape(window.sizes), {window.strides}, [&](const Stretch& s) {
      const T* from = values.data<T>() + s.out;
      T* to = out.data<T>() + window.offset + s.start[0];
      const int64_t n = s.length, step = s.step[0];
      if (step == 1) {
        std::memcpy(to, from, n * sizeof(T));
      } else {
        for (int64_t i = 0; i < n; ++i) to[i * step] = from[i];
      }
    });
  });
}

void JoinParts(const std::vector<Tensor>& parts, int axis, const Tensor& out) {
  if (out.size() == 0) return;
  const int64_t rows = out.shape().Product(0, axis);
  const size_t row_bytes = out.byte_size() / rows;
  std::vector<std::pair<const char*, size_t>> pieces;  // Where each starts, and its bytes a row.
  for (const Tensor& part : parts) pieces.emplace_back(part.data(), part.byte_size() / rows);
  // The output is written once and in order, and a thread's share may begin within any piece.
  ParallelFor(out.byte_size(), 4 * kGrain, [&](int64_t begin, int64_t end) {
    size_t skip = begin % row_bytes;
    char *to = out.data() + begin, *const last = out.data() + end;
    for (size_t row = begin / row_bytes; to < last; ++row) {
      for (const auto& [start, bytes] : pieces) {
        const size_t skipped = std::min(skip, bytes);
        const size_t count = std::min<size_t>(bytes - skipped, last - to);
        std::memcpy(to, start + row * bytes + skipped, count);
        to += count;
        skip -= skipped;
      }
    }
  });
}

void GatherSlices(const Tensor& x, int axis, const Ints& indices, int64_t batches,
                  const Tensor& out) {
  if (out.size() == 0) return;
  const int64_t inner = x.shape().Product(axis + 1, x.shape().rank()), size = x.shape()[axis];
  const int64_t count = std::ssize(indices) / batches, rows = x.shape().Product(0, axis) / batches;
  VisitSize(x.dtype(), [&]<typename T>(T) {
    ParallelFor(out.size() / inner, kGrain / inner + 1, [&](int64_t begin, int64_t end) {
      T* to = out.data<T>() + begin * inner;
      for (int64_t row = begin / count; row * count < end; ++row) {
        const T* from = x.data<T>() + row * size * inner;
        const int64_t* places = indices.data() + row / rows * count;
        const int64_t first = std::max<int64_t>(begin - row * count, 0);
        const int64_t last = std::min(count, end - row * count);
        if (inner == 1) {
          for (int64_t i = first; i < last; ++i) *to++ = from[places[i]];
          continue;
        }
        for (int64_t i = first; i < last; ++i, to += inner) {
          std::memcpy(to, from + places[i] * inner, inner * sizeof(T));
        }
      }
    });
  });
}

Tensor GatherSlices(const Tensor& x, int axis, const Ints& indices) {
  Ints dims = x.shape().dims();
  dims[axis] = std::ssize(indices);
  Tensor out(x.dtype(), Shape(std::move(dims)));
  GatherSlices(x, axis, indices, 1, out);
  return out;
}

Tensor Zeros(DType dtype, const Shape& shape) {
  Tensor out(dtype, shape);
  if (dtype != DType::kString) std::memset(out.data(), 0, out.byte_size());
  return out;
}

}  // namespace tf
