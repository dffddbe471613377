// Kernels that make tensors or move their elements about.

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/tensor_list.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/kernels/window.h"

namespace tf {
namespace {

void Forward(KernelContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) c.set_output(i, c.input(i));
}

void Reshape(KernelContext& c) { c.set_output(0, c.input(0).Reshaped(c.output_spec(0).shape)); }

template <int input>
void BroadcastInput(KernelContext& c) {
  c.set_output(0, BroadcastTo(c.input(input), c.output_spec(0).shape));
}

void OnesLike(KernelContext& c) {
  c.set_output(0, BroadcastTo(Tensor::Scalar(c.input_type(0), 1), c.input(0).shape()));
}

void Range(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  VisitNumeric(out.dtype(), [&]<typename T>(T) {
    using Sum = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;  // It may wrap on the way.
    const Sum start = *c.input(0).data<T>(), delta = *c.input(2).data<T>();
    T* to = out.data<T>();
    for (int64_t i = 0, n = out.size(); i < n; ++i) to[i] = start + static_cast<Sum>(i) * delta;
  });
}

void SetInts(KernelContext& c, int output, const Ints& values) {
  c.set_output(output, Tensor::FromInts(c.output_spec(output).dtype, values));
}

void Shapes(KernelContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) SetInts(c, i, c.input(i).shape().dims());
}

void Size(KernelContext& c) {
  c.set_output(0, Tensor::FromInts(c.output_spec(0).dtype, {c.input(0).size()}).Reshaped(Shape()));
}

void Transpose(KernelContext& c) {
  const Tensor& x = c.input(0);
  const Window window = TransposedWindow(x.shape(), c.input(1).ToInts());
  c.set_output(0, ReadWindow(x, window, c.output_spec(0).shape));
}

void InvertPermutation(KernelContext& c) {
  const Ints permutation = c.input(0).ToInts();
  Ints inverse(permutation.size());
  for (size_t i = 0; i < permutation.size(); ++i) inverse[permutation[i]] = i;
  SetInts(c, 0, inverse);
}

void BroadcastGradientArgs(KernelContext& c) {
  const Ints shapes[] = {c.input(0).ToInts(), c.input(1).ToInts()};
  const int64_t rank = std::max(shapes[0].size(), shapes[1].size());
  for (const int i : {0, 1}) {
    const int64_t missing = rank - shapes[i].size();
    Ints axes;
    for (int64_t axis = 0; axis < rank && shapes[0] != shapes[1]; ++axis) {
      if (axis < missing || shapes[i][axis - missing] == 1) axes.push_back(axis);
    }
    SetInts(c, i, axes);
  }
}

void Pack(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  std::vector<Tensor> parts;
  for (int i = 0; i < c.num_inputs(); ++i) parts.push_back(c.input(i));
  JoinParts(parts, CanonicalAxis(c.attr("axis").AsInt(), out.shape().rank()), out);
}

void Unpack(KernelContext& c) {
  const Tensor& x = c.input(0);
  const int axis = CanonicalAxis(c.attr("axis").AsInt(), x.shape().rank());
  for (int i = 0; i < c.num_outputs(); ++i) {
    c.set_output(i, ReadWindow(x, Window(x.shape()).Narrow(axis, i, 1), c.output_spec(i).shape));
  }
}

// Select lines the condition up with the first axis, and SelectV2 with the last.
void Select(KernelContext& c, bool from_first_axis) {
  const Tensor& out = c.Allocate(0);
  const auto strides = [&](int i) {
    Ints dims = c.input(i).shape().dims();
    if (from_first_axis) dims.resize(out.shape().rank(), 1);
    return BroadcastStrides(Shape(std::move(dims)), out.shape());
  };
  VisitSize(out.dtype(), [&]<typename T>(T) {
    Walk(out.shape(), {strides(0), strides(1), strides(2)}, [&](const Stretch& stretch) {
      const Stretch s = stretch;  // A copy, which the stores below cannot alias.
      const bool* condition = c.input(0).data<bool>() + s.start[0];
      const T* yes = c.input(1).data<T>() + s.start[1];
      const T* no = c.input(2).data<T>() + s.start[2];
      T* to = out.data<T>() + s.out;
      for (int64_t i = 0; i < s.length; ++i) {
        const T a = yes[i * s.step[1]], b = no[i * s.step[2]];
        to[i] = condition[i * s.step[0]] ? a : b;
      }
    });
  });
}

TF_REGISTER_KERNEL(NoOp, kCpu, [](KernelContext&) {});
TF_REGISTER_KERNEL(Const, kCpu,
                   [](KernelContext& c) { c.set_output(0, c.attr("value").AsTensor()); },
                   {.all_types = true});
TF_REGISTER_KERNEL(Placeholder, kCpu, [](KernelContext& c) {
  Fail(Code::kInvalidArgument, "You must feed a value for placeholder '", c.site().node_name, "'");
});
TF_REGISTER_KERNEL(Identity, kCpu, Forward, {.all_types = true});
TF_REGISTER_KERNEL(PreventGradient, kCpu, Forward, {.all_types = true});
TF_REGISTER_KERNEL(StopGradient, kCpu, Forward, {.all_types = true});
TF_REGISTER_KERNEL(Shape, kCpu, Shapes, {.all_types = true});
TF_REGISTER_KERNEL(Size, kCpu, Size, {.all_types = true});
TF_REGISTER_KERNEL(ShapeN, kCpu, Shapes, {.all_types = true});
TF_REGISTER_KERNEL(Rank, kCpu,
                   [](KernelContext& c) {
                     *c.Allocate(0).data<int32_t>() = c.input(0).shape().rank();
                   },
                   {.all_types = true});
TF_REGISTER_KERNEL(Range, kCpu, Range);
TF_REGISTER_KERNEL(Squeeze, kCpu, Reshape, {.all_types = true});
TF_REGISTER_KERNEL(Reshape, kCpu, Reshape, {.all_types = true});
TF_REGISTER_KERNEL(ExpandDims, kCpu, Reshape, {.all_types = true});
TF_REGISTER_KERNEL(Transpose, kCpu, Transpose, {.all_types = true});
TF_REGISTER_KERNEL(InvertPermutation, kCpu, InvertPermutation, {.all_types = true});
TF_REGISTER_KERNEL(BroadcastTo, kCpu, BroadcastInput<0>, {.all_types = true});
TF_REGISTER_KERNEL(BroadcastGradientArgs, kCpu, BroadcastGradientArgs, {.all_types = true});
TF_REGISTER_KERNEL(Fill, kCpu, BroadcastInput<1>, {.all_types = true});
TF_REGISTER_KERNEL(ZerosLike, kCpu,
                   [](KernelContext& c) {
                     c.set_output(0, c.input_type(0) == DType::kVariant
                                         ? TensorList::ZerosLike(c.input(0))
                                         : Zeros(c.input_type(0), c.input(0).shape()));
                   },
                   {.all_types = true});
TF_REGISTER_KERNEL(OnesLike, kCpu, OnesLike, {.all_types = true});
TF_REGISTER_KERNEL(Pack, kCpu, Pack, {.all_types = true});
TF_REGISTER_KERNEL(Unpack, kCpu, Unpack, {.all_types = true});
TF_REGISTER_KERNEL(EnsureShape, kCpu, Forward, {.all_types = true});
TF_REGISTER_KERNEL(Select, kCpu, [](KernelContext& c) { Select(c, true); }, {.all_types = true});
TF_REGISTER_KERNEL(SelectV2, kCpu, [](KernelContext& c) { Select(c, false); }, {.all_types = true});

}  // namespace
}  // namespace tf
