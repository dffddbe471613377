// Samples a grid of points in each box. A box is [top, left, bottom, right], where 0 and 1 are the
// centres of an image's first and last pixels.

#include <algorithm>
#include <cmath>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/image/taps.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/kernels/window.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

// One point of a crop that lies inside its image. The offsets count elements.
struct Sample {
  int64_t box, out;
  int64_t corners[4];      // Top left, top right, bottom left, bottom right.
  float down, across;      // From the top left corner, in pixels.
  float place_y, place_x;  // Within the box, from 0 to 1.
};

class Crops {
 public:
  // Input `boxes` is followed by the index of each box's image.
  Crops(KernelContext& c, int boxes, const Shape& images, const Shape& crops)
      : images_(images),
        crops_(crops),
        boxes_(c.input(boxes).data<float>()),
        owners_(c.input(boxes + 1).ToInts()),
        is_nearest_(c.attr("method").AsString() == "nearest") {
    for (const int64_t owner : owners_) {
      if (owner >= 0 && owner < images[0]) continue;
      Fail(Code::kOutOfRange, "the box index ", owner, " is not in [0, ", images[0], ")");
    }
    Require(std::all_of(boxes_, boxes_ + 4 * crops[0], [](float x) { return std::isfinite(x); }),
            "the boxes must be finite");
  }

  void Visit(int64_t first_box, int64_t end_box, FunctionRef<void(const Sample&)> visit) const {
    if (crops_.num_elements() == 0) return;
    for (int64_t box = first_box; box < end_box; ++box) {
      for (int64_t row = 0; row < crops_[1]; ++row) {
        image::Between y, x;
        if (!Locate(box, 1, row, y)) continue;
        for (int64_t column = 0; column < crops_[2]; ++column) {
          if (!Locate(box, 2, column, x)) continue;
          const auto at = [&](int64_t i, int64_t j) {
            return ((owners_[box] * images_[1] + i) * images_[2] + j) * images_[3];
          };
          visit({box,
                 ((box * crops_[1] + row) * crops_[2] + column) * crops_[3],
                 {at(y.low, x.low), at(y.low, x.high), at(y.high, x.low), at(y.high, x.high)},
                 y.fraction,
                 x.fraction,
                 Place(1, row),
                 Place(2, column)});
        }
      }
    }
  }

 private:
  float Place(int axis, float i) const { return crops_[axis] > 1 ? i / (crops_[axis] - 1) : 0.5f; }

  // Returns whether point `i` lies inside the image.
  bool Locate(int64_t box, int axis, int64_t i, image::Between& point) const {
    const float begin = boxes_[4 * box + axis - 1], end = boxes_[4 * box + axis + 1];
    const int64_t last = images_[axis] - 1, steps = crops_[axis] - 1;
    float position =
        steps > 0 ? begin * last + i * ((end - begin) * last / steps) : 0.5f * (begin + end) * last;
    if (!(position >= 0 && position <= last)) return false;
    if (is_nearest_) position = std::round(position);
    const int64_t low = std::min<int64_t>(position, last);
    point = {low, std::min<int64_t>(std::ceil(position), last), position - low};
    return true;
  }

  const Shape images_, crops_;
  const float* boxes_;
  const Ints owners_;
  const bool is_nearest_;
};

float Mix(float a, float b, float fraction) { return fraction == 0 ? a : a + (b - a) * fraction; }

void CropAndResize(KernelContext& c) {
  const Tensor images = Convert(c.input(0), DType::kFloat32), &out = c.Allocate(0);
  const Crops crops(c, 1, images.shape(), out.shape());
  const float* in = images.data<float>();
  const int64_t channels = out.shape()[3];
  std::fill_n(out.data<float>(), out.size(), c.attr("extrapolation_value").AsFloat());
  if (out.size() == 0) return;
  const int64_t grain = kGrain / out.shape().Product(1, 4) + 1;
  ParallelFor(out.shape()[0], grain, [&](int64_t begin, int64_t end) {
    crops.Visit(begin, end, [&](const Sample& s) {
      for (int64_t k = 0; k < channels; ++k) {
        const auto corner = [&](int i) { return in[s.corners[i] + k]; };
        out.data<float>()[s.out + k] =
            Mix(Mix(corner(0), corner(1), s.across), Mix(corner(2), corner(3), s.across), s.down);
      }
    });
  });
}

void CropAndResizeGradImage(KernelContext& c) {
  const Tensor &grads = c.input(0), out = Zeros(DType::kFloat32, c.output_spec(0).shape);
  const int64_t channels = grads.shape()[3];
  Crops(c, 1, out.shape(), grads.shape()).Visit(0, grads.shape()[0], [&](const Sample& s) {
    for (int i = 0; i < 4; ++i) {
      const float weight = (i / 2 ? s.down : 1 - s.down) * (i % 2 ? s.across : 1 - s.across);
      for (int64_t k = 0; k < channels; ++k)
        out.data<float>()[s.corners[i] + k] += weight * grads.data<float>()[s.out + k];
    }
  });
  c.set_output(0, Convert(out, c.output_spec(0).dtype));
}

void CropAndResizeGradBoxes(KernelContext& c) {
  const Tensor &grads = c.input(0), images = Convert(c.input(1), DType::kFloat32);
  const Tensor out = Zeros(DType::kFloat32, c.output_spec(0).shape);
  const Shape& shape = images.shape();
  Crops(c, 2, shape, grads.shape()).Visit(0, grads.shape()[0], [&](const Sample& s) {
    float by_y = 0, by_x = 0;
    for (int64_t k = 0; k < shape[3]; ++k) {
      const auto corner = [&](int i) { return images.data<float>()[s.corners[i] + k]; };
      const float grad = grads.data<float>()[s.out + k];
      by_y += grad * Mix(corner(2) - corner(0), corner(3) - corner(1), s.across) * (shape[1] - 1);
      by_x += grad * Mix(corner(1) - corner(0), corner(3) - corner(2), s.down) * (shape[2] - 1);
    }
    float* box = out.data<float>() + 4 * s.box;
    box[0] += by_y * (1 - s.place_y);
    box[1] += by_x * (1 - s.place_x);
    box[2] += by_y * s.place_y;
    box[3] += by_x * s.place_x;
  });
  c.set_output(0, out);
}

TF_REGISTER_KERNEL(CropAndResize, kCpu, CropAndResize, {.all_types = true});
TF_REGISTER_KERNEL(CropAndResizeGradImage, kCpu, CropAndResizeGradImage, {.all_types = true});
TF_REGISTER_KERNEL(CropAndResizeGradBoxes, kCpu, CropAndResizeGradBoxes, {.all_types = true});

}  // namespace
}  // namespace tf
