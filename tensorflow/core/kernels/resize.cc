// Resizes images, and adjusts their contrast.

#include <vector>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/image/resample.h"
#include "tensorflow/core/kernels/window.h"

namespace tf {
namespace {

using image::Axis;
using image::Taps;

// Axis 1 or 2 of the op that resizes. For a gradient, input and output have changed places.
Axis SizesOf(KernelContext& c, int axis, bool is_gradient) {
  const int64_t input = c.input(0).shape()[axis], output = c.output_spec(0).shape[axis];
  return is_gradient ? Axis{output, input} : Axis{input, output};
}

Axis Aligned(KernelContext& c, Axis axis) {
  axis.align_corners = c.attr("align_corners").AsBool();
  axis.half_pixel_centers = c.attr("half_pixel_centers").AsBool();
  return axis;
}

Taps Linear(KernelContext& c, Axis axis, int) { return LinearTaps(Aligned(c, axis)); }
Taps Cubic(KernelContext& c, Axis axis, int) { return CubicTaps(Aligned(c, axis)); }

Taps Area(KernelContext& c, Axis axis, int) {
  axis.align_corners = c.attr("align_corners").AsBool();
  return AreaTaps(axis);
}

Taps Filtered(KernelContext& c, Axis axis, int i) {
  return FilterTaps(axis, c.input(2).data<float>()[i], c.input(3).data<float>()[i],
                    c.attr("kernel_type").AsString(), c.attr("antialias").AsBool());
}

using TapsFn = Taps (*)(KernelContext&, Axis, int);

void ResizeWith(KernelContext& c, TapsFn make_taps, bool is_gradient) {
  const TensorSpec& spec = c.output_spec(0);
  const Tensor out(DType::kFloat32, spec.shape);
  if (out.size() == 0) return void(c.Allocate(0));
  Taps taps[2];
  for (int i = 0; i < 2; ++i) {
    const Axis axis = SizesOf(c, i + 1, is_gradient);
    taps[i] = make_taps(c, axis, i);
    if (is_gradient) taps[i] = taps[i].Transposed(axis.from);
  }
  Resample(c.input(0), taps[0], taps[1], out);
  c.set_output(0, Convert(out, spec.dtype));
}

template <TapsFn make_taps, bool is_gradient = false>
void Resize(KernelContext& c) {
  ResizeWith(c, make_taps, is_gradient);
}

void ResizeBilinear(KernelContext& c) {
  const Tensor& images = c.input(0);
  if (images.shape() == c.output_spec(0).shape)
    return c.set_output(0, Convert(images, DType::kFloat32));
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  ResampleBilinear(images, Aligned(c, SizesOf(c, 1, false)), Aligned(c, SizesOf(c, 2, false)), out);
}

// For each pixel of a resized image, the number of the one that it repeats.
Ints NearestSources(KernelContext& c, bool is_gradient) {
  const Axis across = Aligned(c, SizesOf(c, 2, is_gradient));
  const Ints rows = NearestPixels(Aligned(c, SizesOf(c, 1, is_gradient)));
  const Ints columns = NearestPixels(across);
  Ints sources(rows.size() * columns.size());
  int64_t* source = sources.data();
  for (const int64_t y : rows) {
    for (const int64_t x : columns) *source++ = y * across.from + x;
  }
  return sources;
}

void ResizeNearest(KernelContext& c) {
  const Tensor &images = c.input(0), &out = c.Allocate(0);
  if (out.size() == 0) return;
  const Shape& shape = images.shape();
  const Tensor pixels = images.Reshaped({shape[0], shape[1] * shape[2], shape[3]});
  GatherSlices(pixels, 1, NearestSources(c, false), 1, out);
}

void ResizeNearestGrad(KernelContext& c) {
  const Shape& shape = c.output_spec(0).shape;
  const Tensor out = Zeros(c.input(0).dtype(), shape);
  c.set_output(0, out);
  if (out.size() == 0) return;
  const Ints sources = NearestSources(c, true);
  VisitNumeric(out.dtype(), [&]<typename T>(T) {
    const T* grad = c.input(0).data<T>();
    for (int64_t start = 0; start < out.size(); start += shape.Product(1, 4)) {
      for (const int64_t source : sources) {
        T* pixel = out.data<T>() + start + source * shape[3];
        for (int64_t k = 0; k < shape[3]; ++k) pixel[k] += *grad++;
      }
    }
  });
}

// It works on whole rows, whose loops are long enough for vectors.
void AdjustContrast(KernelContext& c) {
  const Tensor &images = c.input(0), &out = c.AllocateInPlace(0);
  if (out.size() == 0) return;
  const Shape& shape = images.shape();
  const int rank = shape.rank();
  const int64_t channels = shape[rank - 1], length = shape.Product(rank - 2, rank);
  const int64_t size = shape[rank - 3] * length;
  const float factor = c.input(1).ToDouble();
  std::vector<float> means(length);
  for (int64_t start = 0; start < out.size(); start += size) {
    const float* from = images.data<float>() + start;
    float* to = out.data<float>() + start;
    std::vector<double> sums(length);
    for (int64_t row = 0; row < size; row += length) {
      for (int64_t i = 0; i < length; ++i) sums[i] += from[row + i];
    }
    for (int64_t i = channels; i < length; ++i) sums[i % channels] += sums[i];
    for (int64_t i = 0; i < length; ++i) means[i] = sums[i % channels] / (size / channels);
    for (int64_t row = 0; row < size; row += length) {
      for (int64_t i = 0; i < length; ++i)
        to[row + i] = (from[row + i] - means[i]) * factor + means[i];
    }
  }
}

constexpr KernelOptions kAllTypes{.all_types = true};

TF_REGISTER_KERNEL(ResizeBilinear, kCpu, ResizeBilinear, kAllTypes);
TF_REGISTER_KERNEL(ResizeBilinearGrad, kCpu, Resize<Linear, true>, kAllTypes);
TF_REGISTER_KERNEL(ResizeBicubic, kCpu, Resize<Cubic>, kAllTypes);
TF_REGISTER_KERNEL(ResizeBicubicGrad, kCpu, Resize<Cubic, true>, kAllTypes);
TF_REGISTER_KERNEL(ResizeArea, kCpu, Resize<Area>, kAllTypes);
TF_REGISTER_KERNEL(ScaleAndTranslate, kCpu, Resize<Filtered>, kAllTypes);
TF_REGISTER_KERNEL(ScaleAndTranslateGrad, kCpu, Resize<Filtered, true>, kAllTypes);
TF_REGISTER_KERNEL(ResizeNearestNeighbor, kCpu, ResizeNearest, kAllTypes);
TF_REGISTER_KERNEL(ResizeNearestNeighborGrad, kCpu, ResizeNearestGrad);
TF_REGISTER_KERNEL(AdjustContrastv2, kCpu, AdjustContrast);

}  // namespace
}  // namespace tf
