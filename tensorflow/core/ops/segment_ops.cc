// Reductions over the rows that share an id, and counting.

#include <algorithm>
#include <limits>

#include "tensorflow/core/ops/shape_fns.h"

namespace tf {
namespace {

int64_t CountFrom(ShapeContext& c, int i) {
  Require(c.input(i).rank() <= 0, "input ", i, " must be a scalar, but has shape ", c.input(i));
  if (c.value(i) == nullptr) return kUnknownDim;
  const int64_t count = c.value(i)->ToInt();
  Require(count >= 0, "input ", i, " must not be negative, but is ", count);
  return count;
}

// The axes that the ids cover become one of `segments` rows.
void SetSegmented(ShapeContext& c, const Shape& ids, int64_t segments) {
  const Shape& data = c.input(0);
  if (!data.has_rank() || !ids.has_rank()) return;
  const auto rest = data.dims().begin() + std::min(ids.rank(), data.rank());
  Require(ids.CompatibleWith(Shape(Ints(data.dims().begin(), rest))), "the data's shape ", data,
          " does not start with that of the ids, ", ids);
  Ints dims(rest, data.dims().end());
  dims.insert(dims.begin(), segments);
  c.set_output(0, Shape(std::move(dims)));
}

void UnsortedShape(ShapeContext& c) { SetSegmented(c, c.input(1), CountFrom(c, 2)); }

void SortedShape(ShapeContext& c) {
  const Shape ids = c.InputOfRank(1, 1);
  if (c.value(1) == nullptr) return SetSegmented(c, ids, kUnknownDim);
  if (ids[0] == 0) return SetSegmented(c, ids, 0);
  const int64_t last = c.value(1)->ToInts().back();
  Require(last >= 0 && last < std::numeric_limits<int64_t>::max(), "segment id ", last,
          " is out of range");
  SetSegmented(c, ids, last + 1);
}

#define SEGMENT_OP(name, summary)                                                          \
  TF_REGISTER_OP(name, .inputs = "data: T; segment_ids: Tindices", .outputs = "output: T", \
                 .attrs = "T: numeric; Tindices: index", .shape = SortedShape,             \
                 .doc = "Returns " summary " of the rows with each id. The ids must be sorted.")

SEGMENT_OP(SegmentSum, "the sum");
SEGMENT_OP(SegmentMean, "the mean");
SEGMENT_OP(SegmentProd, "the product");
SEGMENT_OP(SegmentMax, "the maximum");
SEGMENT_OP(SegmentMin, "the minimum");

#define UNSORTED_SEGMENT_OP(name, id_types, summary)                                \
  TF_REGISTER_OP(                                                                   \
      name, .inputs = "data: T; segment_ids: Tindices; num_segments: Tnumsegments", \
      .outputs = "output: T",                                                       \
      .attrs = "T: numeric; Tindices: " id_types "; Tnumsegments: index = int32",   \
      .shape = UnsortedShape,                                                       \
      .doc = "Returns " summary " of the rows with each id. A negative id drops its row.")

UNSORTED_SEGMENT_OP(UnsortedSegmentSum, "index|int16", "the sum");
UNSORTED_SEGMENT_OP(UnsortedSegmentProd, "index", "the product");
UNSORTED_SEGMENT_OP(UnsortedSegmentMax, "index", "the maximum");
UNSORTED_SEGMENT_OP(UnsortedSegmentMin, "index", "the minimum");

void BincountShape(ShapeContext& c) {
  const Shape& weights = c.input(2);
  Require(weights.num_elements() <= 0 || weights.CompatibleWith(c.input(0)),
          "the weights must be empty or have the shape ", c.input(0), ", not ", weights);
  c.set_output(0, {CountFrom(c, 1)});
}

void DenseBincountShape(ShapeContext& c) {
  BincountShape(c);
  const Shape& values = c.input(0);
  Require(values.rank() <= 2, "the values can have at most 2 axes, but have shape ", values);
  if (values.rank() == 2) c.set_output(0, {values[0], CountFrom(c, 1)});
  if (!values.has_rank()) c.set_output(0, Shape::Unknown());
}

TF_REGISTER_OP(Bincount, .inputs = "arr: int32; size: int32; weights: T", .outputs = "bins: T",
               .attrs = "T: index|float32|float64", .shape = BincountShape,
               .doc = "Counts each value below size, or sums its weights if there are any.");

TF_REGISTER_OP(DenseBincount, .inputs = "input: Tidx; size: Tidx; weights: T",
               .outputs = "output: T",
               .attrs = "Tidx: index; T: index|float32|float64; binary_output: bool = false",
               .shape = DenseBincountShape,
               .doc = "Like Bincount, for a vector or for each row of a matrix.");

}  // namespace
}  // namespace tf
