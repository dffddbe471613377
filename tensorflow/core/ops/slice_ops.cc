// Ops that cut tensors apart, join them, or put them into larger ones.

#include <algorithm>
#include <utility>

#include "tensorflow/core/framework/strided_slice.h"
#include "tensorflow/core/ops/array_shapes.h"

namespace tf {
namespace {

// Inputs 1 to 3 are begin, end and strides.
std::optional<StridedSlice> SliceOf(ShapeContext& c, const Shape& whole) {
  const Shape length = Merge(Merge(c.InputOfRank(1, 1), c.InputOfRank(2, 1)), c.InputOfRank(3, 1));
  if (!whole.has_rank() || !length.fully_defined()) return std::nullopt;
  Require(length[0] <= 32, "a slice can have at most 32 entries, not ", length[0]);
  const auto ints = [&](int i) { return c.ints(i).value_or(PartialInts(length[0])); };
  return ResolveStridedSlice(c.call(), whole, ints(1), ints(2), ints(3));
}

void PassOnPart(ShapeContext& c, int input, int output, StridedSlice::Axis part) {
  const std::optional<PartialInts> whole = ShapeLikeInts(c, input);
  if (!whole || c.input(input).rank() != 1 || part.begin < 0 || part.size < 0) return;
  PartialInts ints;
  for (int64_t i = 0; i < part.size; ++i) ints.push_back((*whole)[part.begin + i * part.step]);
  c.set_ints(output, std::move(ints));
}

void StridedSliceShape(ShapeContext& c) {
  const std::optional<StridedSlice> slice = SliceOf(c, c.input(0));
  if (!slice) return;
  c.set_output(0, slice->shape);
  if (!slice->axes.empty()) PassOnPart(c, 0, 0, slice->axes[0]);
}

void StridedSliceGradShape(ShapeContext& c) {
  const Shape whole = c.ValueAsShape(0);
  if (const auto slice = SliceOf(c, whole)) Merge(slice->shape, c.input(4));
  c.set_output(0, whole);
}

void StridedSliceUpdateShape(ShapeContext& c) {
  if (const auto slice = SliceOf(c, c.input(0))) {
    Require(Broadcast(c.input(4), slice->shape).CompatibleWith(slice->shape), "a value of shape ",
            c.input(4), " cannot fill a slice of shape ", slice->shape);
  }
  SameShape(c);
}

void SliceShape(ShapeContext& c) {
  const Shape length = Merge(Merge(c.InputOfRank(1, 1), c.InputOfRank(2, 1)), {c.input(0).rank()});
  if (!length.fully_defined()) return;
  const Shape x = Merge(c.input(0), Shape::OfRank(length[0]));
  const PartialInts begin = c.ints(1).value_or(PartialInts(x.rank()));
  const PartialInts size = c.ints(2).value_or(PartialInts(x.rank()));
  Ints dims;
  for (int i = 0; i < x.rank(); ++i) {
    const int64_t first = begin[i].value_or(0), count = size[i].value_or(-1);
    Require(first >= 0 && count >= -1 && (x[i] < 0 || std::max<int64_t>(count, 0) <= x[i] - first),
            "a slice from ", first, " of size ", count, " does not fit axis ", i, " of ", x);
    dims.push_back(size[i] == -1 && begin[i] && x[i] >= 0 ? x[i] - first : count);
  }
  c.set_output(0, Shape(dims));
  if (x.rank() == 1) PassOnPart(c, 0, 0, {begin[0].value_or(kUnknownDim), 1, dims[0]});
}

void ConcatShape(ShapeContext& c) {
  const int count = c.num_inputs() - 1;
  const std::optional<int64_t> axis = SingleInt(c, count);
  Shape rest = Shape::Unknown();
  int64_t total = 0;
  for (int i = 0; i < count; ++i) {
    const Shape& part = c.input(i);
    Require(part.rank() != 0, "scalars cannot be concatenated; use tf.stack");
    const Shape others = axis ? WithSize(part, *axis, kUnknownDim) : Shape::OfRank(part.rank());
    Require(rest.CompatibleWith(others), "input ", i, " has shape ", part, ", which must match ",
            rest, " in all axes but the one that is joined");
    rest = Merge(rest, others);
    total = AddSizes(total, axis && part.has_rank() ? part[CanonicalAxis(*axis, part.rank())] : -1);
  }
  c.set_output(0, axis ? WithSize(rest, *axis, total) : rest);
  if (rest.rank() != 1) return;
  PartialInts ints;
  for (int i = 0; i < count; ++i) {
    const std::optional<PartialInts> part = ShapeLikeInts(c, i);
    if (!part) return;
    ints.insert(ints.end(), part->begin(), part->end());
  }
  c.set_ints(0, std::move(ints));
}

// Gives the size of the axis that is split, and sets the outputs as if all sizes were unknown.
int64_t StartSplit(ShapeContext& c, const Shape& x, std::optional<int64_t> axis) {
  Require(c.num_outputs() > 0, "num_split must be at least 1");
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, Shape::OfRank(x.rank()));
  return axis && x.has_rank() ? x[CanonicalAxis(*axis, x.rank())] : kUnknownDim;
}

void SplitShape(ShapeContext& c) {
  const std::optional<int64_t> axis = SingleInt(c, 0);
  const int64_t total = StartSplit(c, c.input(1), axis), count = c.num_outputs();
  Require(total < 0 || total % count == 0, "an axis of size ", total,
          " cannot be split evenly into ", count, " parts");
  for (int i = 0; i < count && axis; ++i) {
    c.set_output(i, WithSize(c.input(1), *axis, total < 0 ? total : total / count));
  }
}

void SplitVShape(ShapeContext& c) {
  const std::optional<int64_t> axis = SingleInt(c, 2);
  const int64_t total = StartSplit(c, c.input(0), axis);
  Merge(c.InputOfRank(1, 1), {c.num_outputs()});
  const PartialInts sizes = c.ints(1).value_or(PartialInts(c.num_outputs()));
  const int64_t free = std::ranges::count(sizes, std::optional<int64_t>(-1));
  Require(free <= 1, "only one of the sizes may be -1");
  int64_t given = 0;
  for (const std::optional<int64_t> size : sizes) {
    Require(size.value_or(0) >= -1, "the size of a part cannot be ", size.value_or(0));
    if (size != -1) given = AddSizes(given, size.value_or(kUnknownDim));
  }
  const bool known = total >= 0 && given >= 0;
  Require(!known || given == total || (free && given < total), "the sizes add up to ", given,
          ", but the axis has size ", total);
  for (int i = 0; i < c.num_outputs() && axis; ++i) {
    const int64_t size = sizes[i] == -1 && known ? total - given : sizes[i].value_or(kUnknownDim);
    c.set_output(i, WithSize(c.input(0), *axis, size));
  }
}

void TileShape(ShapeContext& c) {
  const int64_t rank = Merge(c.InputOfRank(1, 1), {c.input(0).rank()})[0];
  Ints dims = Merge(c.input(0), Shape::OfRank(rank)).dims();
  const Shape multiples = Merge(c.ValueAsShape(1), Shape::OfRank(rank));
  for (int i = 0; i < rank; ++i) dims[i] = MultiplySizes(dims[i], multiples[i]);
  if (rank >= 0) c.set_output(0, Shape(std::move(dims)));
}

// Sets each size to `resize(size, before, after)` where all three are known.
void ResizeByPaddings(ShapeContext& c,
                      int64_t (*resize)(ShapeContext&, int64_t, int64_t, int64_t)) {
  const Shape wanted{c.input(0).rank(), 2};
  Require(c.input(1).CompatibleWith(wanted), "paddings must have shape ", wanted, ", not ",
          c.input(1));
  const int64_t rank = Merge(c.input(1), wanted)[0];
  if (rank < 0) return;
  Ints dims = Merge(c.input(0), Shape::OfRank(rank)).dims();
  const PartialInts pads = c.ints(1).value_or(PartialInts(2 * rank));
  for (int i = 0; i < rank; ++i) {
    const std::optional<int64_t> before = pads[2 * i], after = pads[2 * i + 1];
    Require(before.value_or(0) >= 0 && after.value_or(0) >= 0, "paddings must not be negative");
    dims[i] = before && after && dims[i] >= 0 ? resize(c, dims[i], *before, *after) : kUnknownDim;
  }
  c.set_output(0, Shape(std::move(dims)));
}

int64_t Padded(ShapeContext&, int64_t size, int64_t before, int64_t after) {
  return AddSizes(size, AddSizes(before, after));
}

void PadShape(ShapeContext& c) {
  if (c.num_inputs() > 2) c.InputOfRank(2, 0);
  ResizeByPaddings(c, Padded);
}

template <bool grow>
void MirrorPadShape(ShapeContext& c) {
  const std::string& mode = c.attr("mode").AsString();
  Require(mode == "REFLECT" || mode == "SYMMETRIC", "mode must be REFLECT or SYMMETRIC, not ",
          mode);
  ResizeByPaddings(c, [](ShapeContext& c, int64_t size, int64_t before, int64_t after) {
    const int64_t inner = grow ? size : size - AddSizes(before, after);
    const int64_t most = inner - (c.attr("mode").AsString() == "REFLECT");
    Require(std::max(before, after) <= most, "an axis of size ", inner,
            " is too short to mirror paddings of ", before, " and ", after);
    return grow ? Padded(c, size, before, after) : inner;
  });
}

#define SLICE_ATTRS                                                                          \
  "begin_mask: int = 0; end_mask: int = 0; ellipsis_mask: int = 0; new_axis_mask: int = 0; " \
  "shrink_axis_mask: int = 0"

TF_REGISTER_OP(StridedSlice, .inputs = "input: T; begin: Index; end: Index; strides: Index",
               .outputs = "output: T", .attrs = "T: plain|string; Index: int16|index; " SLICE_ATTRS,
               .shape = StridedSliceShape, .doc = "Takes what a subscript selects in NumPy.");

TF_REGISTER_OP(StridedSliceGrad,
               .inputs = "shape: Index; begin: Index; end: Index; strides: Index; dy: T",
               .outputs = "output: T", .attrs = "T: plain; Index: index; " SLICE_ATTRS,
               .shape = StridedSliceGradShape, .doc = "Returns zeros, with dy in a strided slice.");

TF_REGISTER_OP(TensorStridedSliceUpdate,
               .inputs = "input: T; begin: Index; end: Index; strides: Index; value: T",
               .outputs = "output: T", .attrs = "T: plain|string; Index: index; " SLICE_ATTRS,
               .shape = StridedSliceUpdateShape,
               .doc = "Returns a copy of the input, with a value broadcast into a strided slice.");

TF_REGISTER_OP(Slice, .inputs = "input: T; begin: Index; size: Index", .outputs = "output: T",
               .attrs = "T: plain|string; Index: index", .shape = SliceShape,
               .doc = "Takes a box of the input. A size of -1 reaches to the end of its axis.");

TF_REGISTER_OP(ConcatV2, .inputs = "values: N * T; axis: Tidx", .outputs = "output: T",
               .attrs = "N: int; T: plain|string; Tidx: index = int32", .shape = ConcatShape,
               .doc = "Joins tensors along an axis.");

TF_REGISTER_OP(Split, .inputs = "split_dim: int32; value: T", .outputs = "output: num_split * T",
               .attrs = "num_split: int; T: plain|string", .shape = SplitShape,
               .doc = "Cuts a tensor into equal parts along an axis.");

TF_REGISTER_OP(SplitV, .inputs = "value: T; size_splits: Tlen; split_dim: int32",
               .outputs = "output: num_split * T",
               .attrs = "num_split: int; T: plain|string; Tlen: int8|index = int64",
               .shape = SplitVShape, .doc = "Cuts a tensor into parts of the given sizes.");

TF_REGISTER_OP(Tile, .inputs = "input: T; multiples: Tmultiples", .outputs = "output: T",
               .attrs = "T: plain|string; Tmultiples: index = int32", .shape = TileShape,
               .doc = "Repeats the whole input along each axis.");

TF_REGISTER_OP(Pad, .inputs = "input: T; paddings: Tpaddings", .outputs = "output: T",
               .attrs = "T: plain|string; Tpaddings: index = int32", .shape = PadShape,
               .doc = "Adds zeros before and after each axis.");

TF_REGISTER_OP(PadV2, .inputs = "input: T; paddings: Tpaddings; constant_values: T",
               .outputs = "output: T", .attrs = "T: plain|string; Tpaddings: index = int32",
               .shape = PadShape, .doc = "Adds copies of a scalar before and after each axis.");

TF_REGISTER_OP(MirrorPad, .inputs = "input: T; paddings: Tpaddings", .outputs = "output: T",
               .attrs = "T: plain|string; Tpaddings: index = int32; mode: string",
               .shape = MirrorPadShape<true>, .doc = "Extends each axis with its mirror image.");

TF_REGISTER_OP(MirrorPadGrad, .inputs = "input: T; paddings: Tpaddings", .outputs = "output: T",
               .attrs = "T: numeric; Tpaddings: index = int32; mode: string",
               .shape = MirrorPadShape<false>,
               .doc = "Adds the margins of a MirrorPad to the elements that they mirror.");

}  // namespace
}  // namespace tf
