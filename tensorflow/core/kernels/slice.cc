// Kernels that cut tensors apart, join them, or put them into larger ones.

#include <utility>
#include <vector>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/kernels/window.h"

namespace tf {
namespace {

void TakeStridedSlice(KernelContext& c) {
  const auto [window, shape] = StridedSliceWindow(c, c.input(0).shape());
  c.set_output(0, ReadWindow(c.input(0), window, shape));
}

void FillStridedSlice(KernelContext& c, Tensor out) {
  const auto [window, shape] = StridedSliceWindow(c, out.shape());
  const Tensor values = BroadcastTo(c.input(4), shape);
  WriteWindow(values, window, out);
  c.set_output(0, std::move(out));
}

void Slice(KernelContext& c) {
  c.set_output(0, ReadWindow(c.input(0), SliceWindow(c), c.output_spec(0).shape));
}

void Concat(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  const int count = c.num_inputs() - 1;
  const int axis = CanonicalAxis(c.input(count).ToInt(), out.shape().rank());
  std::vector<Tensor> parts;
  for (int i = 0; i < count; ++i) parts.push_back(c.input(i));
  JoinParts(parts, axis, out);
}

template <int value, int split_dim>
void Split(KernelContext& c) {
  const Tensor& x = c.input(value);
  const int axis = CanonicalAxis(c.input(split_dim).ToInt(), x.shape().rank());
  int64_t begin = 0;
  for (int i = 0; i < c.num_outputs(); ++i) {
    const Shape& shape = c.output_spec(i).shape;
    c.set_output(i, ReadWindow(x, Window(x.shape()).Narrow(axis, begin, shape[axis]), shape));
    begin += shape[axis];
  }
}

void Tile(KernelContext& c) {
  const Tensor &x = c.input(0), &out = c.Allocate(0);
  if (out.size() == 0) return;
  const Window whole(x.shape());
  Ints sizes, strides;
  const auto add_axis = [&](int64_t size, int64_t stride) {
    if (size == 1) return;
    sizes.push_back(size);
    strides.push_back(stride);
  };
  for (int i = 0; i < x.shape().rank(); ++i) {
    add_axis(out.shape()[i] / whole.sizes[i], 0);
    add_axis(whole.sizes[i], whole.strides[i]);
  }
  CopyStrided(x, strides, out.Reshaped(Shape(sizes)));
}

void Pad(KernelContext& c) {
  const Tensor& x = c.input(0);
  const Shape& shape = c.output_spec(0).shape;
  if (shape == x.shape()) return c.set_output(0, x);
  const Tensor out = c.num_inputs() > 2 ? c.Allocate(0) : Zeros(x.dtype(), shape);
  if (c.num_inputs() > 2) CopyStrided(c.input(2), Ints(shape.rank()), out);
  WriteWindow(x, UnpaddedWindow(c), out);
  c.set_output(0, out);
}

void MirrorPad(KernelContext& c) {
  if (c.input(0).size() == 0) return void(c.Allocate(0));
  Tensor x = c.input(0);
  for (int axis = x.shape().rank() - 1; axis >= 0; --axis) {
    if (x.shape()[axis] == c.output_spec(0).shape[axis]) continue;
    x = GatherSlices(x, axis, MirroredPlaces(c, axis, x.shape()[axis]));
  }
  c.set_output(0, std::move(x));
}

void MirrorPadGrad(KernelContext& c) {
  if (c.input(0).size() == 0) return void(c.Allocate(0));
  Tensor x = c.input(0);
  for (int axis = 0; axis < x.shape().rank(); ++axis) {
    Ints dims = x.shape().dims();
    const int64_t size = dims[axis] = c.output_spec(0).shape[axis];
    if (size == x.shape()[axis]) continue;
    const Tensor sums = Zeros(x.dtype(), Shape(dims));
    const Ints places = MirroredPlaces(c, axis, size);
    const int64_t inner = x.shape().Product(axis + 1, x.shape().rank());
    VisitNumeric(x.dtype(), [&]<typename T>(T) {
      const T* from = x.data<T>();
      for (T* row = sums.data<T>(); row < sums.data<T>() + sums.size(); row += size * inner) {
        for (const int64_t place : places) {
          for (T* to = row + place * inner; to < row + (place + 1) * inner; ++to) *to += *from++;
        }
      }
    });
    x = sums;
  }
  c.set_output(0, std::move(x));
}

TF_REGISTER_KERNEL(StridedSlice, kCpu, TakeStridedSlice, {.all_types = true});
TF_REGISTER_KERNEL(StridedSliceGrad, kCpu,
                   [](KernelContext& c) {
                     FillStridedSlice(c, Zeros(c.input_type(4), c.output_spec(0).shape));
                   },
                   {.all_types = true});
TF_REGISTER_KERNEL(TensorStridedSliceUpdate, kCpu,
                   [](KernelContext& c) { FillStridedSlice(c, c.input(0).Clone()); },
                   {.all_types = true});
TF_REGISTER_KERNEL(Slice, kCpu, Slice, {.all_types = true});
TF_REGISTER_KERNEL(ConcatV2, kCpu, Concat, {.all_types = true});
TF_REGISTER_KERNEL(Split, kCpu, Split<1, 0>, {.all_types = true});
TF_REGISTER_KERNEL(SplitV, kCpu, Split<0, 2>, {.all_types = true});
TF_REGISTER_KERNEL(Tile, kCpu, Tile, {.all_types = true});
TF_REGISTER_KERNEL(Pad, kCpu, Pad, {.all_types = true});
TF_REGISTER_KERNEL(PadV2, kCpu, Pad, {.all_types = true});
TF_REGISTER_KERNEL(MirrorPad, kCpu, MirrorPad, {.all_types = true});
TF_REGISTER_KERNEL(MirrorPadGrad, kCpu, MirrorPadGrad);

}  // namespace
}  // namespace tf
