// Shape functions that several families of ops share.

#ifndef TENSORFLOW_CORE_OPS_SHAPE_FNS_H_
#define TENSORFLOW_CORE_OPS_SHAPE_FNS_H_

#include "tensorflow/core/framework/op_call.h"
#include "tensorflow/core/platform/error.h"

namespace tf {

inline void NoOutputs(ShapeContext&) {}

inline void SameShape(ShapeContext& c) { c.set_output(0, c.input(0)); }

// The output is all inputs, broadcast together.
inline void BroadcastShape(ShapeContext& c) {
  Shape shape = Broadcast(c.input(0), c.input(1));
  for (int i = 2; i < c.num_inputs(); ++i) shape = Broadcast(shape, c.input(i));
  c.set_output(0, std::move(shape));
}

}  // namespace tf

#endif  // TENSORFLOW_CORE_OPS_SHAPE_FNS_H_
