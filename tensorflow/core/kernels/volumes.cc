// 3-D convolution, which is made of the 2-D kernels, and 3-D pooling.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tensorflow/core/kernels/compute.h"
#include "tensorflow/core/platform/threads.h"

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
Tensor AsImages(const Tensor& x) {
  const Shape& s = x.shape();
  return x.Reshaped({s[0] * s[1], s[2], s[3], s[4]});
}

Tensor SizesOf(const Shape& shape) { return Tensor::FromInts(DType::kInt32, shape.dims()); }

// The attrs of the convolution within a plane.
Attrs PlanarAttrs(const KernelContext& c) {
  Attrs attrs{{"padding", c.attr("padding")}};
  for (const char* name : {"strides", "dilations"}) {
    const Ints& all = c.attr(name).AsInts();
    attrs.push_back({name, Ints{1, all[2], all[3], 1}});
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
      : attrs(PlanarAttrs(c)),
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

// The pixels of the input that lie in the window of one pixel of the output.
Ints WindowOf(const KernelContext& c, const Shape& input, const Shape& output, int64_t pixel) {
  const Ints &sizes = c.attr("ksize").AsInts(), &strides = c.attr("strides").AsInts();
  Ints places{pixel / output.Product(1, 4)}, finer;
  for (int axis = 1; axis <= 3; ++axis) {
    const int64_t reach = (output[axis] - 1) * strides[axis] + sizes[axis];
    const int64_t first = pixel / output.Product(axis + 1, 4) % output[axis] * strides[axis] -
                          std::max<int64_t>(reach - input[axis], 0) / 2;
    const int64_t end = std::min(first + sizes[axis], input[axis]);
    finer.clear();
    for (const int64_t place : places) {
      for (int64_t i = std::max<int64_t>(first, 0); i < end; ++i)
        finer.push_back(place * input[axis] + i);
    }
    places.swap(finer);
  }
  return places;
}

enum class Pooling { kMax, kMaxGrad, kMaxGradGrad, kAverage, kAverageGrad };

// `at` is where a pixel of the pooled tensor starts, and `window` has the pixels that it is for.
template <typename T>
void PoolWindow(const KernelContext& c, Pooling kind, int64_t at, const Ints& window,
                int64_t channels, T* out) {
  const T *x = c.input(0).data<T>(), *grad = c.input(c.num_inputs() - 1).data<T>();
  const T* pooled = c.num_inputs() == 3 ? c.input(1).data<T>() + at : nullptr;
  const T count = static_cast<T>(window.size());
  if (kind == Pooling::kMax) {
    // As in TensorFlow, padding is the lowest finite number.
    const Ints& sizes = c.attr("ksize").AsInts();
    const bool has_padding = static_cast<double>(sizes[1]) * sizes[2] * sizes[3] > window.size();
    using Limits = std::numeric_limits<T>;
    std::fill_n(out + at, channels, has_padding ? Limits::lowest() : -Limits::infinity());
  }
  // Backwards, so that of several largest elements the first has the last word.
  for (auto pixel = window.rbegin(); pixel != window.rend(); ++pixel) {
    for (int64_t i = 0, from = *pixel * channels; i < channels; ++i, ++from) {
      if (kind == Pooling::kMax) {
        out[at + i] = std::max(out[at + i], x[from]);
      } else if (kind == Pooling::kAverage) {
        out[at + i] += x[from];
      } else if (kind == Pooling::kAverageGrad) {
        out[from] += grad[at + i] / count;
      } else if (kind == Pooling::kMaxGrad) {
        // Unlike in two dimensions, TensorFlow gives the gradient to all that are about as large.
        if (std::abs(x[from] - pooled[i]) < T(1e-5)) out[from] += grad[at + i];
      } else if (x[from] == pooled[i]) {
        out[at + i] = grad[from];
      }
    }
  }
  for (int64_t i = 0; kind == Pooling::kAverage && i < channels; ++i) out[at + i] /= count;
}

void Pool(KernelContext& c, Pooling kind) {
  if (HasEmptyTensor(c)) return;
  const Tensor& out = Zeroed(c.Allocate(0));
  const bool is_backward = kind == Pooling::kMaxGrad || kind == Pooling::kAverageGrad;
  const Shape& input = is_backward ? out.shape() : c.input(0).shape();
  const Shape& output = is_backward ? c.input(1).shape() : out.shape();
  const int64_t pixels = output.Product(1, 4), channels = output[4];
  // Windows overlap, so each volume is one thread's.
  ParallelFor(output[0], 1 + 4096 / pixels, [&](int64_t begin, int64_t end) {
    for (int64_t pixel = begin * pixels; pixel < end * pixels; ++pixel) {
      const Ints window = WindowOf(c, input, output, pixel);
      VisitFloating(out.dtype(), [&]<typename T>(T) {
        PoolWindow(c, kind, pixel * channels, window, channels, out.data<T>());
      });
    }
  });
}

TF_REGISTER_KERNEL(Conv3D, kCpu, Convolve);
TF_REGISTER_KERNEL(Conv3DBackpropInputV2, kCpu, InputGrad);
TF_REGISTER_KERNEL(Conv3DBackpropFilterV2, kCpu, FilterGrad);
TF_REGISTER_KERNEL(MaxPool3D, kCpu, [](KernelContext& c) { Pool(c, Pooling::kMax); });
TF_REGISTER_KERNEL(MaxPool3DGrad, kCpu, [](KernelContext& c) { Pool(c, Pooling::kMaxGrad); });
TF_REGISTER_KERNEL(MaxPool3DGradGrad, kCpu,
                   [](KernelContext& c) { Pool(c, Pooling::kMaxGradGrad); });
TF_REGISTER_KERNEL(AvgPool3D, kCpu, [](KernelContext& c) { Pool(c, Pooling::kAverage); });
TF_REGISTER_KERNEL(AvgPool3DGrad, kCpu, [](KernelContext& c) { Pool(c, Pooling::kAverageGrad); });

}  // namespace
}  // namespace tf
