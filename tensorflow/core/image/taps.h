// Where each pixel of a resized axis comes from. Positions are computed in float32, as TensorFlow
// computes them, since a last bit can decide between two pixels.

#ifndef TENSORFLOW_CORE_IMAGE_TAPS_H_
#define TENSORFLOW_CORE_IMAGE_TAPS_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/shape.h"

namespace tf::image {

// Lays `to` pixels over `from` pixels. Both are positive.
struct Axis {
  int64_t from, to;
  bool align_corners = false;
  bool half_pixel_centers = false;

  float scale() const;
  float Position(int64_t i) const;
};

// A point between two pixels: `fraction` of the way from `low` to `high`.
struct Between {
  int64_t low, high;
  float fraction;
};

struct Tap {
  int64_t pixel;
  float weight;
};

// For each output pixel, the input pixels whose weighted sum it is.
class Taps {
 public:
  int64_t size() const { return std::ssize(starts_) - 1; }
  std::span<const Tap> operator[](int64_t i) const {
    return {taps_.data() + starts_[i], taps_.data() + starts_[i + 1]};
  }

  void Add(int64_t pixel, float weight);
  // Ends an output pixel. With `normalize`, its weights then sum to 1.
  void Close(bool normalize = false);

  // The taps of the gradient, for an input of `from` pixels.
  Taps Transposed(int64_t from) const;

 private:
  std::vector<Tap> taps_;
  Ints starts_{0};
};

Ints NearestPixels(const Axis& axis);
std::vector<Between> LinearPoints(const Axis& axis);

Taps LinearTaps(const Axis& axis);
Taps CubicTaps(const Axis& axis);
Taps AreaTaps(const Axis& axis);

// For output = input * scale + translation, with a filter such as "lanczos3". With `antialias`,
// the filter widens as the image shrinks.
Taps FilterTaps(const Axis& axis, float scale, float translation, std::string_view filter,
                bool antialias);

}  // namespace tf::image

#endif  // TENSORFLOW_CORE_IMAGE_TAPS_H_
