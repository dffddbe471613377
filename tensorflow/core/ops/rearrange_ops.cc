// Ops that reorder, reinterpret or search a tensor's elements.

#include <utility>

#include "tensorflow/core/ops/array_shapes.h"

namespace tf {
namespace {

void ReverseShape(ShapeContext& c) {
  c.InputOfRank(1, 1);
  SameShape(c);
  if (c.value(1) == nullptr || c.input(0).rank() < 1) return;
  std::vector<bool> seen(c.input(0).rank());
  for (const int64_t given : c.value(1)->ToInts()) {
    const int axis = CanonicalAxis(given, c.input(0).rank());
    Require(!seen[axis], "axis ", axis, " is given more than once");
    seen[axis] = true;
  }
}

void ReverseSequenceShape(ShapeContext& c) {
  const Shape &x = c.input(0), lengths = c.InputOfRank(1, 1);
  const int64_t along = c.attr("seq_dim").AsInt(), batch = c.attr("batch_dim").AsInt();
  Require(along >= 0 && batch >= 0 && along != batch,
          "seq_dim and batch_dim must differ, and must not be negative");
  SameShape(c);
  if (!x.has_rank()) return;
  CanonicalAxis(along, x.rank());
  Merge(lengths, {x[CanonicalAxis(batch, x.rank())]});
}

void RollShape(ShapeContext& c) {
  Require(c.input(0).rank() != 0, "the input must have at least one axis");
  Require(Merge(c.input(1), c.input(2)).rank() <= 1, "shift and axis must be scalars or vectors");
  SameShape(c);
}

int64_t DivideSize(int64_t size, int64_t by) {
  Require(size < 0 || by < 0 || size % by == 0, "the size ", size, " is not a multiple of ", by);
  return size < 0 || by < 0 ? kUnknownDim : size / by;
}

template <bool to_depth>
void DepthShape(ShapeContext& c) {
  const std::string& format = c.attr("data_format").AsString();
  Require(format == "NHWC", "data_format ", format, " is not supported; use NHWC");
  const int64_t block = c.attr("block_size").AsInt();
  Require(block >= 2, "block_size must be at least 2, not ", block);
  const Shape x = c.InputOfRank(0, 4);
  const auto space = to_depth ? DivideSize : MultiplySizes;
  const auto depth = to_depth ? MultiplySizes : DivideSize;
  c.set_output(
      0, {x[0], space(x[1], block), space(x[2], block), depth(x[3], MultiplySizes(block, block))});
}

template <bool to_batch>
void BatchShape(ShapeContext& c) {
  const int64_t count = Merge(c.input(2), {c.InputOfRank(1, 1)[0], 2})[0];
  const Shape& x = c.input(0);
  c.set_output(0, Shape::OfRank(x.rank()));
  if (count < 0 || !x.has_rank()) return;
  Require(count < x.rank(), "blocks of ", count, " axes do not fit the shape ", x);
  const PartialInts blocks = c.ints(1).value_or(PartialInts(count));
  const PartialInts margins = c.ints(2).value_or(PartialInts(2 * count));
  Ints dims = x.dims();
  for (int i = 0; i < count; ++i) {
    const std::optional<int64_t> before = margins[2 * i], after = margins[2 * i + 1];
    Require(blocks[i].value_or(1) >= 1 && before.value_or(0) >= 0 && after.value_or(0) >= 0,
            "blocks must be positive, and margins must not be negative");
    const int64_t block = blocks[i].value_or(kUnknownDim);
    const int64_t margin = AddSizes(before.value_or(kUnknownDim), after.value_or(kUnknownDim));
    dims[0] = to_batch ? MultiplySizes(dims[0], block) : DivideSize(dims[0], block);
    if (to_batch) {
      dims[i + 1] = DivideSize(AddSizes(dims[i + 1], margin), block);
      continue;
    }
    const int64_t whole = MultiplySizes(dims[i + 1], block);
    Require(whole < 0 || margin <= whole, "cannot crop ", margin, " from a size of ", whole);
    dims[i + 1] = whole < 0 || margin < 0 ? kUnknownDim : whole - margin;
  }
  c.set_output(0, Shape(std::move(dims)));
}

void BitcastShape(ShapeContext& c) {
  const Shape& x = c.input(0);
  const int64_t from = SizeOf(c.input_type(0)), to = SizeOf(c.attr("type").AsType());
  if (from == to || !x.has_rank()) return SameShape(c);
  if (from > to) return c.set_output(0, WithAxis(x, -1, from / to));
  Require(x.rank() > 0 && (x.dims().back() == to / from || x.dims().back() == kUnknownDim),
          "the last axis must have size ", to / from, ", but the shape is ", x);
  c.set_output(0, Axes(x, 0, x.rank() - 1));
}

void EnsureShapeShape(ShapeContext& c) {
  const Shape& wanted = c.attr("shape").AsShape();
  Require(c.input(0).CompatibleWith(wanted), "the shape ", c.input(0),
          " is not compatible with the expected shape ", wanted);
  c.set_output(0, Merge(c.input(0), wanted));
  PassOnInts(c);
}

void BroadcastArgsShape(ShapeContext& c) {
  const Shape shape = Broadcast(c.ValueAsShape(0), c.ValueAsShape(1));
  c.set_output(0, {shape.rank()});
  PartialInts sizes;
  for (const int64_t size : shape.dims()) {
    sizes.push_back(size < 0 ? std::nullopt : std::optional(size));
  }
  c.set_ints(0, std::move(sizes));
}

void SelectShape(ShapeContext& c) {
  const Shape &condition = c.input(0), values = Merge(c.input(1), c.input(2));
  if (condition.rank() == 1 && values.has_rank()) {
    Require(values.rank() > 0, "a vector cannot choose between scalars");
    Merge(condition, {values[0]});
  }
  c.set_output(0, condition.rank() > 1 ? Merge(condition, values) : values);
}

void UniqueShape(ShapeContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, {kUnknownDim});
  c.set_output(1, c.InputOfRank(0, 1));
}

void BoundShape(ShapeContext& c) {
  c.set_output(0, Merge(c.InputOfRank(1, 2), {c.InputOfRank(0, 2)[0], kUnknownDim}));
}

TF_REGISTER_OP(ReverseV2, .inputs = "tensor: T; axis: Tidx", .outputs = "output: T",
               .attrs = "Tidx: index = int32; T: plain|string", .shape = ReverseShape,
               .doc = "Reverses the given axes.");

TF_REGISTER_OP(ReverseSequence, .inputs = "input: T; seq_lengths: Tlen", .outputs = "output: T",
               .attrs = "seq_dim: int; batch_dim: int = 0; T: plain|string; Tlen: index = int64",
               .shape = ReverseSequenceShape, .doc = "Reverses the start of each sequence.");

TF_REGISTER_OP(Roll, .inputs = "input: T; shift: Tshift; axis: Taxis", .outputs = "output: T",
               .attrs = "T: plain|string; Tshift: index; Taxis: index", .shape = RollShape,
               .doc = "Shifts elements along axes, and wraps them around.");

TF_REGISTER_OP(SpaceToDepth, .inputs = "input: T", .outputs = "output: T",
               .attrs = "T: plain|string; block_size: int; data_format: string = 'NHWC'",
               .shape = DepthShape<true>,
               .doc = "Moves square blocks of pixels into the channels.");

TF_REGISTER_OP(DepthToSpace, .inputs = "input: T", .outputs = "output: T",
               .attrs = "T: plain|string; block_size: int; data_format: string = 'NHWC'",
               .shape = DepthShape<false>, .doc = "Undoes SpaceToDepth.");

TF_REGISTER_OP(SpaceToBatchND, .inputs = "input: T; block_shape: Tblock_shape; paddings: Tpaddings",
               .outputs = "output: T",
               .attrs = "T: plain; Tblock_shape: index = int32; Tpaddings: index = int32",
               .shape = BatchShape<true>,
               .doc = "Pads, and makes a batch entry of each place within a block.");

TF_REGISTER_OP(BatchToSpaceND, .inputs = "input: T; block_shape: Tblock_shape; crops: Tcrops",
               .outputs = "output: T",
               .attrs = "T: plain; Tblock_shape: index = int32; Tcrops: index = int32",
               .shape = BatchShape<false>, .doc = "Undoes SpaceToBatchND.");

TF_REGISTER_OP(Bitcast, .inputs = "input: T", .outputs = "output: type",
               .attrs = "T: numeric|complex; type: numeric|complex", .shape = BitcastShape,
               .doc = "Reads the input's bytes as another type.");

TF_REGISTER_OP(EnsureShape, .inputs = "input: T", .outputs = "output: T",
               .attrs = "shape: shape; T: plain|string", .shape = EnsureShapeShape,
               .doc = "Returns its input, and fails unless that has the shape.");

TF_REGISTER_OP(BroadcastArgs, .inputs = "s0: T; s1: T", .outputs = "r0: T",
               .attrs = "T: index = int32", .shape = BroadcastArgsShape,
               .doc = "Returns the shape to which two shapes broadcast.");

TF_REGISTER_OP(Select, .inputs = "condition: bool; t: T; e: T", .outputs = "output: T",
               .attrs = "T: plain|string", .shape = SelectShape,
               .doc = "Takes t or e: as a whole, by slices of the first axis, or by elements.");

TF_REGISTER_OP(
    Unique, .inputs = "x: T", .outputs = "y: T; idx: out_idx",
    .attrs = "T: numeric|bool|string; out_idx: index = int32", .shape = UniqueShape,
    .doc = "Returns the distinct elements in their order, and the place of each in that.");

TF_REGISTER_OP(UniqueWithCounts, .inputs = "x: T", .outputs = "y: T; idx: out_idx; count: out_idx",
               .attrs = "T: numeric|bool|string; out_idx: index = int32", .shape = UniqueShape,
               .doc = "Like Unique, and counts how often each occurs.");

TF_REGISTER_OP(LowerBound, .inputs = "sorted_inputs: T; values: T", .outputs = "output: out_type",
               .attrs = "T: numeric; out_type: index = int32", .shape = BoundShape,
               .doc = "Finds the first place in a sorted row at which each value could go.");

TF_REGISTER_OP(UpperBound, .inputs = "sorted_inputs: T; values: T", .outputs = "output: out_type",
               .attrs = "T: numeric; out_type: index = int32", .shape = BoundShape,
               .doc = "Finds the last place in a sorted row at which each value could go.");

}  // namespace
}  // namespace tf
