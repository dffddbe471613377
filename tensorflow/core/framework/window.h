// Where the windows of a 2-D convolution or pooling lie, for shape functions and kernels alike.

#ifndef TENSORFLOW_CORE_FRAMEWORK_WINDOW_H_
#define TENSORFLOW_CORE_FRAMEWORK_WINDOW_H_

#include <cstdint>

#include "tensorflow/core/framework/op_call.h"

namespace tf {

// Tap `t` of output `o` reads the input at o * stride + t * dilation - before, or padding if that
// is outside [0, input). Each setting and known size fits in 31 bits. In a graph, `input`, `size`
// and `output` may be kUnknownDim, and the padding then means nothing.
struct WindowAxis {
  int64_t input, size, stride, dilation, before, after, output;

  int64_t Position(int64_t o, int64_t t) const { return o * stride + t * dilation - before; }
  // The taps of output `o` that are not in the padding are [FirstTap(o), EndTap(o)).
  int64_t FirstTap(int64_t o) const { return TapsBelow(o, 0); }
  int64_t EndTap(int64_t o) const { return TapsBelow(o, input); }

 private:
  int64_t TapsBelow(int64_t o, int64_t position) const {
    const int64_t distance = position - Position(o, 0);
    if (distance <= 0) return 0;
    return distance > (size - 1) * dilation ? size : (distance - 1) / dilation + 1;
  }
};

struct ImageWindow {
  bool channels_first;      // NCHW, and not NHWC.
  int64_t batch, channels;  // The input's.
  WindowAxis rows, cols;

  // In the op's layout.
  Shape OutputShape(int64_t output_channels) const;
};

// Whether the attr `data_format` is NCHW. Fails unless it is that or NHWC.
bool IsChannelsFirst(const CallContext& c);

// These read and check the attrs `data_format`, `strides`, `padding` and `explicit_paddings`, and
// `dilations` or `ksize`. A filter's shape starts with its rows and columns.
ImageWindow ConvolutionWindow(const CallContext& c, const Shape& input, const Shape& filter);
ImageWindow PoolingWindow(const CallContext& c, const Shape& input);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_WINDOW_H_
