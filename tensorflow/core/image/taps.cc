#include "tensorflow/core/image/taps.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "tensorflow/core/platform/error.h"

namespace tf::image {
namespace {

int64_t Inside(const Axis& axis, float pixel) {
  return std::min<int64_t>(std::clamp<float>(pixel, 0, axis.from), axis.from - 1);
}

// The filters take a distance, which is not negative.

// Keys' family of cubics.
float Cubic(float x, float a) {
  if (x >= 2) return 0;
  return x >= 1 ? ((a * x - 5 * a) * x + 8 * a) * x - 4 * a : ((a + 2) * x - (a + 3)) * x * x + 1;
}

float Mitchell(float x) {
  if (x >= 2) return 0;
  return (x >= 1 ? ((36 - 7 * x) * x - 60) * x + 32 : (21 * x - 36) * x * x + 16) / 18;
}

template <int kRadius>
float Lanczos(float x) {
  if (x > kRadius) return 0;
  const float angle = std::numbers::pi_v<float> * x;
  return x <= 1e-3f ? 1 : kRadius * std::sin(angle) * std::sin(angle / kRadius) / (angle * angle);
}

struct Filter {
  std::string_view name;
  float radius;
  float (*weight)(float);
};

constexpr Filter kFilters[] = {
    {"box", 1, [](float x) { return x < 0.5f    ? 1
                                    : x == 0.5f ? 0.5f
                                                : 0; }},
    {"gaussian", 1.5f, [](float x) { return x < 1.5f ? std::exp(-2 * x * x) : 0; }},
    {"keyscubic", 2, [](float x) { return Cubic(x, -0.5f); }},
    {"lanczos1", 1, Lanczos<1>},
    {"lanczos3", 3, Lanczos<3>},
    {"lanczos5", 5, Lanczos<5>},
    {"mitchellcubic", 2, Mitchell},
    {"triangle", 1, [](float x) { return std::max(1 - x, 0.0f); }},
};

const Filter& FindFilter(std::string_view name) {
  std::string names;
  for (const Filter& filter : kFilters) {
    if (filter.name == name) return filter;
    names += Join({names.empty() ? "" : ", ", filter.name});
  }
  Fail(Code::kInvalidArgument, "kernel_type '", name, "' is not one of ", names);
}

}  // namespace

float Axis::scale() const {
  const int ends = align_corners && to > 1;
  return (from - ends) / static_cast<float>(to - ends);
}

float Axis::Position(int64_t i) const {
  return half_pixel_centers ? (i + 0.5f) * scale() - 0.5f : i * scale();
}

void Taps::Add(int64_t pixel, float weight) { taps_.push_back({pixel, weight}); }

void Taps::Close(bool normalize) {
  if (normalize) {
    const std::span<Tap> own(taps_.begin() + starts_.back(), taps_.end());
    float sum = 0;
    for (const Tap& tap : own) sum += tap.weight;
    const float factor = std::abs(sum) >= 1000 * std::numeric_limits<float>::min() ? 1 / sum : 0;
    for (Tap& tap : own) tap.weight *= factor;
  }
  starts_.push_back(std::ssize(taps_));
}

Taps Taps::Transposed(int64_t from) const {
  Taps result;
  result.taps_.resize(taps_.size());
  result.starts_.resize(from + 1);
  for (const Tap& tap : taps_) ++result.starts_[tap.pixel + 1];
  for (int64_t i = 0; i < from; ++i) result.starts_[i + 1] += result.starts_[i];
  Ints next = result.starts_;
  for (int64_t i = 0; i < size(); ++i) {
    for (const Tap& tap : (*this)[i]) result.taps_[next[tap.pixel]++] = {i, tap.weight};
  }
  return result;
}

Ints NearestPixels(const Axis& axis) {
  Ints pixels(axis.to);
  for (int64_t i = 0; i < axis.to; ++i) {
    const float position = (i + (axis.half_pixel_centers ? 0.5f : 0)) * axis.scale();
    pixels[i] = Inside(axis, axis.align_corners ? std::round(position) : position);
  }
  return pixels;
}

std::vector<Between> LinearPoints(const Axis& axis) {
  std::vector<Between> points(axis.to);
  for (int64_t i = 0; i < axis.to; ++i) {
    const float position = axis.Position(i), low = std::floor(position);
    points[i] = {Inside(axis, low), Inside(axis, std::ceil(position)), position - low};
  }
  return points;
}

Taps LinearTaps(const Axis& axis) {
  Taps taps;
  for (const Between& point : LinearPoints(axis)) {
    taps.Add(point.low, 1 - point.fraction);
    taps.Add(point.high, point.fraction);
    taps.Close();
  }
  return taps;
}

// With half-pixel centres, what lies outside the image is left out. Otherwise the edge repeats.
Taps CubicTaps(const Axis& axis) {
  constexpr float kSteps = 1024;  // TensorFlow takes the weights from a table.
  Taps taps;
  for (int64_t i = 0; i < axis.to; ++i) {
    const float position = axis.Position(i), low = std::floor(position);
    const float fraction = std::rint((position - low) * kSteps) / kSteps;
    for (int k = -1; k <= 2; ++k) {
      const int64_t pixel = Inside(axis, low + k);
      if (axis.half_pixel_centers && pixel != low + k) continue;
      taps.Add(pixel, Cubic(std::abs(k - fraction), axis.half_pixel_centers ? -0.5f : -0.75f));
    }
    taps.Close(axis.half_pixel_centers);
  }
  return taps;
}

Taps AreaTaps(const Axis& axis) {
  const float scale = axis.scale();
  Taps taps;
  for (int64_t i = 0; i < axis.to; ++i) {
    const float begin = i * scale, end = (i + 1) * scale;
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      const float covered = std::min<float>(pixel + 1, end) - std::max<float>(pixel, begin);
      taps.Add(std::min(pixel, axis.from - 1), covered / scale);
    }
    if (scale == 0) taps.Add(0, 1);  // The corners of a single pixel are aligned.
    taps.Close();
  }
  return taps;
}

Taps FilterTaps(const Axis& axis, float scale, float translation, std::string_view name,
                bool antialias) {
  const Filter& filter = FindFilter(name);
  Require(scale > 0, "the scale must be positive");
  const float step = 1 / scale, stretch = antialias ? std::max(step, 1.0f) : 1;
  Taps taps;
  for (int64_t i = 0; i < axis.to; ++i) {
    const float center = (i + 0.5f) * step - step * translation, reach = filter.radius * stretch;
    if (center >= 0 && center <= axis.from) {
      const int64_t last = Inside(axis, std::floor(center + reach - 0.5f));
      for (int64_t pixel = Inside(axis, std::ceil(center - reach - 0.5f)); pixel <= last; ++pixel)
        taps.Add(pixel, filter.weight(std::abs((pixel + 0.5f - center) * (1 / stretch))));
    }
    taps.Close(/*normalize=*/true);
  }
  return taps;
}

}  // namespace tf::image
