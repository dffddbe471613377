// Convolutions and batch normalization by cuDNN, which is opened when the first one is needed.
// Each function queues its work. All tensors are dense, on the GPU, and not empty.

#ifndef TENSORFLOW_CORE_GPU_CUDNN_H_
#define TENSORFLOW_CORE_GPU_CUDNN_H_

#include <compare>

#include "tensorflow/core/framework/tensor.h"

namespace tf::gpu {

// Whether the library could be opened. If not, the first call says so on the standard error stream.
bool HasCudnn();

// A filter is laid out as the images are, with its output channels in the place of their batch.
struct Convolution {
  struct Axis {
    int input, output, size, stride, dilation;
    int padding;  // On each side.
    auto operator<=>(const Axis&) const = default;
  };

  DType dtype;
  bool channels_first;
  int batch, in_channels, out_channels, groups;
  Axis rows, cols;
  auto operator<=>(const Convolution&) const = default;
};

enum class Pass {
  kForward,         // From the images and the filter.
  kBackwardInput,   // From the filter and the output's gradient.
  kBackwardFilter,  // From the images and the output's gradient.
};

void Convolve(Pass pass, const Convolution& convolution, const Tensor& a, const Tensor& b,
              const Tensor& out);

// Of float32 images, and with vectors that have a number for each channel.
struct BatchNorm {
  bool channels_first;
  int batch, channels, pixels;
  float epsilon;

  // Fills `y`, `mean` and `unbiased_variance`.
  void Train(const Tensor& x, const Tensor& scale, const Tensor& offset, const Tensor& y,
             const Tensor& mean, const Tensor& unbiased_variance) const;
  // Fills `y`.
  void Infer(const Tensor& x, const Tensor& scale, const Tensor& offset, const Tensor& mean,
             const Tensor& variance, const Tensor& y) const;
  // The gradient of Train. It fills the last three.
  void Backward(const Tensor& x, const Tensor& dy, const Tensor& scale, const Tensor& mean,
                const Tensor& inverse_deviation, const Tensor& dx, const Tensor& d_scale,
                const Tensor& d_offset) const;
};

}  // namespace tf::gpu

#endif  // TENSORFLOW_CORE_GPU_CUDNN_H_
