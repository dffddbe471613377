#include "tensorflow/core/kernels/walk.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

struct Axis {
  int64_t size = 1;
  std::array<int64_t, Stretch::kMaxInputs> strides = {};
};

// The axes from the innermost out, without those of size 1, and joined where all strides allow.
std::vector<Axis> Coalesce(const Shape& shape, std::initializer_list<Ints> strides) {
  std::vector<Axis> axes;
  for (int i = shape.rank() - 1; i >= 0; --i) {
    if (shape[i] == 1) continue;
    Axis axis{shape[i]};
    bool joins = !axes.empty();
    for (size_t k = 0; k < strides.size(); ++k) {
      axis.strides[k] = strides.begin()[k][i];
      joins = joins && axis.strides[k] == axes.back().strides[k] * axes.back().size;
    }
    if (joins) {
      axes.back().size *= axis.size;
    } else {
      axes.push_back(axis);
    }
  }
  if (axes.empty()) axes.emplace_back();
  return axes;
}

void WalkRange(const std::vector<Axis>& axes, int64_t begin, int64_t end,
               FunctionRef<void(const Stretch&)> visit) {
  Stretch stretch{.out = begin, .length = 0, .start = {}, .step = axes[0].strides};
  std::array<int64_t, 64> index;  // Each axis left at least doubles the number of elements.
  const auto move = [&](size_t axis, int64_t steps) {
    index[axis] += steps;
    for (int k = 0; k < Stretch::kMaxInputs; ++k) stretch.start[k] += steps * axes[axis].strides[k];
  };
  for (size_t axis = 0; axis < axes.size(); begin /= axes[axis++].size) {
    index[axis] = 0;
    move(axis, begin % axes[axis].size);
  }
  for (; stretch.out < end; stretch.out += stretch.length) {
    stretch.length = std::min(axes[0].size - index[0], end - stretch.out);
    visit(stretch);
    move(0, stretch.length);
    for (size_t axis = 0; axis + 1 < axes.size() && index[axis] == axes[axis].size; ++axis) {
      move(axis, -axes[axis].size);
      move(axis + 1, 1);
    }
  }
}

void WalkAxes(const std::vector<Axis>& axes, int64_t size,
              FunctionRef<void(const Stretch&)> visit) {
  ParallelFor(size, kGrain,
              [&](int64_t begin, int64_t end) { WalkRange(axes, begin, end, visit); });
}

// Copies `height` rows of `width`. It goes through a tile, since reading down whole columns would
// miss the cache at every element.
constexpr int64_t kTile = 16;
template <typename T>
void TransposeTile(const T* in, int64_t in_stride, T* out, int64_t out_stride, int64_t height,
                   int64_t width) {
  T tile[kTile][kTile];
  if (height == kTile && width == kTile) {  // With constant bounds the compiler uses shuffles.
    for (int64_t j = 0; j < kTile; ++j) std::memcpy(tile[j], in + j * in_stride, sizeof tile[j]);
    for (int64_t i = 0; i < kTile; ++i) {
      for (int64_t j = 0; j < kTile; ++j) out[i * out_stride + j] = tile[j][i];
    }
    return;
  }
  for (int64_t i = 0; i < height; ++i) {
    for (int64_t j = 0; j < width; ++j) out[i * out_stride + j] = in[j * in_stride + i];
  }
}

// For a copy in which the input's dense axis, axes[dense], is not the output's.
template <typename T>
void CopyByTiles(const T* in, T* out, std::vector<Axis> axes, size_t dense) {
  int64_t size = 1;
  for (Axis& axis : axes) axis.strides[1] = std::exchange(size, size * axis.size);
  const Axis across = axes[0], down = axes[dense];
  // The walk is over bands of kTile rows. Its third position counts rows.
  axes.erase(axes.begin() + dense);
  axes[0] = {(down.size + kTile - 1) / kTile, {kTile, kTile * down.strides[1], kTile}};
  const int64_t bands = size / across.size / down.size * axes[0].size;
  ParallelFor(bands, kGrain / kTile / across.size + 1, [&](int64_t begin, int64_t end) {
    WalkRange(axes, begin, end, [&](const Stretch& s) {
      for (int64_t band = 0; band < s.length; ++band) {
        const T* from = in + s.start[0] + band * s.step[0];
        T* to = out + s.start[1] + band * s.step[1];
        const int64_t height = std::min(kTile, down.size - s.start[2] - band * kTile);
        for (int64_t left = 0; left < across.size; left += kTile) {
          TransposeTile(from + left * across.strides[0], across.strides[0], to + left,
                        down.strides[1], height, std::min(kTile, across.size - left));
        }
      }
    });
  });
}

// For a copy whose innermost axis is as short as the channels of a pixel. A stretch is then along
// the next axis.
constexpr int64_t kMostChannels = 4;
template <typename T>
void CopyByPixels(const T* in, T* out, int64_t size, std::vector<Axis> axes) {
  const Axis pixel = axes[0];
  axes.erase(axes.begin());
  WalkAxes(axes, size / pixel.size, [&](const Stretch& s) {
    const int64_t n = pixel.size, inner = pixel.strides[0], step = s.step[0];
    const T* from = in + s.start[0];
    for (T *to = out + s.out * n, *const end = to + s.length * n; to < end; to += n, from += step) {
      to[0] = from[0];
      to[1] = from[inner];
      if (n > 2) to[2] = from[2 * inner];
      if (n > 3) to[3] = from[3 * inner];
    }
  });
}

// Whether `part` is a few elements that repeat all through `out`, as the means of channels do.
bool IsShortPattern(const Tensor& part, const Tensor& out) {
  return part.size() <= kMostChannels && out.size() >= 1024 && part.shape().rank() > 0 &&
         part.shape().dims().back() == part.size();
}

}  // namespace

void Walk(const Shape& shape, std::initializer_list<Ints> strides,
          FunctionRef<void(const Stretch&)> visit) {
  if (shape.num_elements() == 0) return;
  WalkAxes(Coalesce(shape, strides), shape.num_elements(), visit);
}

void ApplyUnary(UnaryLoop loop, const Tensor& x, const Tensor& out) {
  const size_t in_size = SizeOf(x.dtype()), out_size = SizeOf(out.dtype());
  ParallelFor(out.size(), kGrain, [&](int64_t begin, int64_t end) {
    loop(x.data() + begin * in_size, out.data() + begin * out_size, end - begin);
  });
}

void ApplyBinary(BinaryLoop loop, const Tensor& x, const Tensor& y, const Tensor& out) {
  const size_t in_size = SizeOf(x.dtype()), out_size = SizeOf(out.dtype());
  const bool x_full = x.size() == out.size(), y_full = y.size() == out.size();
  if ((x_full || x.size() == 1) && (y_full || y.size() == 1)) {
    return ParallelFor(out.size(), kGrain, [&](int64_t begin, int64_t end) {
      loop(x.data() + x_full * begin * in_size, x_full, y.data() + y_full * begin * in_size, y_full,
           out.data() + begin * out_size, end - begin);
    });
  }
  if (x_full && IsShortPattern(y, out)) {
    constexpr int64_t kChunk = 768;  // A multiple of every length of a pattern.
    const Tensor repeated = BroadcastTo(y.Reshaped({y.size()}), {kChunk / y.size(), y.size()});
    const int64_t chunks = (out.size() + kChunk - 1) / kChunk;
    return ParallelFor(chunks, kGrain / kChunk, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin * kChunk; i < end * kChunk; i += kChunk) {
        loop(x.data() + i * in_size, true, repeated.data(), true, out.data() + i * out_size,
             std::min(kChunk, out.size() - i));
      }
    });
  }
  const Shape& shape = out.shape();
  Walk(shape, {BroadcastStrides(x.shape(), shape), BroadcastStrides(y.shape(), shape)},
       [&](const Stretch& s) {
         loop(x.data() + s.start[0] * in_size, s.step[0] != 0, y.data() + s.start[1] * in_size,
              s.step[1] != 0, out.data() + s.out * out_size, s.length);
       });
}

void CopyStrided(const Tensor& x, const Ints& strides, const Tensor& out, int64_t offset) {
  if (out.size() == 0) return;
  const std::vector<Axis> axes = Coalesce(out.shape(), {strides});
  const auto dense = std::ranges::find_if(axes, [](const Axis& a) { return a.strides[0] == 1; });
  VisitSize(x.dtype(), [&]<typename T>(T) {
    if (dense != axes.end() && axes[0].strides[0] > 1) {
      return CopyByTiles(x.data<T>() + offset, out.data<T>(), axes, dense - axes.begin());
    }
    if (axes.size() > 1 && axes[0].size <= kMostChannels) {
      return CopyByPixels(x.data<T>() + offset, out.data<T>(), out.size(), axes);
    }
    WalkAxes(axes, out.size(), [&](const Stretch& s) {
      const T* from = x.data<T>() + offset + s.start[0];
      T* to = out.data<T>() + s.out;
      const int64_t n = s.length, step = s.step[0];
      if (step == 0) {
        std::fill_n(to, n, *from);
      } else if (step == 1) {
        std::memcpy(to, from, n * sizeof(T));
      } else {
        for (int64_t i = 0; i < n; ++i) to[i] = from[i * step];
      }
    });
  });
}

Tensor BroadcastTo(const Tensor& x, const Shape& shape) {
  if (x.size() == shape.num_elements()) return x.Reshaped(shape);
  Tensor out(x.dtype(), shape);
  CopyStrided(x, BroadcastStrides(x.shape(), shape), out);
  return out;
}

}  // namespace tf
