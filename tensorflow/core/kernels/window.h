// Copies between strided parts of tensors, which is all that slicing, joining and padding are.

#ifndef TENSORFLOW_CORE_KERNELS_WINDOW_H_
#define TENSORFLOW_CORE_KERNELS_WINDOW_H_

#include <cstdint>
#include <vector>

#include "tensorflow/core/framework/strides.h"
#include "tensorflow/core/framework/tensor.h"

namespace tf {

// The elements in the window, under `shape`. The result may share the memory of `x`.
Tensor ReadWindow(const Tensor& x, const Window& window, const Shape& shape);

// Copies `values`, which has as many elements as the window, into that part of `out`.
void WriteWindow(const Tensor& values, const Window& window, const Tensor& out);

// Fills `out` with the parts, which are joined along its axis `axis`.
void JoinParts(const std::vector<Tensor>& parts, int axis, const Tensor& out);

// The slices of `x` at `indices` along an axis. Each of `batches` equal parts of `x` has its own
// part of the indices, which must be in range. `out` has the result's size.
void GatherSlices(const Tensor& x, int axis, const Ints& indices, int64_t batches,
                  const Tensor& out);
Tensor GatherSlices(const Tensor& x, int axis, const Ints& indices);

// A new tensor of zeros or of empty strings.
Tensor Zeros(DType dtype, const Shape& shape);

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_WINDOW_H_
