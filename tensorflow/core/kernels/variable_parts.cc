// Kernels that read and update parts of a variable. An update checks all its indices first.

#include <algorithm>
#include <cmath>

#include "tensorflow/core/framework/indexing.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/kernels/compute.h"
#include "tensorflow/core/kernels/loops.h"

namespace tf {
namespace {

void CopyInto(const Tensor& from, const Tensor& to) {
  if (from.data() != to.data()) std::copy_n(from.data(), from.byte_size(), to.data());
}

// Calls `change` on a tensor with the variable's value, which becomes the new value.
void Change(KernelContext& c, const Tensor& updates, FunctionRef<void(const Tensor&)> change) {
  Variable& variable = Variable::FromHandle(c.input(0));
  Require(variable.dtype() == updates.dtype(), "the variable holds ", variable.dtype(), ", not ",
          updates.dtype());
  variable.Update([&](const Tensor& current, const Tensor& next) {
    CopyInto(current, next);
    change(next);
    if (next.dtype() == DType::kString) next.OwnStrings();
  });
}

// Combines slices with the updates by the op `combine`, or replaces them if that is null. `loop`
// does the same without the cost of an op for each slice, where the type has one.
void Scatter(KernelContext& c, const Tensor& updates, const char* combine, BinaryLoop Loops::* loop,
             bool by_coordinates) {
  Change(c, updates, [&](const Tensor& x) {
    const auto [places, length] =
        RowsOfVariable(x.shape(), c.input(1), updates.shape(), by_coordinates);
    const bool is_scalar = updates.shape().rank() == 0;
    if (loop != nullptr && ComputeType(x.dtype()) == x.dtype()) {
      const BinaryLoop run = LoopsFor(x.dtype()).*loop;
      const int64_t bytes = length * SizeOf(x.dtype());
      for (size_t i = 0; i < places.size(); ++i) {
        char* target = x.data() + places[i] * bytes;
        run(target, true, updates.data() + (is_scalar ? 0 : i * bytes), !is_scalar, target, length);
      }
      return;
    }
    const Tensor same =
        is_scalar ? Compute("BroadcastTo", {updates, Tensor::FromInts(DType::kInt64, {length})})
                  : Tensor();
    for (size_t i = 0; i < places.size(); ++i) {
      const Tensor target = x.View(places[i] * length, {length});
      const Tensor update = is_scalar ? same : updates.View(i * length, {length});
      CopyInto(combine != nullptr ? Compute(combine, {target, update}) : update, target);
    }
  });
}

void AssignSlice(KernelContext& c) {
  Change(c, c.input(4), [&](const Tensor& x) {
    const Tensor result =
        Compute("TensorStridedSliceUpdate", {x, c.input(1), c.input(2), c.input(3), c.input(4)},
                c.call().attrs());
    CopyInto(result, x);
    if (x.dtype() == DType::kString) x.OwnStrings();
  });
}

void Gather(KernelContext& c) {
  const Tensor value = Variable::FromHandle(c.input(0)).Read();
  Require(value.dtype() == c.attr("dtype").AsType(), "the variable holds ", value.dtype());
  c.set_output(0, Compute("GatherV2", {value, c.input(1), Tensor::Scalar(DType::kInt32, 0)}));
}

// As in TensorFlow, not even a float may be divided by 0 here.
void Divide(KernelContext& c) {
  const Tensor is_nonzero = Compute("Cast", {c.input(2)}, {{"DstT", DType::kBool}});
  const bool* first = is_nonzero.data<bool>();
  Require(std::count(first, first + is_nonzero.size(), false) == 0, "updates must not contain 0");
  Scatter(c, c.input(2), "Div", nullptr, false);
}

// As in TensorFlow, these two pass over an update that is NaN.
void Lower(KernelContext& c) {
  Scatter(c, ReplaceNaN(c.input(2), INFINITY), "Minimum", &Loops::min, false);
}

void Raise(KernelContext& c) {
  Scatter(c, ReplaceNaN(c.input(2), -INFINITY), "Maximum", &Loops::max, false);
}

#define SCATTER_KERNEL(name, ...)                                                               \
  TF_REGISTER_KERNEL(name, kCpu, [](KernelContext& c) { Scatter(c, c.input(2), __VA_ARGS__); }, \
                     {.all_types = true})

SCATTER_KERNEL(ResourceScatterUpdate, nullptr, nullptr, false);
SCATTER_KERNEL(ResourceScatterAdd, "AddV2", &Loops::add, false);
SCATTER_KERNEL(ResourceScatterSub, "Sub", &Loops::sub, false);
SCATTER_KERNEL(ResourceScatterMul, "Mul", &Loops::mul, false);
TF_REGISTER_KERNEL(ResourceScatterDiv, kCpu, Divide, {.all_types = true});
TF_REGISTER_KERNEL(ResourceScatterMin, kCpu, Lower, {.all_types = true});
TF_REGISTER_KERNEL(ResourceScatterMax, kCpu, Raise, {.all_types = true});
SCATTER_KERNEL(ResourceScatterNdUpdate, nullptr, nullptr, true);
SCATTER_KERNEL(ResourceScatterNdAdd, "AddV2", &Loops::add, true);
SCATTER_KERNEL(ResourceScatterNdSub, "Sub", &Loops::sub, true);
TF_REGISTER_KERNEL(ResourceStridedSliceAssign, kCpu, AssignSlice, {.all_types = true});
TF_REGISTER_KERNEL(ResourceGather, kCpu, Gather, {.all_types = true});

}  // namespace
}  // namespace tf
