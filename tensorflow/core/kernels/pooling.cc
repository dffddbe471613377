// Max and average pooling, and their gradients. Every window of an image that has pixels holds one.

#include <algorithm>
#include <cstring>
#include <utility>

#include "tensorflow/core/kernels/images.h"
#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/kernels/reduce.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

int64_t Taps(const WindowAxis& axis, int64_t o) { return axis.EndTap(o) - axis.FirstTap(o); }

// Combines the window of output `o` along one axis, whose positions are `n` elements each.
void FoldAlong(BinaryLoop loop, const WindowAxis& axis, int64_t o, const char* x, char* out,
               int64_t n, int64_t bytes) {
  const int64_t taps = Taps(axis, o);
  x += axis.Position(o, axis.FirstTap(o)) * bytes;
  if (taps == 1) std::memcpy(out, x, bytes);
  for (int64_t i = 1; i < taps; ++i) loop(i == 1 ? x : out, true, x + i * bytes, true, out, n);
}

void DivideByTaps(const ImageWindow& window, int64_t y, int64_t x, DType dtype, const char* from,
                  char* to) {
  VisitFloating(dtype, [&]<typename T>(T) {
    const T taps = static_cast<T>(Taps(window.rows, y) * Taps(window.cols, x));
    LoopsFor(dtype).div(from, true, &taps, false, to, window.channels);
  });
}

// Rows are combined first, which makes for long loops and is shared by windows that overlap.
void FoldWindows(const ImageWindow& window, const Tensor& images, bool average, const Tensor& out) {
  const WindowAxis &rows = window.rows, &cols = window.cols;
  const BinaryLoop loop = average ? LoopsFor(out.dtype()).add : LoopsFor(out.dtype()).max;
  const int64_t length = cols.input * window.channels;
  const int64_t pixel_bytes = window.channels * SizeOf(out.dtype());
  const int64_t line_bytes = cols.input * pixel_bytes;
  ParallelFor(window.batch * rows.output, kGrain / length, [&](int64_t begin, int64_t end) {
    const Tensor folded(out.dtype(), {length});
    for (int64_t line = begin; line < end; ++line) {
      const int64_t y = line % rows.output;
      const char* image = images.data() + line / rows.output * rows.input * line_bytes;
      FoldAlong(loop, rows, y, image, folded.data(), length, line_bytes);
      for (int64_t x = 0; x < cols.output; ++x) {
        char* to = out.data() + (line * cols.output + x) * pixel_bytes;
        FoldAlong(loop, cols, x, folded.data(), to, window.channels, pixel_bytes);
        if (average) DivideByTaps(window, y, x, out.dtype(), to, to);
      }
    }
  });
}

// Returns `x` with `lowest` in place of each NaN and -inf, or no tensor if it has none.
Tensor RaisedTo(const Tensor& lowest, const Tensor& x) {
  Tensor raised;
  VisitFloating(x.dtype(), [&]<typename T>(T) {
    const T bound = *lowest.data<T>(), *begin = x.data<T>(), *end = begin + x.size();
    const auto is_below = [bound](T value) { return !(value >= bound); };
    if (std::count_if(begin, end, is_below) == 0) return;
    raised = Tensor(x.dtype(), x.shape());
    std::replace_copy_if(begin, end, raised.data<T>(), is_below, bound);
  });
  return raised;
}

void Pool(KernelContext& c, bool average) {
  const ImageWindow window = PoolingWindow(c, c.input(0).shape());
  FillImages(c, window, [&](const Tensor& out) {
    const Tensor images = ChannelsLast(window, c.input(0));
    if (images.size() == 0) return SetToZero(out);
    FoldWindows(window, images, average, out);
    if (average || !IsFloating(out.dtype())) return;
    // TensorFlow's maximum starts at the lowest finite number, and passes over a NaN. That is
    // rare, so only the smaller output is searched each time.
    const Tensor lowest = FiniteBound(c.attr("T").AsType(), /*lowest=*/true);
    if (RaisedTo(lowest, out).valid()) FoldWindows(window, RaisedTo(lowest, images), false, out);
  });
}

// Windows overlap, so each image is one thread's. Calls visit(begin, end) on their output pixels.
void ForImages(const ImageWindow& window, const Tensor& images,
               FunctionRef<void(int64_t, int64_t)> visit) {
  if (images.size() == 0) return;
  const int64_t area = OutputPixels(window);
  ParallelFor(window.batch, kGrain / (images.size() / window.batch),
              [&](int64_t begin, int64_t end) { visit(begin * area, end * area); });
}

// Calls visit(output pixel, for each channel the first pixel of its window that is largest).
void ForEachLargest(const ImageWindow& window, const Tensor& images,
                    FunctionRef<void(int64_t, const int64_t*)> visit) {
  const int64_t channels = window.channels;
  ForImages(window, images, [&](int64_t begin, int64_t end) {
    Ints places(channels);
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      bool first = true;
      ForEachTap(window, pixel, pixel + 1, false, [&](int64_t, int64_t, int64_t source, int64_t) {
        if (std::exchange(first, false)) return std::fill(places.begin(), places.end(), source);
        VisitNumeric(images.dtype(), [&]<typename T>(T) {
          const T* x = images.data<T>();
          int64_t* best = places.data();
          for (int64_t i = 0, n = channels, to = source; i < n; ++i) {
            // Arithmetic, since a branch would be a toss of a coin.
            best[i] += (x[to * n + i] > x[best[i] * n + i]) * (to - best[i]);
          }
        });
      });
      visit(pixel, places.data());
    }
  });
}

void MaxPoolGrad(KernelContext& c) {
  const ImageWindow window = PoolingWindow(c, c.input(0).shape());
  FillImages(c, window, [&](const Tensor& out) {
    SetToZero(out);
    const Tensor grad = ChannelsLast(window, c.input(2));
    const int64_t n = window.channels;
    ForEachLargest(window, ChannelsLast(window, c.input(0)),
                   [&](int64_t pixel, const int64_t* best) {
                     VisitNumeric(out.dtype(), [&]<typename T>(T) {
                       const T* from = grad.data<T>() + pixel * n;
                       T* to = out.data<T>();
                       for (int64_t i = 0; i < n; ++i) to[best[i] * n + i] += from[i];
                     });
                   });
  });
}

// Each window takes the gradient at its first element that equals the pooled value. With a NaN or
// -inf there may be none.
void MaxPoolGradGrad(KernelContext& c) {
  const ImageWindow window = PoolingWindow(c, c.input(0).shape());
  FillImages(c, window, [&](const Tensor& out) {
    SetToZero(out);
    const Tensor images = ChannelsLast(window, c.input(0)), grad = ChannelsLast(window, c.input(2));
    const Tensor pooled = ChannelsLast(window, c.input(1));
    const int64_t n = window.channels;
    ForImages(window, images, [&](int64_t begin, int64_t end) {
      std::vector<char> found(n);
      for (int64_t pixel = begin; pixel < end; ++pixel) {
        std::ranges::fill(found, false);
        ForEachTap(window, pixel, pixel + 1, false, [&](int64_t, int64_t, int64_t source, int64_t) {
          VisitNumeric(out.dtype(), [&]<typename T>(T) {
            for (int64_t i = 0, from = source * n, to = pixel * n; i < n; ++i, ++from, ++to) {
              if (found[i] || images.data<T>()[from] != pooled.data<T>()[to]) continue;
              out.data<T>()[to] = grad.data<T>()[from];
              found[i] = true;
            }
          });
        });
      }
    });
  });
}

void AvgPoolGrad(KernelContext& c) {
  const ImageWindow window = PoolingWindow(c, c.output_spec(0).shape);
  FillImages(c, window, [&](const Tensor& out) {
    SetToZero(out);
    const Tensor grad = ChannelsLast(window, c.input(1));
    const BinaryLoop add = LoopsFor(out.dtype()).add;
    ForImages(window, out, [&](int64_t begin, int64_t end) {
      const Tensor share(out.dtype(), {window.channels});
      const int64_t bytes = share.byte_size();
      for (int64_t pixel = begin; pixel < end; ++pixel) {
        DivideByTaps(window, pixel / window.cols.output % window.rows.output,
                     pixel % window.cols.output, out.dtype(), grad.data() + pixel * bytes,
                     share.data());
        ForEachTap(window, pixel, pixel + 1, false, [&](int64_t, int64_t, int64_t source, int64_t) {
          char* to = out.data() + source * bytes;
          add(to, true, share.data(), true, to, window.channels);
        });
      }
    });
  });
}

TF_REGISTER_KERNEL(MaxPool, kCpu, [](KernelContext& c) { Pool(c, false); });
TF_REGISTER_KERNEL(AvgPool, kCpu, [](KernelContext& c) { Pool(c, true); });
TF_REGISTER_KERNEL(MaxPoolGrad, kCpu, MaxPoolGrad);
TF_REGISTER_KERNEL(MaxPoolGradGrad, kCpu, MaxPoolGradGrad);
TF_REGISTER_KERNEL(AvgPoolGrad, kCpu, AvgPoolGrad);

}  // namespace
}  // namespace tf
