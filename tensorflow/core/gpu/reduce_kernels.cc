// Reductions, and the positions of extremes.

#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

constexpr uint32_t kAxes = 1 << 1;

template <Reduction op>
void ReduceKernel(KernelContext& c) {
  const int rank = c.input(0).shape().rank();
  std::vector<bool> reduced(rank);
  for (const int64_t axis : c.input(1).ToInts()) reduced[CanonicalAxis(axis, rank)] = true;
  c.set_output(0, Reduced(op, c.input(0), reduced).Reshaped(c.output_spec(0).shape));
}

// A long axis is cut into parts, whose winners then meet. `positions` are those of the elements, or
// null for their places on the axis.
Tensor PositionsOfExtremes(bool largest, const Tensor& x, Extent extent, const int64_t* positions) {
  const int64_t parts = PartsFor(extent);
  const Shape shape = {extent.outer, parts, extent.inner};
  const Tensor winners(x.dtype(), shape, Device::kGpu), found(DType::kInt64, shape, Device::kGpu);
  FindExtreme(largest, TypeOf(x.dtype()), extent, parts, winners.data(), found.data<int64_t>(),
              x.data(), positions);
  if (parts == 1) return found;
  return PositionsOfExtremes(largest, winners, {extent.outer, parts, extent.inner},
                             found.data<int64_t>());
}

template <bool largest>
void ArgExtreme(KernelContext& c) {
  const Tensor& x = c.input(0);
  const Shape& shape = x.shape();
  const int axis = CanonicalAxis(c.input(1).ToInt(), shape.rank());
  const Extent extent = {shape.Product(0, axis), shape[axis],
                         shape.Product(axis + 1, shape.rank())};
  const Tensor found = PositionsOfExtremes(largest, x, extent, nullptr);
  c.set_output(0, Converted(found, c.output_spec(0).dtype).Reshaped(c.output_spec(0).shape));
}

constexpr KernelOptions kOfAll = {.host_inputs = kAxes};
constexpr KernelOptions kOfNumbers = {.host_inputs = kAxes, .accepts = Numbers};
constexpr KernelOptions kOfFloats = {.host_inputs = kAxes, .accepts = Floats};

TF_REGISTER_KERNEL(Sum, kGpu, ReduceKernel<Reduction::kSum>, kOfAll);
TF_REGISTER_KERNEL(Mean, kGpu, ReduceKernel<Reduction::kMean>, kOfFloats);
TF_REGISTER_KERNEL(Prod, kGpu, ReduceKernel<Reduction::kProd>, kOfAll);
TF_REGISTER_KERNEL(Max, kGpu, ReduceKernel<Reduction::kMax>, kOfAll);
TF_REGISTER_KERNEL(Min, kGpu, ReduceKernel<Reduction::kMin>, kOfAll);
TF_REGISTER_KERNEL(Any, kGpu, ReduceKernel<Reduction::kMax>, kOfAll);
TF_REGISTER_KERNEL(All, kGpu, ReduceKernel<Reduction::kMin>, kOfAll);
TF_REGISTER_KERNEL(ArgMax, kGpu, ArgExtreme<true>, kOfNumbers);
TF_REGISTER_KERNEL(ArgMin, kGpu, ArgExtreme<false>, kOfNumbers);

}  // namespace
}  // namespace tf::gpu
