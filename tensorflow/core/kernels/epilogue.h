// The bias, addend and activation of a fused op, for parts of its output while they are in cache.

#ifndef TENSORFLOW_CORE_KERNELS_EPILOGUE_H_
#define TENSORFLOW_CORE_KERNELS_EPILOGUE_H_

#include <cstdint>

#include "tensorflow/core/framework/fusion.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/product_loops.h"

namespace tf {

// Applies an activation to n elements, in place.
void Activate(Activation activation, float alpha, DType dtype, void* x, int64_t n);

// It sees the output as a matrix with a column for each channel. By default it does nothing.
struct Epilogue {
  static Epilogue Of(const KernelContext& fused);

  // What the float32 loops can do as they store a block, from its first element and column on.
  Finish FinishAt(int64_t element, int64_t col) const;
  // What is left to do for such a block afterwards.
  void Complete(float* block, int64_t rows, int64_t cols, int64_t stride) const;
  // All of it, in any type and in parallel, on an output that holds the bare product.
  void Apply(const Tensor& out) const;

  Fusion fusion;
  Tensor bias, addend;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_EPILOGUE_H_
