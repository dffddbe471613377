// Ops that deal slices out to several tensors, or collect them from there.

#include <algorithm>

#include "tensorflow/core/ops/array_shapes.h"

namespace tf {
namespace {

// The shape of one of the slices of `data`, of which `indices` has one number for each.
Shape SliceShape(const Shape& data, const Shape& indices) {
  if (!data.has_rank() || !indices.has_rank()) return Shape::Unknown();
  Require(indices.rank() <= data.rank() && Axes(data, 0, indices.rank()).CompatibleWith(indices),
          "the shape of the data, ", data, ", must start with that of the indices, ", indices);
  return Axes(data, indices.rank(), data.rank());
}

void PartitionShape(ShapeContext& c) {
  Require(c.num_outputs() > 0, "num_partitions must be at least 1");
  const Shape part = WithAxis(SliceShape(c.input(0), c.input(1)), 0, kUnknownDim);
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, part);
}

void StitchShape(ShapeContext& c) {
  const int count = c.num_inputs() / 2;
  Shape slice = Shape::Unknown();
  int64_t length = 0;
  bool known = true;
  for (int i = 0; i < count; ++i) {
    slice = Merge(slice, SliceShape(c.input(count + i), c.input(i)));
    known &= c.value(i) != nullptr;
    for (const int64_t index : known ? c.value(i)->ToInts() : Ints()) {
      Require(index >= 0, "an index cannot be ", index);
      length = std::max(length, index + 1);
    }
  }
  c.set_output(0, WithAxis(slice, 0, known ? length : kUnknownDim));
}

void ConcatOffsetShape(ShapeContext& c) {
  c.InputOfRank(0, 0);
  Shape length = Shape::OfRank(1);
  for (int i = 1; i < c.num_inputs(); ++i) length = Merge(length, c.input(i));
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, length);
}

TF_REGISTER_OP(DynamicPartition, .inputs = "data: T; partitions: int32",
               .outputs = "outputs: num_partitions * T",
               .attrs = "num_partitions: int; T: plain|string", .shape = PartitionShape,
               .doc = "Sends each slice to the output that its number names.");

TF_REGISTER_OP(DynamicStitch, .inputs = "indices: N * int32; data: N * T", .outputs = "merged: T",
               .attrs = "N: int; T: plain|string", .shape = StitchShape,
               .doc = "Puts the slices of several tensors at their indices. The last one counts.");

TF_REGISTER_OP(ConcatOffset, .inputs = "concat_dim: int32; shape: N * shape_type",
               .outputs = "offset: N * shape_type", .attrs = "N: int; shape_type: index = int32",
               .shape = ConcatOffsetShape,
               .doc = "Says where tensors of these shapes begin in their concatenation.");

}  // namespace
}  // namespace tf
