// Convolution and its gradients. In float32, windows are multiplied where they lie. Other types and
// the gradients copy a block of windows at a time into the rows of a matrix for BLAS.

#include <algorithm>
#include <cstring>
#include <vector>

#include "tensorflow/core/kernels/gemm.h"
#include "tensorflow/core/kernels/images.h"
#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/kernels/packed_product.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

struct Convolution {
  Convolution(KernelContext& c, const Shape& input, const Shape& filter)
      : window(ConvolutionWindow(c, input, filter)),
        dtype(c.output_spec(0).dtype),
        size(SizeOf(dtype)),
        inputs(filter[2]),
        groups(window.channels / inputs),
        outputs(filter[3] / groups),
        depth(filter.Product(0, 3)) {}

  // The fewest pixels that are worth handing to another thread.
  int64_t Grain() const { return (1 << 20) / depth / outputs / groups; }

  // Calls visit(first pixel, pixels, group, matrix) with room for a row of `depth` for each pixel.
  void ForEachBlock(int64_t begin, int64_t end,
                    FunctionRef<void(int64_t, int64_t, int64_t, char*)> visit) const {
    const int64_t most = std::min(std::max<int64_t>((1 << 16) / depth, 256), end - begin);
    const Tensor matrix(dtype, {most, depth});
    for (int64_t first = begin; first < end; first += most) {
      for (int64_t group = 0; group < groups; ++group) {
        visit(first, std::min(most, end - first), group, matrix.data());
      }
    }
  }

  // Calls pair(part of the matrix, part of the images, elements) on all that correspond.
  template <typename F>
  void Match(const Tensor& images, int64_t first, int64_t pixels, int64_t group, char* matrix,
             const F& pair) const {
    char* data = images.data() + group * inputs * size;
    ForEachTap(window, first, first + pixels, groups == 1,
               [&](int64_t pixel, int64_t tap, int64_t source, int64_t count) {
                 pair(matrix + ((pixel - first) * depth + tap * inputs) * size,
                      data + source * window.channels * size, count * inputs);
               });
  }

  void Gather(const Tensor& images, int64_t first, int64_t pixels, int64_t group,
              char* matrix) const {
    std::memset(matrix, 0, pixels * depth * size);
    Match(images, first, pixels, group, matrix,
          [&](char* row, const char* image, int64_t n) { std::memcpy(row, image, n * size); });
  }

  // A group's columns of the filter, or of the output from some pixel on.
  char* Columns(const Tensor& matrix, int64_t group, int64_t row = 0) const {
    return matrix.data() + (row * groups + group) * outputs * size;
  }

  const ImageWindow window;
  const DType dtype;
  const int64_t size;                     // Of an element.
  const int64_t inputs, groups, outputs;  // The channels are those of one group.
  const int64_t depth;                    // The terms of each sum.
};

Tensor Padded(const ImageWindow& window, const Tensor& images) {
  const WindowAxis &rows = window.rows, &cols = window.cols;
  if (rows.before + rows.after + cols.before + cols.after == 0) return images;
  const int64_t height = rows.before + rows.input + rows.after;
  const Tensor out(DType::kFloat32,
                   {window.batch, height, cols.before + cols.input + cols.after, window.channels});
  const int64_t length = out.shape().Product(2, 4), inner = cols.input * window.channels;
  ParallelFor(window.batch * height, kGrain / length, [&](int64_t begin, int64_t end) {
    for (int64_t line = begin; line < end; ++line) {
      float *const start = out.data<float>() + line * length, *to = start;
      const int64_t y = line % height - rows.before;
      if (y >= 0 && y < rows.input) {
        to = std::fill_n(to, cols.before * window.channels, 0.0f);
        to =
            std::copy_n(images.data<float>() + (line / height * rows.input + y) * inner, inner, to);
      }
      std::fill(to, start + length, 0.0f);
    }
  });
  return out;
}

Rows WindowsOf(const Convolution& conv, const Tensor& padded) {
  const WindowAxis &rows = conv.window.rows, &cols = conv.window.cols;
  const int64_t pixel = conv.window.channels, line = padded.shape()[2] * pixel;
  // A stride that is never taken may be too long to multiply.
  const auto level = [](const WindowAxis& axis, int64_t step) {
    return Rows::Level{axis.output, axis.output > 1 ? axis.stride * step : 0};
  };
  Rows windows{.data = padded.data<float>(),
               .images = {conv.window.batch, padded.shape()[1] * line},
               .lines = level(rows, line),
               .pixels = level(cols, pixel)};
  const int64_t joined = conv.groups == 1 && cols.dilation == 1 ? cols.size : 1;
  for (int64_t i = 0; i < rows.size; ++i) {
    for (int64_t j = 0; j < cols.size; j += joined) {
      windows.runs.push_back(
          {i * rows.dilation * line + j * cols.dilation * pixel, joined * conv.inputs});
    }
  }
  return windows;
}

void ConvolveInPlace(KernelContext& c, const Convolution& conv, const Tensor& images,
                     const Epilogue& epilogue, const Tensor& out) {
  using Groups = std::vector<PackedWeights>;
  const auto pack = [&] {
    const auto packed = std::make_shared<Groups>();
    for (int64_t group = 0; group < conv.groups; ++group) {
      packed->emplace_back(c.input(1).data<float>() + group * conv.outputs, conv.depth,
                           conv.outputs, conv.groups * conv.outputs, 1);
    }
    return packed;
  };
  const std::shared_ptr<Groups> weights = c.is_constant(1) ? c.State<Groups>(pack) : pack();
  const Tensor padded = Padded(conv.window, images);
  Rows windows = WindowsOf(conv, padded);
  for (int64_t group = 0; group < conv.groups; ++group) {
    windows.data = padded.data<float>() + group * conv.inputs;
    MultiplyPacked(windows, (*weights)[group], epilogue, out, group * conv.outputs);
  }
}

void Conv2D(KernelContext& c, Epilogue epilogue) {
  const Convolution conv(c, c.input(0).shape(), c.input(1).shape());
  FillImages(c, conv.window, [&](const Tensor& out) {
    const Tensor images = ChannelsLast(conv.window, c.input(0));
    epilogue.addend = ChannelsLast(conv.window, epilogue.addend);
    if (conv.dtype == DType::kFloat32) return ConvolveInPlace(c, conv, images, epilogue, out);
    const int64_t stride = out.shape()[3];
    ParallelFor(out.size() / stride, conv.Grain(), [&](int64_t begin, int64_t end) {
      conv.ForEachBlock(begin, end, [&](int64_t first, int64_t pixels, int64_t group, char* rows) {
        conv.Gather(images, first, pixels, group, rows);
        Gemm(conv.dtype,
             {.m = pixels,
              .n = conv.outputs,
              .k = conv.depth,
              .b_stride = stride,
              .out_stride = stride},
             rows, conv.Columns(c.input(1), group), conv.Columns(out, group, first));
      });
    });
    epilogue.Apply(out);
  });
}

// Windows overlap, so each image is one thread's.
void BackpropInput(KernelContext& c) {
  const Convolution conv(c, c.output_spec(0).shape, c.input(1).shape());
  FillImages(c, conv.window, [&](const Tensor& out) {
    SetToZero(out);
    const Tensor grad = ChannelsLast(conv.window, c.input(2));
    if (grad.size() == 0) return;
    const int64_t stride = grad.shape()[3], area = OutputPixels(conv.window);
    const BinaryLoop add = LoopsFor(conv.dtype).add;
    const auto spread = [&](int64_t first, int64_t pixels, int64_t group, char* rows) {
      Gemm(conv.dtype,
           {.m = pixels,
            .n = conv.depth,
            .k = conv.outputs,
            .transpose_b = true,
            .a_stride = stride,
            .b_stride = stride},
           conv.Columns(grad, group, first), conv.Columns(c.input(1), group), rows);
      conv.Match(out, first, pixels, group, rows,
                 [&](char* row, char* image, int64_t n) { add(image, true, row, true, image, n); });
    };
    ParallelFor(conv.window.batch, conv.Grain() / area, [&](int64_t begin, int64_t end) {
      conv.ForEachBlock(begin * area, end * area, spread);
    });
  });
}

void BackpropFilter(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  const Convolution conv(c, c.input(0).shape(), out.shape());
  const Tensor images = ChannelsLast(conv.window, c.input(0));
  const Tensor grad = ChannelsLast(conv.window, c.input(2));
  const int64_t stride = grad.shape()[3];
  const auto add = [&](int64_t begin, int64_t end, const Tensor& total) {
    conv.ForEachBlock(begin, end, [&](int64_t first, int64_t pixels, int64_t group, char* rows) {
      conv.Gather(images, first, pixels, group, rows);
      Gemm(conv.dtype,
           {.m = conv.depth,
            .n = conv.outputs,
            .k = pixels,
            .transpose_a = true,
            .b_stride = stride,
            .out_stride = stride,
            .accumulate = true},
           rows, conv.Columns(grad, group, first), conv.Columns(total, group));
    });
  };
  SumOverPixels(grad.size() / stride, conv.Grain(), out, add);
}

TF_REGISTER_KERNEL(Conv2D, kCpu, [](KernelContext& c) { Conv2D(c, {}); });
TF_REGISTER_KERNEL(_FusedConv2D, kCpu, [](KernelContext& c) { Conv2D(c, Epilogue::Of(c)); });
TF_REGISTER_KERNEL(Conv2DBackpropInput, kCpu, BackpropInput);
TF_REGISTER_KERNEL(Conv2DBackpropFilter, kCpu, BackpropFilter);

}  // namespace
}  // namespace tf
