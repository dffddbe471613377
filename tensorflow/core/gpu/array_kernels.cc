// Ops that make tensors or rearrange them whole, and those that need no kernel of their own.

#include "tensorflow/core/framework/placement.h"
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

void Transpose(KernelContext& c) { c.set_output(0, Transposed(c.input(0), c.input(1).ToInts())); }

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
