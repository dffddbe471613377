#include "tensorflow/core/image/resample.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/platform/threads.h"

namespace tf::image {
namespace {

// Channels are computed four at a time. What spills past a pixel is overwritten by the next one,
// and each row has room for what spills past its end.
constexpr int64_t kLanes = 4;
using Lanes = float __attribute__((vector_size(4 * kLanes), aligned(4), may_alias));

Lanes& At(float* first) { return *reinterpret_cast<Lanes*>(first); }

std::vector<float> NewRow(int64_t length) { return std::vector<float>(length + kLanes); }

// Rows are numbered through all images.
void ReadRow(const Tensor& images, int64_t row, float* out) {
  const int64_t length = images.shape()[2] * images.shape()[3];
  ConvertElements(images.dtype(), images.data() + row * length * SizeOf(images.dtype()),
                  DType::kFloat32, out, length);
}

// Calls `fill(first element, begin, end)` on ranges of the rows of `out`.
void InParallel(const Tensor& out, FunctionRef<void(float*, int64_t, int64_t)> fill) {
  constexpr int64_t kGrain = 1 << 17;
  const int64_t length = out.shape().Product(2, 4);
  ParallelFor(out.size() / length, kGrain / length + 1, [&](int64_t begin, int64_t end) {
    fill(out.data<float>() + begin * length, begin, end);
  });
}

void InterpolateRow(float* in, std::span<const Between> points, int64_t channels, float* out) {
  const auto mix = [in](const Between& point, int64_t k) {
    const Lanes low = At(in + point.low + k);
    return low + (At(in + point.high + k) - low) * point.fraction;
  };
  if (channels <= kLanes) {
    for (const Between& point : points) At(std::exchange(out, out + channels)) = mix(point, 0);
    return;
  }
  for (const Between& point : points) {
    for (int64_t k = 0; k < channels; k += kLanes) At(out + k) = mix(point, k);
    out += channels;
  }
}

}  // namespace

void Resample(const Tensor& images, const Taps& rows, const Taps& columns, const Tensor& resized) {
  const Shape& shape = images.shape();
  const int64_t channels = shape[3];
  InParallel(resized, [&](float* out, int64_t i, int64_t end) {
    const int64_t length = shape[2] * channels, out_length = columns.size() * channels;
    std::vector<float> row = NewRow(length), sum = NewRow(length), result = NewRow(out_length);
    for (; i < end; ++i) {
      std::ranges::fill(sum, 0);
      for (const auto [y, weight] : rows[i % rows.size()]) {
        ReadRow(images, i / rows.size() * shape[1] + y, row.data());
        for (int64_t k = 0; k < length; ++k) sum[k] += weight * row[k];
      }
      for (int64_t x = 0; x < columns.size(); ++x) {
        for (int64_t k = 0; k < channels; k += kLanes) {
          Lanes total = {};
          for (const Tap& tap : columns[x])
            total += tap.weight * At(&sum[tap.pixel * channels + k]);
          At(&result[x * channels + k]) = total;
        }
      }
      out = std::copy_n(result.data(), out_length, out);
    }
  });
}

void ResampleBilinear(const Tensor& images, const Axis& rows, const Axis& columns,
                      const Tensor& resized) {
  const int64_t channels = images.shape()[3];
  const std::vector<Between> down = LinearPoints(rows);
  std::vector<Between> across = LinearPoints(columns);
  for (Between& point : across)
    point = {point.low * channels, point.high * channels, point.fraction};

  InParallel(resized, [&](float* out, int64_t i, int64_t end) {
    const int64_t length = columns.to * channels;
    std::vector<float> row = NewRow(columns.from * channels);
    // The latest even and the latest odd row, already at the new width.
    std::vector<float> kept[2] = {NewRow(length), NewRow(length)};
    int64_t numbers[2] = {-1, -1};
    const auto narrowed = [&](int64_t y) {
      if (std::exchange(numbers[y % 2], y) != y) {
        ReadRow(images, y, row.data());
        InterpolateRow(row.data(), across, channels, kept[y % 2].data());
      }
      return kept[y % 2].data();
    };
    for (; i < end; ++i, out += length) {
      const auto [low, high, fraction] = down[i % rows.to];
      const int64_t first = i / rows.to * rows.from;
      const float *top = narrowed(first + low), *bottom = narrowed(first + high);
      for (int64_t k = 0; k < length; ++k) out[k] = top[k] + (bottom[k] - top[k]) * fraction;
    }
  });
}

}  // namespace tf::image
