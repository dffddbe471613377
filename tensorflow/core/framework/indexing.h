// Reads and checks the indices of gathers and scatters. The kernels of every device do that on the
// host, so a bad index raises the same error on each.

#ifndef TENSORFLOW_CORE_FRAMEWORK_INDEXING_H_
#define TENSORFLOW_CORE_FRAMEWORK_INDEXING_H_

#include <cstdint>

#include "tensorflow/core/framework/kernel.h"

namespace tf {

// Slices of a tensor that is read as a matrix whose rows have `length` elements.
struct IndexedRows {
  Ints rows;  // A negative one is to be skipped.
  int64_t length;
};

// The elements of `indices`, each of which must be in [0, size).
Ints IndicesBelow(int64_t size, const Tensor& indices);

// For GatherNd, ScatterNd and their kin, whose attr `bad_indices_policy` it obeys. The last axis of
// `indices` holds coordinates in `whole`.
IndexedRows RowsAtCoordinates(const KernelContext& c, const Shape& whole, const Tensor& indices);

// For the updates of a variable of shape `whole`, whose shape it checks too. Unless they go by
// coordinates, one scalar may stand for them all.
IndexedRows RowsOfVariable(const Shape& whole, const Tensor& indices, const Shape& updates,
                           bool by_coordinates);

// For UnsortedSegmentSum and its kin: the segment of each row, or a negative number for none.
Ints SegmentIds(const KernelContext& c);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_INDEXING_H_
