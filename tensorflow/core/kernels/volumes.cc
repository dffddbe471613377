// 3-D convolution and pooling, made of the 2-D kernels.

#include <algorithm>
#include <cstring>

#include "tensorflow/core/kernels/compute.h"

namespace tf {
namespace {

const Tensor& Zeroed(const Tensor& x) {
  std::fill_n(x.data(), x.byte_size(), 0);
  return x;
}

bool HasEmptyTensor(KernelContext& c) {
  bool has_one = c.output_spec(0).shape.num_elements() == 0;
  for (int i = 0; i < c.num_inputs(); ++i) has_one |= c.input(i).size() == 0;
  if (has_one) Zeroed(c.Allocate(0));
  return has_one;
}

// The planes of volumes as a batch of images.
Shape AsImages(const Shape& s) { return {s[0] * s[1], s[2], s[3], s[4]}; }
Tensor AsImages(const Tensor& x) { return x.Reshaped(AsImages(x.shape())); }

// Volumes as images, of which each row is a whole plane.
Shape AsColumns(const Shape& s) { return {s[0], s[1], s[2] * s[3], s[4]}; }
Tensor AsColumns(const Tensor& x) { return x.Reshaped(AsColumns(x.shape())); }

Tensor SizesOf(const Shape& shape) { return Tensor::FromInts(DType::kInt32, shape.dims()); }

// The attrs of a 2-D op that works within planes, or else across them.
Attrs PlanarAttrs(const KernelContext& c, const char* window, bool is_across = false) {
  Attrs attrs{{"padding", c.attr("padding")}};
  for (const char* name : {"strides", window}) {
    const Ints& all = c.attr(name).AsInts();
    attrs.push_back({name, is_across ? Ints{1, all[1], 1, 1} : Ints{1, all[2], all[3], 1}});
  }
  return attrs;
}

void AddTo(const Tensor& sums, int64_t at, const Tensor& terms, int64_t from, int64_t count) {
  VisitFloating(sums.dtype(), [&]<typename T>(T) {
    T* to = sums.data<T>() + at;
    const T* more = terms.data<T>() + from;
    for (int64_t i = 0; i < count; ++i) to[i] += more[i];
  });
}

// A convolution is the sum of one 2-D convolution for each plane of the filter, its tap.
class Taps {
 public:
  Taps(const KernelContext& c, const Shape& input, const Shape& filter, const Shape& output)
      : attrs(PlanarAttrs(c, "dilations")),
        images({input[0] * output[1], input[2], input[3], input[4]}),
        weights(Ints(filter.dims().begin() + 1, filter.dims().end())),
        depth_(input[1]),
        output_depth_(output[1]),
        stride_(c.attr("strides").AsInts()[1]),
        dilation_(c.attr("dilations").AsInts()[1]) {
    const int64_t reach = (output_depth_ - 1) * stride_ + (filter[0] - 1) * dilation_ + 1;
    before_ = std::max<int64_t>(reach - depth_, 0) / 2;
  }

  // The plane that each plane of the output reads with this tap, or zeros for padding.
  Tensor Read(const Tensor& input, int64_t tap) const {
    const Tensor planes(input.dtype(), images);
    const size_t bytes = planes.byte_size() / images[0];
    for (int64_t i = 0; i < images[0]; ++i) {
      const int64_t source = SourceOf(i, tap);
      if (source < 0) {
        std::memset(planes.data() + i * bytes, 0, bytes);
      } else {
        std::memcpy(planes.data() + i * bytes, input.data() + source * bytes, bytes);
      }
    }
    return planes;
  }

  // The reverse.
  void AddBack(const Tensor& planes, int64_t tap, const Tensor& input) const {
    const int64_t size = planes.size() / images[0];
    for (int64_t i = 0; i < images[0]; ++i) {
      const int64_t source = SourceOf(i, tap);
      if (source >= 0) AddTo(input, source * size, planes, i * size, size);
    }
  }

  Tensor Weights(const Tensor& filter, int64_t tap) const {
    return filter.View(tap * weights.num_elements(), weights);
  }

  const Attrs attrs;
  const Shape images, weights;

 private:
  int64_t SourceOf(int64_t plane, int64_t tap) const {
    const int64_t at = plane % output_depth_ * stride_ + tap * dilation_ - before_;
    return at < 0 || at >= depth_ ? -1 : plane / output_depth_ * depth_ + at;
  }

  const int64_t depth_, output_depth_, stride_, dilation_;
  int64_t before_;
};

void Convolve(KernelContext& c) {
  if (HasEmptyTensor(c)) return;
  const Tensor &input = c.input(0), &filter = c.input(1), &out = Zeroed(c.Allocate(0));
  const Taps taps(c, input.shape(), filter.shape(), out.shape());
  for (int64_t tap = 0; tap < filter.shape()[0]; ++tap) {
    const std::vector<Tensor> inputs{taps.Read(input, tap), taps.Weights(filter, tap)};
    AddTo(out, 0, Compute("Conv2D", inputs, taps.attrs), 0, out.size());
  }
}

void InputGrad(KernelContext& c) {
  if (HasEmptyTensor(c)) return;
  const Tensor &filter = c.input(1), &grad = c.input(2), &out = Zeroed(c.Allocate(0));
  const Taps taps(c, out.shape(), filter.shape(), grad.shape());
  for (int64_t tap = 0; tap < filter.shape()[0]; ++tap) {
    const std::vector<Tensor> inputs{SizesOf(taps.images), taps.Weights(filter, tap),
                                     AsImages(grad)};
    taps.AddBack(Compute("Conv2DBackpropInput", inputs, taps.attrs), tap, out);
  }
}

void FilterGrad(KernelContext& c) {
  if (HasEmptyTensor(c)) return;
  const Tensor &input = c.input(0), &grad = c.input(2), &out = c.Allocate(0);
  const Taps taps(c, input.shape(), out.shape(), grad.shape());
  for (int64_t tap = 0; tap < out.shape()[0]; ++tap) {
    const std::vector<Tensor> inputs{taps.Read(input, tap), SizesOf(taps.weights), AsImages(grad)};
    const Tensor part = Compute("Conv2DBackpropFilter", inputs, taps.attrs);
    std::memcpy(out.data() + tap * part.byte_size(), part.data(), part.byte_size());
  }
}

// Pooling goes in two steps: within each plane, and then across the planes.
struct Steps {
  Steps(const KernelContext& c, const Shape& input, const Shape& output)
      : within(PlanarAttrs(c, "ksize")),
        across(PlanarAttrs(c, "ksize", /*is_across=*/true)),
        between({input[0], input[1], output[2], output[3], input[4]}) {}

  Tensor Within(const char* op, const std::vector<Tensor>& inputs) const {
    return Compute(op, inputs, within).Reshaped(between);
  }

  const Attrs within, across;
  const Shape between;
};

void SetOutput(KernelContext& c, const Tensor& x) {
  c.set_output(0, x.Reshaped(c.output_spec(0).shape));
}

void Pool(KernelContext& c, const char* op) {
  if (HasEmptyTensor(c)) return;
  const Steps steps(c, c.input(0).shape(), c.output_spec(0).shape);
  SetOutput(c, Compute(op, {AsColumns(steps.Within(op, {AsImages(c.input(0))}))}, steps.across));
}

void MaxGrad(KernelContext& c) {
  if (HasEmptyTensor(c)) return;
  const Steps steps(c, c.input(0).shape(), c.input(1).shape());
  const Tensor images = AsImages(c.input(0)), half = steps.Within("MaxPool", {images});
  const Tensor grad = Compute(
      "MaxPoolGrad", {AsColumns(half), AsColumns(c.input(1)), AsColumns(c.input(2))}, steps.across);
  SetOutput(c,
            Compute("MaxPoolGrad", {images, AsImages(half), grad.Reshaped(AsImages(steps.between))},
                    steps.within));
}

void MaxGradGrad(KernelContext& c) {
  if (HasEmptyTensor(c)) return;
  const Steps steps(c, c.input(0).shape(), c.input(1).shape());
  const Tensor images = AsImages(c.input(0)), half = steps.Within("MaxPool", {images});
  const Tensor grad =
      steps.Within("MaxPoolGradGrad", {images, AsImages(half), AsImages(c.input(2))});
  SetOutput(c, Compute("MaxPoolGradGrad", {AsColumns(half), AsColumns(c.input(1)), AsColumns(grad)},
                       steps.across));
}

void AvgGrad(KernelContext& c) {
  if (HasEmptyTensor(c)) return;
  const Shape& input = c.output_spec(0).shape;
  const Steps steps(c, input, c.input(1).shape());
  const Tensor grad = Compute(
      "AvgPoolGrad", {SizesOf(AsColumns(steps.between)), AsColumns(c.input(1))}, steps.across);
  SetOutput(
      c, Compute("AvgPoolGrad", {SizesOf(AsImages(input)), grad.Reshaped(AsImages(steps.between))},
                 steps.within));
}

TF_REGISTER_KERNEL(Conv3D, kCpu, Convolve);
TF_REGISTER_KERNEL(Conv3DBackpropInputV2, kCpu, InputGrad);
TF_REGISTER_KERNEL(Conv3DBackpropFilterV2, kCpu, FilterGrad);
TF_REGISTER_KERNEL(MaxPool3D, kCpu, [](KernelContext& c) { Pool(c, "MaxPool"); });
TF_REGISTER_KERNEL(MaxPool3DGrad, kCpu, MaxGrad);
TF_REGISTER_KERNEL(MaxPool3DGradGrad, kCpu, MaxGradGrad);
TF_REGISTER_KERNEL(AvgPool3D, kCpu, [](KernelContext& c) { Pool(c, "AvgPool"); });
TF_REGISTER_KERNEL(AvgPool3DGrad, kCpu, AvgGrad);

}  // namespace
}  // namespace tf
