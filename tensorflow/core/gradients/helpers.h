// Pieces that many gradients share. Each uses static shapes where they are known, and emits ops
// that find them out where they are not.

#ifndef TENSORFLOW_CORE_GRADIENTS_HELPERS_H_
#define TENSORFLOW_CORE_GRADIENTS_HELPERS_H_

#include "tensorflow/core/framework/gradient.h"

namespace tf {

// The shape of `x` as an int64 vector.
Expr ShapeOf(const Expr& x);

// The same in the type of some indices, int32 or int64.
Expr ShapeOf(const Expr& x, DType dtype);

// A fully defined shape as a constant of that type, with the emitter of `any`.
Expr Sizes(const Expr& any, const Shape& shape, DType dtype);

Expr ReshapeLike(const Expr& x, const Expr& like);
Expr BroadcastLike(const Expr& x, const Expr& like);

// Sums `grad` over the axes along which `like` was broadcast to it.
Expr Unbroadcast(const Expr& grad, const Expr& like);

// Reduces with an op such as "Sum", and keeps the axes with size 1.
Expr ReduceKeepingDims(const char* op, const Expr& x, const Expr& axes);

Expr CastLike(const Expr& x, const Expr& like);
Expr Select(const Expr& condition, const Expr& yes, const Expr& no);

// For each element, the product of the others along `axis`. It divides by nothing, so it holds at
// zeros and infinities too.
Expr ProductOfOthers(const Expr& x, int axis);

// Zeros of an int64 `shape`, to which `updates` are added at `indices`: the inverse of GatherNd.
Expr ScatterAdd(const Expr& indices, const Expr& updates, const Expr& shape);

// The gradient of GatherV2 by its params, which have the int64 `shape`.
Expr GatherGradient(const Expr& grad, const Expr& shape, const Expr& indices, const Expr& axis,
                    int64_t batch_dims);

// The gradient of a gather along axis 0 by its params, which have the int32 `dense_shape`, known as
// far as `shape` says. `indices` have any rank.
Value GatheredRows(const Expr& grad, const Expr& indices, const Expr& dense_shape,
                   const Shape& shape);

// The gradient function of an op that returns its input.
void PassGradient(GradientContext& c);

}  // namespace tf

#endif  // TENSORFLOW_CORE_GRADIENTS_HELPERS_H_
