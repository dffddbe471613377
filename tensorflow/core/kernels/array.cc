// Kernels that make tensors or move their elements about.

#include <algorithm>
#include <cstring>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/walk.h"

namespace tf {
namespace {

void Forward(KernelContext& c) { c.set_output(0, c.input(0)); }

void Reshape(KernelContext& c) { c.set_output(0, c.input(0).Reshaped(c.output_spec(0).shape)); }

template <int input>
void BroadcastInput(KernelContext& c) {
  c.set_output(0, BroadcastTo(c.input(input), c.output_spec(0).shape));
}

template <int value>
void FillLike(KernelContext& c) {
  c.set_output(0, BroadcastTo(Tensor::Scalar(c.input(0).dtype(), value), c.input(0).shape()));
}

void SetInts(KernelContext& c, int output, const Ints& values) {
  c.set_output(output, Tensor::FromInts(c.output_spec(output).dtype, values));
}

void Size(KernelContext& c) {
  c.set_output(0, Tensor::FromInts(c.output_spec(0).dtype, {c.input(0).size()}).Reshaped(Shape()));
}

void Transpose(KernelContext& c) {
  const Tensor& x = c.input(0);
  const Ints dense = BroadcastStrides(x.shape(), x.shape());
  Ints strides = c.input(1).ToInts();
  for (int64_t& entry : strides) entry = dense[CanonicalAxis(entry, x.shape().rank())];
  CopyStrided(x, strides, c.Allocate(0));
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

// Calls copy(offset in `whole`, offset in its slice `part`, bytes) for each piece of that slice.
void ForEachPiece(const Tensor& whole, int64_t any_axis, int part,
                  FunctionRef<void(size_t, size_t, size_t)> copy) {
  if (whole.size() == 0) return;
  const Shape& shape = whole.shape();
  const int axis = CanonicalAxis(any_axis, shape.rank());
  const size_t bytes = shape.Product(axis + 1, shape.rank()) * SizeOf(whole.dtype());
  for (int64_t i = 0, pieces = shape.Product(0, axis); i < pieces; ++i) {
    copy((i * shape[axis] + part) * bytes, i * bytes, bytes);
  }
}

void Pack(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  for (int i = 0; i < c.num_inputs(); ++i) {
    ForEachPiece(out, c.attr("axis").AsInt(), i, [&](size_t to, size_t from, size_t bytes) {
      std::memcpy(out.data() + to, c.input(i).data() + from, bytes);
    });
  }
}

void Unpack(KernelContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) {
    const Tensor& out = c.Allocate(i);
    ForEachPiece(c.input(0), c.attr("axis").AsInt(), i, [&](size_t from, size_t to, size_t bytes) {
      std::memcpy(out.data() + to, c.input(0).data() + from, bytes);
    });
  }
}

void Select(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  const auto strides = [&](int i) { return BroadcastStrides(c.input(i).shape(), out.shape()); };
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
TF_REGISTER_KERNEL(StopGradient, kCpu, Forward, {.all_types = true});
TF_REGISTER_KERNEL(Shape, kCpu, [](KernelContext& c) { SetInts(c, 0, c.input(0).shape().dims()); },
                   {.all_types = true});
TF_REGISTER_KERNEL(Size, kCpu, Size, {.all_types = true});
TF_REGISTER_KERNEL(Reshape, kCpu, Reshape, {.all_types = true});
TF_REGISTER_KERNEL(ExpandDims, kCpu, Reshape, {.all_types = true});
TF_REGISTER_KERNEL(Transpose, kCpu, Transpose, {.all_types = true});
TF_REGISTER_KERNEL(InvertPermutation, kCpu, InvertPermutation, {.all_types = true});
TF_REGISTER_KERNEL(BroadcastTo, kCpu, BroadcastInput<0>, {.all_types = true});
TF_REGISTER_KERNEL(BroadcastGradientArgs, kCpu, BroadcastGradientArgs, {.all_types = true});
TF_REGISTER_KERNEL(Fill, kCpu, BroadcastInput<1>, {.all_types = true});
TF_REGISTER_KERNEL(ZerosLike, kCpu, FillLike<0>, {.all_types = true});
TF_REGISTER_KERNEL(OnesLike, kCpu, FillLike<1>, {.all_types = true});
TF_REGISTER_KERNEL(Pack, kCpu, Pack, {.all_types = true});
TF_REGISTER_KERNEL(Unpack, kCpu, Unpack, {.all_types = true});
TF_REGISTER_KERNEL(SelectV2, kCpu, Select, {.all_types = true});

}  // namespace
}  // namespace tf
