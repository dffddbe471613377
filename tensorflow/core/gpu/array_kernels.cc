// Ops that make tensors or move their elements about. Indices are checked on the host, so a bad one
// raises the same error as on the CPU.

#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/framework/strided_slice.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

void BroadcastKernel(KernelContext& c) {
  c.set_output(0, Expanded(c.input(0), c.output_spec(0).shape));
}

bool BroadcastFits(const OpCall&, Operands inputs) {
  return inputs[1].shape->num_elements() <= kMaxAxes;
}

template <int value>
void FillLike(KernelContext& c) {
  FillWith(c.Allocate(0), Tensor::Scalar(c.input_type(0), value));
}

void Transpose(KernelContext& c) {
  const Tensor &x = c.input(0), &out = c.Allocate(0);
  const int rank = x.shape().rank();
  const Ints dense = StridesOf(x.shape(), rank);
  Ints strides = c.input(1).ToInts();
  for (int64_t& entry : strides) entry = dense[CanonicalAxis(entry, rank)];
  const Layout layout = LayoutOf(out.shape().dims(), {StridesOf(out.shape(), rank), strides});
  Copy(SizeOf(x.dtype()), layout, out.data(), x.data());
}

void SliceOf(KernelContext& c, const std::vector<StridedSlice::Axis>& axes) {
  const Tensor& x = c.input(0);
  const Shape& shape = c.output_spec(0).shape;
  if (shape.num_elements() == 0) return void(c.Allocate(0));
  const int rank = x.shape().rank();
  Ints sizes, strides = StridesOf(x.shape(), rank);
  int64_t first = 0;
  for (int i = 0; i < rank; ++i) {
    first += axes[i].begin * strides[i];
    sizes.push_back(axes[i].size);
    strides[i] *= axes[i].size > 1 ? axes[i].step : 0;
  }
  const Layout layout = LayoutOf(sizes, {StridesOf(Shape(sizes), rank), strides});
  if (layout.rank == 1 && layout.strides[1][0] == 1) return c.set_output(0, x.View(first, shape));
  const size_t width = SizeOf(x.dtype());
  Copy(width, layout, c.Allocate(0).data(), x.data() + first * width);
}

void SliceKernel(KernelContext& c) {
  std::vector<StridedSlice::Axis> axes;
  for (const int64_t begin : c.input(1).ToInts()) {
    axes.push_back({begin, 1, c.output_spec(0).shape[axes.size()]});
  }
  SliceOf(c, axes);
}

void StridedSliceKernel(KernelContext& c) {
  const auto ints = [&](int input) {
    const Ints values = c.input(input).ToInts();
    return PartialInts(values.begin(), values.end());
  };
  SliceOf(c, ResolveStridedSlice(c.call(), c.input(0).shape(), ints(1), ints(2), ints(3)).axes);
}

void GatherFrom(KernelContext& c, const Tensor& params, int64_t any_axis) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  const Shape& shape = params.shape();
  const int axis = CanonicalAxis(any_axis, shape.rank());
  int64_t batch_dims = c.attr("batch_dims").AsInt();
  if (batch_dims < 0) batch_dims += c.input(1).shape().rank();
  const Ints indices = c.input(1).ToInts();
  for (int64_t i = 0; i < std::ssize(indices); ++i) {
    Require(indices[i] >= 0 && indices[i] < shape[axis], "indices[", i, "] = ", indices[i],
            " is not in [0, ", shape[axis], ")");
  }
  const int64_t batches = shape.Product(0, batch_dims);
  const int64_t slice_bytes = shape.Product(axis + 1, shape.rank()) * SizeOf(params.dtype());
  Gather(batches, {shape.Product(batch_dims, axis), shape[axis], slice_bytes},
         std::ssize(indices) / batches, out.data(), params.data(),
         Uploaded(indices).data<int64_t>());
}

void GatherKernel(KernelContext& c) { GatherFrom(c, c.input(0), c.input(2).ToInt()); }

void GatherFromVariable(KernelContext& c) {
  const Tensor value = Variable::FromHandle(c.input(0)).Read().On(Device::kGpu);
  Require(value.dtype() == c.attr("dtype").AsType(), "the variable holds ", value.dtype());
  GatherFrom(c, value, 0);
}

// Then the shape function knew the shape of the value.
bool HasFixedShape(const OpCall&, Operands inputs) {
  return inputs[0].contents != nullptr && inputs[0].contents->shape.fully_defined();
}

// The gradient of a gather.
void ScatterNd(KernelContext& c) {
  const Tensor &indices = c.input(0), &updates = c.input(1), &out = c.Allocate(0);
  FillWithZeros(out);
  if (updates.size() == 0) return;
  const Shape& shape = out.shape();
  const int rank = indices.shape().rank(), depth = indices.shape()[rank - 1];
  const bool skips_bad = c.attr("bad_indices_policy").AsString() == "IGNORE";
  const Ints entries = indices.ToInts();
  Ints rows(indices.shape().Product(0, rank - 1));
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    for (int axis = 0; axis < depth && rows[i] >= 0; ++axis) {
      const int64_t entry = entries[i * depth + axis];
      const bool fits = entry >= 0 && entry < shape[axis];
      Require(fits || skips_bad, "indices[", i, "] has ", entry, " for axis ", axis,
              ", which does not index into shape ", shape);
      rows[i] = fits ? rows[i] * shape[axis] + entry : -1;
    }
  }
  ScatterAdd(TypeOf(out.dtype()), rows.size(), shape.Product(depth, shape.rank()), out.data(),
             updates.data(), Uploaded(rows).data<int64_t>());
}

bool ScattersFloats(const OpCall&, Operands inputs) {
  return IsFloating(inputs[1].dtype) && inputs[0].shape->rank() >= 2;
}

TF_REGISTER_KERNEL(Identity, kGpu, [](KernelContext& c) { c.set_output(0, c.input(0)); },
                   {.all_types = true});
TF_REGISTER_KERNEL(BroadcastTo, kGpu, BroadcastKernel,
                   {.all_types = true, .host_inputs = 0b10, .accepts = BroadcastFits});
TF_REGISTER_KERNEL(Fill, kGpu, [](KernelContext& c) { FillWith(c.Allocate(0), c.input(1)); },
                   {.all_types = true, .host_inputs = 0b11});
TF_REGISTER_KERNEL(ZerosLike, kGpu, FillLike<0>, {.all_types = true});
TF_REGISTER_KERNEL(OnesLike, kGpu, FillLike<1>, {.all_types = true});
TF_REGISTER_KERNEL(Transpose, kGpu, Transpose,
                   {.all_types = true, .host_inputs = 0b10, .accepts = AnyType});
TF_REGISTER_KERNEL(Slice, kGpu, SliceKernel,
                   {.all_types = true, .host_inputs = 0b110, .accepts = AnyType});
TF_REGISTER_KERNEL(StridedSlice, kGpu, StridedSliceKernel,
                   {.all_types = true, .host_inputs = 0b1110, .accepts = AnyType});
TF_REGISTER_KERNEL(GatherV2, kGpu, GatherKernel, {.all_types = true, .host_inputs = 0b110});
TF_REGISTER_KERNEL(ResourceGather, kGpu, GatherFromVariable,
                   {.host_inputs = 0b10, .accepts = HasFixedShape});
TF_REGISTER_KERNEL(ScatterNd, kGpu, ScatterNd, {.host_inputs = 0b101, .accepts = ScattersFloats});

TF_REGISTER_KERNEL(Const, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(EnsureShape, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(ExpandDims, kGpu, LeaveDataInPlace, {.host_inputs = 0b10});
TF_REGISTER_KERNEL(IdentityN, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(NoOp, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(Placeholder, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(PlaceholderWithDefault, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(Rank, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(Reshape, kGpu, LeaveDataInPlace, {.host_inputs = 0b10});
TF_REGISTER_KERNEL(Shape, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(ShapeN, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(Size, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(Squeeze, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(StopGradient, kGpu, LeaveDataInPlace);

// The ops inside a function are placed one by one.
TF_REGISTER_KERNEL(Case, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(If, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(PartitionedCall, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(StatefulPartitionedCall, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(StatelessCase, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(StatelessIf, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(StatelessWhile, kGpu, LeaveDataInPlace);
TF_REGISTER_KERNEL(While, kGpu, LeaveDataInPlace);

}  // namespace
}  // namespace tf::gpu
