// Hands tensors to the CUDA kernels.

#ifndef TENSORFLOW_CORE_GPU_LAUNCH_H_
#define TENSORFLOW_CORE_GPU_LAUNCH_H_

#include <initializer_list>
#include <vector>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/framework/strides.h"
#include "tensorflow/core/gpu/cuda/kernels.h"

namespace tf::gpu {

// `dtype` must be float16, or its own ComputeType.
Type TypeOf(DType dtype);

// Conditions for KernelOptions::accepts. All of them limit the ranks to what a Layout holds.
bool AnyType(const OpCall& call, Operands inputs);
bool Floats(const OpCall& call, Operands inputs);  // Judged by the first input.
bool Numbers(const OpCall& call, Operands inputs);

// A walk over `sizes`, with the strides of the output first. Axes are merged where they can be.
Layout LayoutOf(const Ints& sizes, std::initializer_list<Ints> strides);
// A walk over `out`, with each input broadcast to it.
Layout Broadcasting(const Shape& out, std::initializer_list<Shape> inputs);

// These fill `out`, which is on the GPU, as the other tensors are.
void FillWith(const Tensor& out, const Tensor& scalar_on_host);
void FillWithZeros(const Tensor& out);
void Apply(Unary op, const Tensor& out, const Tensor& x, float alpha = 0);
void Combine(Binary op, const Tensor& out, const Tensor& x, const Tensor& y, float alpha = 0);

// Copies `values`, which has as many elements as the window, into that part of `out`.
void WriteWindow(const Tensor& values, const Window& window, const Tensor& out);
// The slices of `x` at `indices` along an axis. Each place on its first `batch_dims` axes has its
// own part of the indices, which must be in range.
void GatherSlices(const Tensor& x, int axis, const Ints& indices, int batch_dims,
                  const Tensor& out);

Tensor Zeros(DType dtype, const Shape& shape);

// These may share the memory of `x`.
Tensor ReadWindow(const Tensor& x, const Window& window, const Shape& shape);
Tensor Transposed(const Tensor& x, const Ints& order);
Tensor Expanded(const Tensor& x, const Shape& shape);
Tensor Converted(const Tensor& x, DType dtype);

// The values as an int64 vector on the GPU.
Tensor Uploaded(const Ints& values);

// Folds the axes that `reduced` marks. The result has its elements in order, under some shape.
Tensor Reduced(Reduction op, Tensor x, const std::vector<bool>& reduced);

}  // namespace tf::gpu

#endif  // TENSORFLOW_CORE_GPU_LAUNCH_H_
