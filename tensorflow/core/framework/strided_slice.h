// Works out which elements the begin, end, strides and masks of a strided slice select.

#ifndef TENSORFLOW_CORE_FRAMEWORK_STRIDED_SLICE_H_
#define TENSORFLOW_CORE_FRAMEWORK_STRIDED_SLICE_H_

#include <vector>

#include "tensorflow/core/framework/op_call.h"

namespace tf {

struct StridedSlice {
  // One axis of the input. In a graph, `begin` and `size` may be kUnknownDim.
  struct Axis {
    int64_t begin;
    int64_t step;
    int64_t size;
  };

  std::vector<Axis> axes;
  Shape shape;  // The result's, with the new axes and without the shrunk ones.
};

// Takes the five masks from `call`. `input` must have a rank. Fails if the slice does not fit it.
StridedSlice ResolveStridedSlice(const OpCall& call, const Shape& input, const PartialInts& begin,
                                 const PartialInts& end, const PartialInts& strides);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_STRIDED_SLICE_H_
