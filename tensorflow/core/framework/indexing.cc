#include "tensorflow/core/framework/indexing.h"

#include <algorithm>
#include <utility>

namespace tf {

Ints IndicesBelow(int64_t size, const Tensor& indices) {
  Ints entries = indices.ToInts();
  const auto bad = std::ranges::find_if(entries, [=](int64_t i) { return i < 0 || i >= size; });
  if (bad != entries.end()) {
    Fail(Code::kInvalidArgument, "indices[", bad - entries.begin(), "] = ", *bad, " is not in [0, ",
         size, ")");
  }
  return entries;
}

IndexedRows RowsAtCoordinates(const KernelContext& c, const Shape& whole, const Tensor& indices) {
  const int rank = indices.shape().rank(), depth = indices.shape()[rank - 1];
  const int64_t length = whole.Product(depth, whole.rank());
  if (length == 0) return {{}, 0};
  const bool skips_bad = c.attr("bad_indices_policy").AsString() == "IGNORE";
  const Ints entries = indices.ToInts();
  Ints rows(indices.shape().Product(0, rank - 1));
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    for (int axis = 0; axis < depth && rows[i] >= 0; ++axis) {
      const int64_t entry = entries[i * depth + axis];
      const bool fits = entry >= 0 && entry < whole[axis];
      Require(fits || skips_bad, "indices[", i, "] has ", entry, " for axis ", axis,
              ", which does not index into shape ", whole);
      rows[i] = fits ? rows[i] * whole[axis] + entry : -1;
    }
  }
  return {std::move(rows), length};
}

IndexedRows RowsOfVariable(const Shape& whole, const Tensor& indices, const Shape& updates,
                           bool by_coordinates) {
  Ints dims = indices.shape().dims();
  Require(!by_coordinates || !dims.empty(), "the indices must have at least one axis");
  const int64_t depth = by_coordinates ? dims.back() : 1;
  if (by_coordinates) dims.pop_back();
  Require(depth >= 1 && depth <= whole.rank(), "a variable of shape ", whole,
          " cannot be indexed along ", depth, " axes");
  dims.insert(dims.end(), whole.dims().begin() + depth, whole.dims().end());
  const bool is_scalar = !by_coordinates && updates.rank() == 0;
  Require(is_scalar || updates == Shape(dims), "the updates must have shape ", Shape(dims),
          ", not ", updates);
  const Ints entries = indices.ToInts();
  Ints rows(entries.size() / depth);
  for (size_t i = 0; i < entries.size(); ++i) {
    const int64_t size = whole[i % depth];
    Require(entries[i] >= 0 && entries[i] < size, "index ", entries[i], " is not in [0, ", size,
            ")");
    rows[i / depth] = rows[i / depth] * size + entries[i];
  }
  return {std::move(rows), whole.Product(depth, whole.rank())};
}

Ints SegmentIds(const KernelContext& c) {
  Ints ids = c.input(1).ToInts();
  const int64_t segments = c.input(2).ToInt();
  for (const int64_t id : ids)
    Require(id < segments, "segment id ", id, " is out of range [0, ", segments, ")");
  return ids;
}

}  // namespace tf
