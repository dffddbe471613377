// Inner loops over contiguous memory. Their types are erased, so that the code for broadcasting,
// reducing and threading around them is compiled once, not once for each op and type.

#ifndef TENSORFLOW_CORE_KERNELS_LOOPS_H_
#define TENSORFLOW_CORE_KERNELS_LOOPS_H_

#include <cstdint>

#include "tensorflow/core/framework/dtype.h"

namespace tf {

// The output may be the very memory of an input.
using UnaryLoop = void (*)(const void* x, void* out, int64_t n);

// An input that does not `step` is one element, used n times.
using BinaryLoop = void (*)(const void* x, bool x_steps, const void* y, bool y_steps, void* out,
                            int64_t n);

// Combines n >= 1 elements into one.
using FoldLoop = void (*)(const void* x, void* out, int64_t n);

// Turns `rows` rows of `classes` >= 1 logits into probabilities, their logarithms, or both.
// Either output may be null.
using SoftmaxLoop = void (*)(const void* logits, void* probabilities, void* logarithms,
                             int64_t rows, int64_t classes);

// The loops of one numeric type. Those that make no sense for integers are null there.
struct Loops {
  UnaryLoop neg, abs, square, relu, sqrt, rsqrt, reciprocal, exp, log, tanh, sigmoid, log1p, erf,
      erfc;
  BinaryLoop add, sub, mul, div, max, min, relu_grad, squared_difference, tanh_grad, sigmoid_grad;
  BinaryLoop equal, not_equal, less, less_equal;  // These write bools.
  FoldLoop fold_add, fold_mul, fold_max, fold_min;
  SoftmaxLoop softmax;
};

const Loops& LoopsFor(DType dtype);

// The loops for the widest vectors that this CPU has.
const Loops& Float32Loops();
const Loops& Float64Loops();

// Where complex numbers have no such operation, the loop fails with kUnimplemented.
const Loops& ComplexLoops(DType dtype);

// These make loops from a function of single elements.
template <typename T, auto f>
void ScalarUnary(const void* x, void* out, int64_t n) {
  for (int64_t i = 0; i < n; ++i) {
    static_cast<decltype(f(T{}))*>(out)[i] = f(static_cast<const T*>(x)[i]);
  }
}

template <typename T, auto f>
void ScalarBinary(const void* x, bool x_steps, const void* y, bool y_steps, void* out, int64_t n) {
  const T* a = static_cast<const T*>(x);
  const T* b = static_cast<const T*>(y);
  auto* result = static_cast<decltype(f(T{}, T{}))*>(out);
  if (x_steps && y_steps) {  // The compiler can vectorize this one.
    for (int64_t i = 0; i < n; ++i) result[i] = f(a[i], b[i]);
    return;
  }
  for (int64_t i = 0; i < n; ++i, a += x_steps, b += y_steps) result[i] = f(*a, *b);
}

template <typename T, auto f>
void ScalarFold(const void* x, void* out, int64_t n) {
  const T* in = static_cast<const T*>(x);
  T result = in[0];
  for (int64_t i = 1; i < n; ++i) result = f(result, in[i]);
  *static_cast<T*>(out) = result;
}

inline constexpr auto kAnd = [](bool x, bool y) { return x && y; };
inline constexpr auto kOr = [](bool x, bool y) { return x || y; };

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_LOOPS_H_
