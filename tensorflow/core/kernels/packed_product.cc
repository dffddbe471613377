#include "tensorflow/core/kernels/packed_product.h"

#include <algorithm>

#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// A block of rows this deep stays in the second cache while the panels pass by.
constexpr int64_t kBlockDepth = 512;
constexpr int64_t kBlockRows = 20 * kTileRows;
// Weights this few stay there too. Low blocks then write the output almost in order.
constexpr int64_t kFewWeights = 1 << 15;
constexpr int64_t kLowBlockRows = 4 * kTileRows;
// The fewest multiplications that are worth handing to another thread.
constexpr int64_t kWorkPerShard = 1 << 18;

int64_t Parts(int64_t length, int64_t part) { return (length + part - 1) / part; }

// The rows' runs, cut into slices of about equal depth.
struct Slices {
  Slices(const std::vector<Run>& whole, int64_t total)
      : depth(Parts(total, Parts(total, kBlockDepth))) {
    int64_t room = 0;
    for (Run run : whole) {
      while (run.length > 0) {
        if (room == 0) starts.push_back(runs.size()), room = depth;
        const int64_t length = std::min(run.length, room);
        runs.push_back({run.offset, length});
        run = {run.offset + length, run.length - length};
        room -= length;
      }
    }
    starts.push_back(runs.size());
  }

  int64_t count() const { return std::ssize(starts) - 1; }
  std::span<const Run> operator[](int64_t i) const {
    return {runs.data() + starts[i], runs.data() + starts[i + 1]};
  }

  int64_t depth;  // The last may have less.
  std::vector<Run> runs;
  Ints starts;
};

void FindOrigins(const Rows& rows, int64_t first, int64_t count, const float** origins) {
  int64_t pixel = first % rows.pixels.count, line = first / rows.pixels.count % rows.lines.count;
  int64_t image = first / rows.pixels.count / rows.lines.count;
  for (int64_t i = 0; i < count; ++i) {
    origins[i] =
        rows.data + image * rows.images.step + line * rows.lines.step + pixel * rows.pixels.step;
    if (++pixel < rows.pixels.count) continue;
    pixel = 0;
    if (++line == rows.lines.count) line = 0, ++image;
  }
  std::fill(origins + count, origins + Parts(count, kTileRows) * kTileRows, origins[0]);
}

}  // namespace

PackedWeights::PackedWeights(const float* data, int64_t depth, int64_t cols, int64_t row_step,
                             int64_t col_step)
    : cols_(cols), panels_(DType::kFloat32, {Parts(cols, PanelWidth()), depth, PanelWidth()}) {
  // A band of rows at a time, so that both sides are passed through about in order.
  constexpr int64_t kBand = 16;
  const int64_t width = panels_.shape()[2];
  ParallelFor(Parts(depth, kBand), kGrain / (kBand * cols), [&](int64_t begin, int64_t end) {
    for (int64_t top = begin * kBand; top < end * kBand; top += kBand) {
      for (int64_t left = 0; left < cols; left += width) {
        const int64_t count = std::min(width, cols - left);
        float* to = panels_.data<float>() + left * depth + top * width;
        for (int64_t i = top; i < std::min(top + kBand, depth); ++i, to += width) {
          const float* from = data + i * row_step + left * col_step;
          if (col_step == 1) {
            std::copy_n(from, count, to);
          } else {
            for (int64_t j = 0; j < count; ++j) to[j] = from[j * col_step];
          }
          std::fill(to + count, to + width, 0.0f);
        }
      }
    }
  });
}

void MultiplyPacked(const Rows& rows, const PackedWeights& weights, const Epilogue& epilogue,
                    const Tensor& out, int64_t first_col) {
  const Shape& packing = weights.panels().shape();
  const int64_t depth = packing[1], width = packing[2], n = weights.cols();
  const int64_t m = rows.images.count * rows.lines.count * rows.pixels.count;
  const int64_t stride = out.size() / m;
  const int64_t most_rows = depth * n <= kFewWeights ? kLowBlockRows : kBlockRows;
  const Slices slices(rows.runs, depth);

  const auto compute = [&](int64_t top, int64_t bottom, int64_t left, int64_t right) {
    const int64_t blocks = Parts(bottom - top, most_rows);
    const int64_t height = Parts(bottom - top, blocks * kTileRows) * kTileRows;
    const float* panels = weights.panels().data<float>() + left * depth;
    const float* origins[kBlockRows];
    for (; top < bottom; top += height) {
      const int64_t at = top * stride + first_col + left;
      ProductBlock block{.origins = origins,
                         .rows = std::min(height, bottom - top),
                         .cols = right - left,
                         .panel_stride = depth * width,
                         .next_panel = panels,
                         .out = out.data<float>() + at,
                         .out_stride = stride};
      FindOrigins(rows, top, block.rows, origins);
      for (int64_t i = 0; i < slices.count(); ++i) {
        const bool last = i + 1 == slices.count();
        block.runs = slices[i];
        block.panels = block.next_panel;
        block.next_panel = last ? panels : block.panels + slices.depth * width;
        block.accumulate = i > 0;
        if (last) block.finish = epilogue.FinishAt(at, first_col + left);
        MultiplyBlock(block);
      }
      epilogue.Complete(block.out, block.rows, block.cols, stride);
    }
  };

  // Every thread reads all of the side that is not split, so that is the smaller one.
  if (m >= n) {
    ParallelFor(Parts(m, kTileRows), Parts(kWorkPerShard, kTileRows * depth * n),
                [&](int64_t begin, int64_t end) {
                  compute(begin * kTileRows, std::min(end * kTileRows, m), 0, n);
                });
  } else {
    // With fewer rows than a tile, the time goes into reading the weights.
    const int64_t cost = std::max<int64_t>(m, kTileRows) * depth * width;
    ParallelFor(packing[0], Parts(kWorkPerShard, cost), [&](int64_t begin, int64_t end) {
      compute(0, m, begin * width, std::min(end * width, n));
    });
  }
}

}  // namespace tf
