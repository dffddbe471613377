// Ops that read or write elements by their indices, those of variables too.

#include <algorithm>
#include <numeric>

#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/indexing.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

void GatherFrom(KernelContext& c, const Tensor& params, int64_t any_axis) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  const int axis = CanonicalAxis(any_axis, params.shape().rank());
  int64_t batch_dims = c.attr("batch_dims").AsInt();
  if (batch_dims < 0) batch_dims += c.input(1).shape().rank();
  GatherSlices(params, axis, IndicesBelow(params.shape()[axis], c.input(1)), batch_dims, out);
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

void OneHot(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  const Shape& shape = out.shape();
  const int axis = CanonicalAxis(c.attr("axis").AsInt(), shape.rank());
  const int64_t outer = shape.Product(0, axis), depth = shape[axis];
  const int64_t inner = shape.Product(axis + 1, shape.rank());
  Ints classes(depth);
  std::iota(classes.begin(), classes.end(), 0);
  const Tensor is_hot(DType::kBool, {outer, depth, inner}, Device::kGpu);
  Compare(Comparison::kEqual, Type::kInt64,
          Broadcasting(is_hot.shape(), {Shape{outer, 1, inner}, Shape{depth, 1}}), is_hot.data(),
          Converted(c.input(0), DType::kInt64).data(), Uploaded(classes).data());
  Select(SizeOf(out.dtype()), Broadcasting(is_hot.shape(), {is_hot.shape(), Shape(), Shape()}),
         out.data(), is_hot.data(), c.input(2).data(), c.input(3).data());
}

// Combines row `i` of `updates` into row `indexed.rows[i]` of `out`. Those for one row are grouped
// here, and keep their order. So the result has the CPU's bits, which atomics would not give.
void Scatter(Update how, const Tensor& out, const IndexedRows& indexed, const Tensor& updates) {
  const Ints& rows = indexed.rows;
  Ints sources;
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    if (rows[i] >= 0) sources.push_back(i);
  }
  if (sources.empty() || indexed.length == 0) return;
  std::ranges::stable_sort(sources, {}, [&](int64_t i) { return rows[i]; });
  Ints targets, starts;
  for (int64_t i = 0; i < std::ssize(sources); ++i) {
    if (!targets.empty() && targets.back() == rows[sources[i]]) continue;
    targets.push_back(rows[sources[i]]);
    starts.push_back(i);
  }
  starts.push_back(sources.size());
  const Shape matrix = {std::ssize(rows), indexed.length};
  const Tensor from = updates.size() == 1 ? Expanded(updates.Reshaped({}), matrix) : updates;
  UpdateRows(how, TypeOf(out.dtype()),
             {std::ssize(targets), indexed.length, Uploaded(targets).data<int64_t>(),
              Uploaded(starts).data<int64_t>(), Uploaded(sources).data<int64_t>()},
             out.data(), from.data());
}

// The gradient of a gather.
void ScatterNd(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  FillWithZeros(out);
  Scatter(Update::kAdd, out, RowsAtCoordinates(c, out.shape(), c.input(0)), c.input(1));
}

template <Update how>
void TensorScatter(KernelContext& c) {
  const Tensor out = c.input(0).Clone();
  Scatter(how, out, RowsAtCoordinates(c, out.shape(), c.input(1)), c.input(2));
  c.set_output(0, out);
}

// It merges the rows of a sparse gradient that share an index.
void UnsortedSegmentSum(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  FillWithZeros(out);
  const int64_t length = out.shape().Product(1, out.shape().rank());
  Scatter(Update::kAdd, out, {SegmentIds(c), length}, c.input(0));
}

// The step of an optimizer on an embedding.
template <Update how, bool by_coordinates>
void ScatterToVariable(KernelContext& c) {
  Variable& variable = Variable::FromHandle(c.input(0));
  const Tensor& updates = c.input(2);
  Require(variable.dtype() == updates.dtype(), "the variable holds ", variable.dtype(), ", not ",
          updates.dtype());
  variable.Update([&](const Tensor& current, const Tensor& next) {
    Require(current.device() == Device::kGpu, "the variable is still being initialized");
    const IndexedRows rows =
        RowsOfVariable(current.shape(), c.input(1), updates.shape(), by_coordinates);
    if (next.data() != current.data()) CopyData(current, next);
    Scatter(how, next, rows, updates);
  });
}

template <int updates>
bool UpdatesNumbers(const OpCall&, Operands inputs) {
  return inputs[updates].dtype != DType::kBool;
}

constexpr KernelOptions kOfTensor = {.host_inputs = 0b10, .accepts = UpdatesNumbers<2>};
constexpr KernelOptions kOfVariable = {
    .float16 = true, .host_inputs = 0b10, .accepts = UpdatesNumbers<2>};

TF_REGISTER_KERNEL(GatherV2, kGpu, GatherKernel, {.all_types = true, .host_inputs = 0b110});
TF_REGISTER_KERNEL(ResourceGather, kGpu, GatherFromVariable,
                   {.float16 = true, .host_inputs = 0b10, .accepts = HasFixedShape});
TF_REGISTER_KERNEL(OneHot, kGpu, OneHot, {.float16 = true, .host_inputs = 0b10});
TF_REGISTER_KERNEL(ScatterNd, kGpu, ScatterNd,
                   {.host_inputs = 0b101, .accepts = UpdatesNumbers<1>});
TF_REGISTER_KERNEL(UnsortedSegmentSum, kGpu, UnsortedSegmentSum, {.host_inputs = 0b110});
TF_REGISTER_KERNEL(TensorScatterUpdate, kGpu, TensorScatter<Update::kReplace>, kOfTensor);
TF_REGISTER_KERNEL(TensorScatterAdd, kGpu, TensorScatter<Update::kAdd>, kOfTensor);
TF_REGISTER_KERNEL(TensorScatterSub, kGpu, TensorScatter<Update::kSub>, kOfTensor);
TF_REGISTER_KERNEL(TensorScatterMin, kGpu, TensorScatter<Update::kMin>, kOfTensor);
TF_REGISTER_KERNEL(TensorScatterMax, kGpu, TensorScatter<Update::kMax>, kOfTensor);

#define VARIABLE_KERNEL(name, how, by_coordinates) \
  TF_REGISTER_KERNEL(name, kGpu, ScatterToVariable<Update::how, by_coordinates>, kOfVariable)

VARIABLE_KERNEL(ResourceScatterUpdate, kReplace, false);
VARIABLE_KERNEL(ResourceScatterAdd, kAdd, false);
VARIABLE_KERNEL(ResourceScatterSub, kSub, false);
VARIABLE_KERNEL(ResourceScatterMul, kMul, false);
VARIABLE_KERNEL(ResourceScatterMin, kMin, false);
VARIABLE_KERNEL(ResourceScatterMax, kMax, false);
VARIABLE_KERNEL(ResourceScatterNdUpdate, kReplace, true);
VARIABLE_KERNEL(ResourceScatterNdAdd, kAdd, true);
VARIABLE_KERNEL(ResourceScatterNdSub, kSub, true);

}  // namespace
}  // namespace tf::gpu
