// Makes element-wise kernels from loops, or from functions of single elements.

#ifndef TENSORFLOW_CORE_KERNELS_ELEMENTWISE_H_
#define TENSORFLOW_CORE_KERNELS_ELEMENTWISE_H_

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/broadcast.h"
#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/kernels/walk.h"

namespace tf {

inline void RunUnary(KernelContext& c, UnaryLoop loop) {
  ApplyUnary(loop, c.input(0), c.AllocateInPlace(0));
}

inline void RunBinary(KernelContext& c, BinaryLoop loop) {
  Combine(loop, c.input(0), c.input(1), c.AllocateInPlace(0));
}

template <UnaryLoop Loops::* loop>
void Unary(KernelContext& c) {
  RunUnary(c, LoopsFor(c.input(0).dtype()).*loop);
}

template <BinaryLoop Loops::* loop>
void Binary(KernelContext& c) {
  RunBinary(c, LoopsFor(c.input(0).dtype()).*loop);
}

template <auto f>
void FloatingUnary(KernelContext& c) {
  RunUnary(c, c.input_type(0) == DType::kFloat32 ? ScalarUnary<float, f> : ScalarUnary<double, f>);
}

template <auto f>
void FloatingBinary(KernelContext& c) {
  RunBinary(c,
            c.input_type(0) == DType::kFloat32 ? ScalarBinary<float, f> : ScalarBinary<double, f>);
}

template <auto f>
void NumericUnary(KernelContext& c) {
  RunUnary(c, VisitNumeric(c.input_type(0),
                           []<typename T>(T) -> UnaryLoop { return ScalarUnary<T, f>; }));
}

template <auto f>
void NumericBinary(KernelContext& c) {
  RunBinary(c, VisitNumeric(c.input_type(0),
                            []<typename T>(T) -> BinaryLoop { return ScalarBinary<T, f>; }));
}

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_ELEMENTWISE_H_
