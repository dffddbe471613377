// Hands tensors to the CUDA kernels.

#ifndef TENSORFLOW_CORE_GPU_LAUNCH_H_
#define TENSORFLOW_CORE_GPU_LAUNCH_H_

#include <initializer_list>
#include <vector>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/gpu/cuda/kernels.h"

namespace tf::gpu {

// `dtype` must be its own ComputeType.
Type TypeOf(DType dtype);

// Conditions for KernelOptions::accepts. All of them limit the ranks to what a Layout holds.
bool AnyType(const OpCall& call, Operands inputs);
bool Floats(const OpCall& call, Operands inputs);  // Judged by the first input.
bool Numbers(const OpCall& call, Operands inputs);

// The strides with which an array of `shape` is read when it is broadcast to `rank` axes.
Ints StridesOf(const Shape& shape, int rank);

// A walk over `sizes`, with the strides of the output first. Axes are merged where they can be.
Layout LayoutOf(const Ints& sizes, std::initializer_list<Ints> strides);
// A walk over `out`, with each input broadcast to it.
Layout Broadcasting(const Shape& out, std::initializer_list<Shape> inputs);

// These fill `out`, which is on the GPU, as the other tensors are.
void FillWith(const Tensor& out, const Tensor& scalar_on_host);
void FillWithZeros(const Tensor& out);
void BroadcastInto(const Tensor& out, const Tensor& x);
void Combine(Binary op, const Tensor& out, const Tensor& x, const Tensor& y, float alpha = 0);

// `x` itself if it has that shape or type.
Tensor Expanded(const Tensor& x, const Shape& shape);
Tensor Converted(const Tensor& x, DType dtype);

// The values as an int64 vector on the GPU.
Tensor Uploaded(const Ints& values);

// Folds the axes that `reduced` marks. The result has its elements in order, under some shape.
Tensor Reduced(Reduction op, Tensor x, const std::vector<bool>& reduced);

}  // namespace tf::gpu

#endif  // TENSORFLOW_CORE_GPU_LAUNCH_H_
