// Projective transforms of images, such as rotations.

#include <algorithm>
#include <cmath>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// Brings a coordinate from outside an image into it. `mode` is the first letter of the fill_mode.
float Inside(float at, int64_t size, char mode) {
  if (mode == 'C') return at;
  if (size <= 1) return 0;
  const float length = size, last = size - 1, period = 2 * length;
  if (mode == 'R' && at < 0) {
    at += period * std::trunc(-at / period);
    at = at < -length ? at + period : -at - 1;
  } else if (mode == 'R' && at > last) {
    at -= period * std::trunc(at / period);
    if (at >= length) at = period - at - 1;
  } else if (mode == 'W' && at < 0) {
    at += length * (std::trunc(-at / last) + 1);
  } else if (mode == 'W' && at > last) {
    at -= length * std::trunc(at / last);
  }
  return std::clamp(at, 0.0f, last);
}

template <typename T>
void ProjectRow(const KernelContext& c, const Tensor& out, int64_t image, int64_t y) {
  const Shape& shape = c.input(0).shape();
  const int64_t rows = shape[1], columns = shape[2], channels = shape[3];
  const T* pixels = c.input(0).data<T>() + image * rows * columns * channels;
  const float* t = c.input(1).data<float>() + (c.input(1).shape()[0] > 1 ? 8 * image : 0);
  const T fill = static_cast<T>(*c.input(3).data<float>());
  const char mode = c.attr("fill_mode").AsString()[0];
  const bool is_nearest = c.attr("interpolation").AsString() == "NEAREST";
  T* to = out.data<T>() + (image * out.shape()[1] + y) * out.shape()[2] * channels;
  for (int64_t x = 0; x < out.shape()[2]; ++x) {
    const float scale = t[6] * x + t[7] * y + 1;
    const float column = Inside((t[0] * x + t[1] * y + t[2]) / scale, columns, mode);
    const float row = Inside((t[3] * x + t[4] * y + t[5]) / scale, rows, mode);
    for (int64_t channel = 0; channel < channels; ++channel) {
      const auto read = [&](float i, float j) {
        if (!(i >= 0 && i < double(rows) && j >= 0 && j < double(columns))) return fill;
        return pixels[(int64_t(i) * columns + int64_t(j)) * channels + channel];
      };
      const float top = std::floor(row), left = std::floor(column);
      const auto along = [&](float i) {
        return (left + 1 - column) * float(read(i, left)) +
               (column - left) * float(read(i, left + 1));
      };
      if (scale == 0) {
        *to++ = fill;
      } else if (is_nearest) {
        *to++ = read(std::round(row), std::round(column));
      } else {
        *to++ = static_cast<T>((top + 1 - row) * along(top) + (row - top) * along(top + 1));
      }
    }
  }
}

void Project(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  const auto project_row = VisitNumeric(out.dtype(), []<typename T>(T) { return &ProjectRow<T>; });
  const int64_t rows = out.shape()[1];
  ParallelFor(out.shape()[0] * rows, 1 + 4096 / out.shape()[2], [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) project_row(c, out, i / rows, i % rows);
  });
}

TF_REGISTER_KERNEL(ImageProjectiveTransformV3, kCpu, Project);

}  // namespace
}  // namespace tf
