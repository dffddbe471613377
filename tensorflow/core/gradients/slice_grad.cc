// Gradients of the ops that cut, join, pad, gather and scatter.

#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

Attrs Masks(GradientContext& c) {
  Attrs masks;
  for (const char* name :
       {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}) {
    masks.push_back({name, c.attr(name)});
  }
  return masks;
}

Expr SliceOfGrad(GradientContext& c) {
  return Emit("StridedSlice", {c.grad(), c.input(1), c.input(2), c.input(3)}, Masks(c));
}

void StridedSliceGrad(GradientContext& c) {
  const Expr shape = ShapeOf(c.input());
  const auto index = [&](int i) { return CastLike(c.input(i), shape); };
  c.Set(0, Emit("StridedSliceGrad", {shape, index(1), index(2), index(3), c.grad()}, Masks(c)));
}

void StridedSliceUpdateGrad(GradientContext& c) {
  const Expr grad = c.grad();
  c.Set(0, Emit("TensorStridedSliceUpdate",
                {grad, c.input(1), c.input(2), c.input(3), grad.Scalar(0)}, Masks(c)));
  if (c.needs(4)) c.Set(4, Unbroadcast(SliceOfGrad(c), c.input(4)));
}

void SliceGrad(GradientContext& c) {
  const Expr before = c.input(1);
  const Expr after =
      ShapeOf(c.input(), before.dtype()) - ShapeOf(c.output(), before.dtype()) - before;
  c.Set(0, Emit("Pad", {c.grad(), Emit("Pack", {before, after}, {{"axis", 1}})}));
}

void PadGrad(GradientContext& c) {
  const Expr paddings = c.input(1);
  const Expr before = Emit("Unpack", {paddings}, {{"num", 2}, {"axis", 1}});
  c.Set(0, Emit("Slice", {c.grad(), before, ShapeOf(c.input(), paddings.dtype())}));
}

void ConcatGrad(GradientContext& c) {
  const int count = c.num_inputs() - 1;
  const Expr axis = c.input(count), one = axis.Indices({1});
  const Tensor* known = axis.value()->operand().value;
  const Expr output = c.output();
  const auto sizes = [&]() -> Expr {
    if (known != nullptr && output.shape().fully_defined()) {
      const int along = CanonicalAxis(known->ToInt(), output.shape().rank());
      Ints all;
      for (int i = 0; i < count; ++i) all.push_back(c.input(i).shape()[along]);
      return axis.Indices(all);
    }
    const Expr at = Emit("Reshape", {CastLike(axis, one), one});
    std::vector<Expr> all;
    for (int i = 0; i < count; ++i) {
      all.push_back(
          Emit("StridedSlice", {ShapeOf(c.input(i)), at, at, one}, {{"shrink_axis_mask", 1}}));
    }
    return EmitAll("Pack", all, {}).front();
  };
  const Expr inputs[] = {c.grad(), sizes(), Emit("Cast", {axis}, {{"DstT", DType::kInt32}})};
  const std::vector<Expr> parts = EmitAll("SplitV", inputs, {{"num_split", count}});
  for (int i = 0; i < count; ++i) c.Set(i, parts[i]);
}

template <int value, int split_dim>
void SplitGrad(GradientContext& c) {
  if (c.num_outputs() == 1) return c.Set(value, c.grad());
  std::vector<Expr> inputs;
  for (int i = 0; i < c.num_outputs(); ++i) inputs.push_back(c.grad(i));
  inputs.push_back(c.input(split_dim));
  c.Set(value, EmitAll("ConcatV2", inputs, {}).front());
}

void TileGrad(GradientContext& c) {
  const Expr shape = ShapeOf(c.input());
  const Expr pairs = Emit("Pack", {CastLike(c.input(1), shape), shape}, {{"axis", 1}});
  const Expr split = Emit("Reshape", {pairs, shape.Indices({-1})});
  const Expr rank = Emit("Size", {split}, {{"out_type", DType::kInt64}});
  const Expr axes = Emit("Range", {shape.Scalar(0), rank, shape.Scalar(2)});
  c.Set(0, ReshapeLike(Emit("Sum", {Emit("Reshape", {c.grad(), split}), axes}), c.input()));
}

template <bool grow>
void MirrorGrad(GradientContext& c) {
  c.Set(0, Emit(grow ? "MirrorPadGrad" : "MirrorPad", {c.grad(), c.input(1)},
                {{"mode", c.attr("mode")}}));
}

void SetRows(GradientContext& c, const Expr& indices) {
  const Expr params = c.input();
  c.SetRaw(0, GatheredRows(c.grad(), indices, ShapeOf(params, DType::kInt32), params.shape()));
}

// As in TensorFlow, an axis that is counted from the end gives a dense gradient.
void GatherGrad(GradientContext& c) {
  const Tensor* axis = c.input(2).value()->operand().value;
  if (axis != nullptr && axis->ToInt() == 0) return SetRows(c, c.input(1));
  c.Set(0, GatherGradient(c.grad(), ShapeOf(c.input()), c.input(1), c.input(2),
                          c.attr("batch_dims").AsInt()));
}

Attrs Policy(GradientContext& c) { return {{"bad_indices_policy", c.attr("bad_indices_policy")}}; }

void GatherNdGrad(GradientContext& c) {
  const Expr shape = ShapeOf(c.input()), indices = c.input(1);
  if (c.attr("bad_indices_policy").AsString() == "IGNORE") {
    return c.Set(0, Emit("ScatterNd", {CastLike(indices, shape), c.grad(), shape}, Policy(c)));
  }
  if (indices.shape().rank() == 2 && indices.shape()[1] == 1) return SetRows(c, indices);
  c.Set(0, ScatterAdd(indices, c.grad(), shape));
}

Expr Pick(GradientContext& c, const Expr& from, int indices) {
  return Emit("GatherNd", {from, c.input(indices)}, Policy(c));
}

void TensorScatterUpdateGrad(GradientContext& c) {
  const Expr zeros = Emit("ZerosLike", {c.input(2)});
  c.Set(0, Emit("TensorScatterUpdate", {c.grad(), c.input(1), zeros}, Policy(c)));
  c.Set(2, Pick(c, c.grad(), 1));
}

template <bool add>
void TensorScatterSumGrad(GradientContext& c) {
  c.Set(0, c.grad());
  c.Set(2, add ? Pick(c, c.grad(), 1) : -Pick(c, c.grad(), 1));
}

// All that tie for an element of the result share its gradient.
void TensorScatterExtremeGrad(GradientContext& c) {
  const Expr y = c.output();
  const Expr kept = CastLike(Emit("Equal", {c.input(0), y}), y);
  const Expr taken = CastLike(Emit("Equal", {c.input(2), Pick(c, y, 1)}), y);
  const Expr share = c.grad() / Emit("TensorScatterAdd", {kept, c.input(1), taken}, Policy(c));
  c.Set(0, share * kept);
  c.Set(2, Pick(c, share, 1) * taken);
}

void PartitionGrad(GradientContext& c) {
  const Expr numbers = c.input(1);
  const Expr places =
      Emit("Range", {numbers.Scalar(0), Emit("Size", {numbers}), numbers.Scalar(1)});
  const Expr dealt[] = {ReshapeLike(places, numbers), numbers};
  std::vector<Expr> inputs =
      EmitAll("DynamicPartition", dealt, {{"num_partitions", c.num_outputs()}});
  for (int i = 0; i < c.num_outputs(); ++i) inputs.push_back(c.grad(i));
  c.Set(0, ReshapeLike(EmitAll("DynamicStitch", inputs, {}).front(), c.input()));
}

// Of the slices with one index only the last is kept. Stitching their serial numbers tells which.
void StitchGrad(GradientContext& c) {
  const int count = c.num_inputs() / 2;
  const Expr zero = c.input(0).Scalar(0), one = zero.Scalar(1);
  std::vector<Expr> inputs;
  for (int i = 0; i < count; ++i) inputs.push_back(c.input(i));
  Expr first = zero;
  for (int i = 0; i < count; ++i) {
    const Expr end = first + Emit("Size", {c.input(i)});
    inputs.push_back(ReshapeLike(Emit("Range", {first, end, one}), c.input(i)));
    first = end;
  }
  const Expr kept = EmitAll("DynamicStitch", inputs, {}).front();
  const Expr inner_axes = Emit("Fill", {Emit("Pack", {Emit("Rank", {c.grad()}) - one}), one});
  for (int i = 0; i < count; ++i) {
    if (!c.needs(count + i)) continue;
    const Expr is_kept =
        Emit("Equal", {Emit("GatherV2", {kept, c.input(i), zero}), inputs[count + i]});
    const Expr sizes = Emit("ConcatV2", {ShapeOf(is_kept, DType::kInt32), inner_axes, zero});
    const Expr grad = Emit("GatherV2", {c.grad(), c.input(i), zero});
    c.Set(count + i, ReshapeLike(grad * CastLike(Emit("Reshape", {is_kept, sizes}), grad), grad));
  }
}

TF_REGISTER_GRADIENT(StridedSlice, StridedSliceGrad);
TF_REGISTER_GRADIENT(StridedSliceGrad, [](GradientContext& c) { c.Set(4, SliceOfGrad(c)); });
TF_REGISTER_GRADIENT(TensorStridedSliceUpdate, StridedSliceUpdateGrad);
TF_REGISTER_GRADIENT(Slice, SliceGrad);
TF_REGISTER_GRADIENT(Pad, PadGrad);
TF_REGISTER_GRADIENT(PadV2, PadGrad);
TF_REGISTER_GRADIENT(ConcatV2, ConcatGrad);
TF_REGISTER_GRADIENT(Split, SplitGrad<1, 0>);
TF_REGISTER_GRADIENT(SplitV, SplitGrad<0, 2>);
TF_REGISTER_GRADIENT(Tile, TileGrad);
TF_REGISTER_GRADIENT(MirrorPad, MirrorGrad<true>);
TF_REGISTER_GRADIENT(MirrorPadGrad, MirrorGrad<false>);
TF_REGISTER_GRADIENT(GatherV2, GatherGrad);
TF_REGISTER_GRADIENT(GatherNd, GatherNdGrad);
TF_REGISTER_GRADIENT(ScatterNd, [](GradientContext& c) { c.Set(1, Pick(c, c.grad(), 0)); });
TF_REGISTER_GRADIENT(TensorScatterUpdate, TensorScatterUpdateGrad);
TF_REGISTER_GRADIENT(TensorScatterAdd, TensorScatterSumGrad<true>);
TF_REGISTER_GRADIENT(TensorScatterSub, TensorScatterSumGrad<false>);
TF_REGISTER_GRADIENT(TensorScatterMin, TensorScatterExtremeGrad);
TF_REGISTER_GRADIENT(TensorScatterMax, TensorScatterExtremeGrad);
TF_REGISTER_GRADIENT(DynamicPartition, PartitionGrad);
TF_REGISTER_GRADIENT(DynamicStitch, StitchGrad);
TF_REGISTER_GRADIENT(OneHot, NoGradient);

}  // namespace
}  // namespace tf
