// Depthwise convolution and its gradients. A channel with several filters is repeated for each, so
// that inputs, weights and outputs pair up one to one.

#include <algorithm>
#include <array>
#include <vector>

#include "tensorflow/core/kernels/epilogue.h"
#include "tensorflow/core/kernels/images.h"
#include "tensorflow/core/kernels/product_loops.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

Tensor Repeated(const ImageWindow& window, const Tensor& given, int64_t times) {
  const Tensor images = ChannelsLast(window, given);
  return times == 1 ? images
                    : BroadcastTo(images.Reshaped({images.size(), 1}), {images.size(), times});
}

// The fewest pixels that are worth handing to another thread.
int64_t Grain(const Shape& filter) { return 4 * kGrain / filter.num_elements(); }

// Adds the products of pixel `i` of `x` and pixel `j` of `y` to pixel `k` of `out`.
void AddProducts(int64_t channels, const Tensor& x, int64_t i, const Tensor& y, int64_t j,
                 const Tensor& out, int64_t k) {
  VisitFloating(out.dtype(), [&]<typename T>(T) {
    const T *a = x.data<T>() + i * channels, *b = y.data<T>() + j * channels;
    T* sums = out.data<T>() + k * channels;
    for (int64_t n = 0; n < channels; ++n) sums[n] += a[n] * b[n];
  });
}

// Output columns that have the same taps.
struct Band {
  int64_t first, count, left, right;
};

void ConvolveFloats(const ImageWindow& window, const Tensor& images, const Tensor& filter,
                    const Epilogue& epilogue, const Tensor& out) {
  const WindowAxis &rows = window.rows, &cols = window.cols;
  const int64_t channels = out.shape()[3], length = cols.output * channels;
  std::vector<Band> bands;
  for (int64_t x = 0; x < cols.output; ++x) {
    const int64_t left = cols.FirstTap(x), right = cols.EndTap(x);
    if (x == 0 || bands.back().left != left || bands.back().right != right) {
      bands.push_back({x, 0, left, right});
    }
    ++bands.back().count;
  }
  const auto convolve = [&](int64_t begin, int64_t end) {
    std::vector<Tap> taps;
    for (int64_t line = begin; line < end; ++line) {
      const int64_t image = line / rows.output, y = line % rows.output;
      for (const Band& band : bands) {
        taps.clear();
        for (int64_t i = rows.FirstTap(y), bottom = rows.EndTap(y); i < bottom; ++i) {
          const int64_t start = (image * rows.input + rows.Position(y, i)) * cols.input;
          for (int64_t j = band.left; j < band.right; ++j) {
            taps.push_back({(start + cols.Position(band.first, j)) * channels,
                            (i * cols.size + j) * channels});
          }
        }
        const int64_t at = line * length + band.first * channels;
        ConvolveSpan({taps, images.data<float>(), filter.data<float>(), band.count, channels,
                      cols.stride * channels, out.data<float>() + at, epilogue.FinishAt(at, 0)});
      }
      epilogue.Complete(out.data<float>() + line * length, 1, length, length);
    }
  };
  ParallelFor(window.batch * rows.output, Grain(filter.shape()) / cols.output, convolve);
}

void Depthwise(KernelContext& c, Epilogue epilogue) {
  const Tensor& filter = c.input(1);
  const ImageWindow window = ConvolutionWindow(c, c.input(0).shape(), filter.shape());
  FillImages(c, window, [&](const Tensor& out) {
    const Tensor images = Repeated(window, c.input(0), filter.shape()[3]);
    epilogue.addend = ChannelsLast(window, epilogue.addend);
    if (out.dtype() == DType::kFloat32)
      return ConvolveFloats(window, images, filter, epilogue, out);
    SetToZero(out);
    const int64_t channels = out.shape()[3];
    ParallelFor(out.size() / channels, Grain(filter.shape()), [&](int64_t begin, int64_t end) {
      ForEachTap(window, begin, end, false,
                 [&](int64_t pixel, int64_t tap, int64_t source, int64_t) {
                   AddProducts(channels, images, source, filter, tap, out, pixel);
                 });
    });
    epilogue.Apply(out);
  });
}

// The taps that read an input position, each with the output position for which it does.
using Readers = std::vector<std::array<int64_t, 2>>;

Readers ReadersOf(const WindowAxis& axis, int64_t position) {
  Readers readers;
  for (int64_t tap = 0; tap < axis.size; ++tap) {
    const int64_t distance = position - axis.Position(0, tap);
    if (distance >= 0 && distance % axis.stride == 0 && distance / axis.stride < axis.output)
      readers.push_back({tap, distance / axis.stride});
  }
  return readers;
}

// Input columns, one stride apart, that the same taps read.
struct Comb {
  int64_t first, count;
  Readers readers;  // Of the first.
};

std::vector<Comb> CombsOf(const WindowAxis& cols) {
  std::vector<Comb> combs;
  const auto tap_of = [](const std::array<int64_t, 2>& reader) { return reader[0]; };
  for (int64_t phase = 0; phase < std::min(cols.stride, cols.input); ++phase) {
    for (int64_t x = phase; x < cols.input; x += cols.stride) {
      Readers readers = ReadersOf(cols, x);
      if (x == phase || !std::ranges::equal(readers, combs.back().readers, {}, tap_of, tap_of))
        combs.push_back({x, 0, std::move(readers)});
      ++combs.back().count;
    }
  }
  return combs;
}

// The gradient by the input is a convolution of the output's gradient, with the taps reversed.
void SpreadFloats(const ImageWindow& window, const Tensor& grad, const Tensor& filter, float* out) {
  const WindowAxis &rows = window.rows, &cols = window.cols;
  const int64_t channels = grad.shape()[3];
  const std::vector<Comb> combs = CombsOf(cols);
  const auto spread = [&](int64_t begin, int64_t end) {
    std::vector<Tap> taps;
    std::vector<float> packed(cols.stride > 1 ? cols.input * channels : 0);
    for (int64_t line = begin; line < end; ++line) {
      const Readers above = ReadersOf(rows, line % rows.input);
      for (const Comb& comb : combs) {
        taps.clear();
        for (const auto [i, y] : above) {
          const int64_t start = (line / rows.input * rows.output + y) * cols.output;
          for (const auto [j, x] : comb.readers)
            taps.push_back({(start + x) * channels, (i * cols.size + j) * channels});
        }
        float* to = out + (line * cols.input + comb.first) * channels;
        ConvolveSpan({taps, grad.data<float>(), filter.data<float>(), comb.count, channels,
                      channels, packed.empty() ? to : packed.data()});
        for (int64_t x = 0; !packed.empty() && x < comb.count; ++x)
          std::copy_n(&packed[x * channels], channels, to + x * cols.stride * channels);
      }
    }
  };
  ParallelFor(window.batch * rows.input, Grain(filter.shape()) / cols.input, spread);
}

// Adds to `total` the gradient by the filter that the output's lines [begin, end) give.
void CorrelateFloats(const ImageWindow& window, const Tensor& images, const Tensor& grad,
                     int64_t begin, int64_t end, const Tensor& total) {
  const WindowAxis &rows = window.rows, &cols = window.cols;
  const int64_t channels = grad.shape()[3];
  // For each column of the filter, the output columns for which it is outside the padding.
  Ints first(cols.size), count(cols.size);
  for (int64_t x = 0; x < cols.output; ++x) {
    for (int64_t j = cols.FirstTap(x), right = cols.EndTap(x); j < right; ++j) {
      if (count[j]++ == 0) first[j] = x;
    }
  }
  for (int64_t line = begin; line < end; ++line) {
    const int64_t image = line / rows.output, y = line % rows.output;
    for (int64_t i = rows.FirstTap(y), bottom = rows.EndTap(y); i < bottom; ++i) {
      const int64_t start = (image * rows.input + rows.Position(y, i)) * cols.input;
      for (int64_t j = 0; j < cols.size; ++j) {
        if (count[j] == 0) continue;
        CorrelateSpan(images.data<float>() + (start + cols.Position(first[j], j)) * channels,
                      cols.stride * channels,
                      grad.data<float>() + (line * cols.output + first[j]) * channels, count[j],
                      channels, total.data<float>() + (i * cols.size + j) * channels);
      }
    }
  }
}

void BackpropInput(KernelContext& c) {
  const Tensor& filter = c.input(1);
  const ImageWindow window = ConvolutionWindow(c, c.output_spec(0).shape, filter.shape());
  FillImages(c, window, [&](const Tensor& out) {
    const Tensor grad = ChannelsLast(window, c.input(2));
    if (grad.size() == 0) return SetToZero(out);
    const int64_t times = filter.shape()[3], channels = grad.shape()[3],
                  area = OutputPixels(window);
    const Tensor repeated = times == 1 ? out : Tensor(out.dtype(), {out.size(), times});
    if (out.dtype() == DType::kFloat32) {
      SpreadFloats(window, grad, filter, repeated.data<float>());
    } else {
      SetToZero(repeated);
      ParallelFor(window.batch, Grain(filter.shape()) / area, [&](int64_t begin, int64_t end) {
        ForEachTap(window, begin * area, end * area, false,
                   [&](int64_t pixel, int64_t tap, int64_t source, int64_t) {
                     AddProducts(channels, grad, pixel, filter, tap, repeated, source);
                   });
      });
    }
    if (times == 1) return;
    const FoldLoop sum = LoopsFor(out.dtype()).fold_add;
    const int64_t size = SizeOf(out.dtype());
    for (int64_t i = 0; i < out.size(); ++i) {
      sum(repeated.data() + i * times * size, out.data() + i * size, times);
    }
  });
}

void BackpropFilter(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  const ImageWindow window = ConvolutionWindow(c, c.input(0).shape(), out.shape());
  const Tensor images = Repeated(window, c.input(0), out.shape()[3]);
  const Tensor grad = ChannelsLast(window, c.input(2));
  const int64_t channels = grad.shape()[3];
  if (out.dtype() == DType::kFloat32 && grad.size() > 0) {
    return SumOverPixels(window.batch * window.rows.output,
                         1 + Grain(out.shape()) / window.cols.output, out,
                         [&](int64_t begin, int64_t end, const Tensor& total) {
                           CorrelateFloats(window, images, grad, begin, end, total);
                         });
  }
  const auto add = [&](int64_t begin, int64_t end, const Tensor& total) {
    ForEachTap(window, begin, end, false, [&](int64_t pixel, int64_t tap, int64_t source, int64_t) {
      AddProducts(channels, images, source, grad, pixel, total, tap);
    });
  };
  SumOverPixels(grad.size() / channels, Grain(out.shape()), out, add);
}

TF_REGISTER_KERNEL(DepthwiseConv2dNative, kCpu, [](KernelContext& c) { Depthwise(c, {}); });
TF_REGISTER_KERNEL(_FusedDepthwiseConv2dNative, kCpu,
                   [](KernelContext& c) { Depthwise(c, Epilogue::Of(c)); });
TF_REGISTER_KERNEL(DepthwiseConv2dNativeBackpropInput, kCpu, BackpropInput);
TF_REGISTER_KERNEL(DepthwiseConv2dNativeBackpropFilter, kCpu, BackpropFilter);

}  // namespace
}  // namespace tf
