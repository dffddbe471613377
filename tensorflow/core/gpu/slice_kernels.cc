// Ops that cut tensors apart, join them, or put them into larger ones.

#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

void Slice(KernelContext& c) {
  c.set_output(0, ReadWindow(c.input(0), SliceWindow(c), c.output_spec(0).shape));
}

void StridedSlice(KernelContext& c) {
  const auto [window, shape] = StridedSliceWindow(c, c.input(0).shape());
  c.set_output(0, ReadWindow(c.input(0), window, shape));
}

void StridedSliceGrad(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  FillWithZeros(out);
  const auto [window, shape] = StridedSliceWindow(c, out.shape());
  WriteWindow(Expanded(c.input(4), shape), window, out);
}

bool SlicedShapeFits(const OpCall& call, Operands inputs) {
  return inputs[0].shape->num_elements() <= kMaxAxes && AnyType(call, inputs);
}

// Takes the parts of a tensor along an axis in turn. As a matrix whose rows end with that axis and
// all later ones, each part is some of the columns, whatever the rank.
class Parts {
 public:
  Parts(const Shape& whole, int64_t any_axis) {
    const int axis = CanonicalAxis(any_axis, whole.rank());
    matrix_ = {whole.Product(0, axis), whole.Product(axis, whole.rank())};
  }

  Window Next(const Shape& part) {
    const int64_t columns = matrix_[0] == 0 ? 0 : part.num_elements() / matrix_[0];
    taken_ += columns;
    return Window(matrix_).Narrow(1, taken_ - columns, columns);
  }

 private:
  Shape matrix_;
  int64_t taken_ = 0;
};

void JoinInputs(KernelContext& c, int count, int64_t axis) {
  const Tensor& out = c.Allocate(0);
  Parts parts(out.shape(), axis);
  for (int i = 0; i < count; ++i) WriteWindow(c.input(i), parts.Next(c.input(i).shape()), out);
}

void Concat(KernelContext& c) {
  const int count = c.num_inputs() - 1;
  JoinInputs(c, count, c.input(count).ToInt());
}

void Pack(KernelContext& c) { JoinInputs(c, c.num_inputs(), c.attr("axis").AsInt()); }

void Cut(KernelContext& c, const Tensor& x, int64_t axis) {
  Parts parts(x.shape(), axis);
  for (int i = 0; i < c.num_outputs(); ++i) {
    const Shape& shape = c.output_spec(i).shape;
    c.set_output(i, ReadWindow(x, parts.Next(shape), shape));
  }
}

void Split(KernelContext& c) { Cut(c, c.input(1), c.input(0).ToInt()); }
void SplitV(KernelContext& c) { Cut(c, c.input(0), c.input(2).ToInt()); }
void Unpack(KernelContext& c) { Cut(c, c.input(0), c.attr("axis").AsInt()); }

// One axis at a time, from the innermost on.
void Tile(KernelContext& c) {
  const Shape &from = c.input(0).shape(), &to = c.output_spec(0).shape;
  if (to.num_elements() == 0) return void(c.Allocate(0));
  Tensor x = c.input(0);
  for (int axis = to.rank() - 1; axis >= 0; --axis) {
    const int64_t outer = from.Product(0, axis), inner = x.size() / outer;
    x = Expanded(x.Reshaped({outer, 1, inner}), {outer, to[axis] / from[axis], inner});
  }
  c.set_output(0, x.Reshaped(to));
}

void Pad(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  c.num_inputs() > 2 ? FillWith(out, c.input(2)) : FillWithZeros(out);
  WriteWindow(c.input(0), UnpaddedWindow(c), out);
}

void MirrorPad(KernelContext& c) {
  if (c.input(0).size() == 0) return void(c.Allocate(0));
  const Shape& padded = c.output_spec(0).shape;
  Tensor x = c.input(0);
  for (int axis = padded.rank() - 1; axis >= 0; --axis) {
    Ints dims = x.shape().dims();
    if (dims[axis] == padded[axis]) continue;
    const Ints places = MirroredPlaces(c, axis, dims[axis]);
    dims[axis] = padded[axis];
    const Tensor next(x.dtype(), Shape(dims), Device::kGpu);
    GatherSlices(x, axis, places, 0, next);
    x = next;
  }
  c.set_output(0, x);
}

#define MOVING_KERNEL(name, kernel, ...) \
  TF_REGISTER_KERNEL(name, kGpu, kernel, {.all_types = true, __VA_ARGS__})

MOVING_KERNEL(Slice, Slice, .host_inputs = 0b110, .accepts = AnyType);
MOVING_KERNEL(StridedSlice, StridedSlice, .host_inputs = 0b1110, .accepts = AnyType);
MOVING_KERNEL(StridedSliceGrad, StridedSliceGrad, .host_inputs = 0b1111,
              .accepts = SlicedShapeFits);
MOVING_KERNEL(ConcatV2, Concat, .ends_on_host = true);
MOVING_KERNEL(Pack, Pack);
MOVING_KERNEL(Split, Split, .host_inputs = 0b1);
MOVING_KERNEL(SplitV, SplitV, .host_inputs = 0b110);
MOVING_KERNEL(Unpack, Unpack);
MOVING_KERNEL(Tile, Tile, .host_inputs = 0b10);
MOVING_KERNEL(Pad, Pad, .host_inputs = 0b10, .accepts = AnyType);
MOVING_KERNEL(PadV2, Pad, .host_inputs = 0b110, .accepts = AnyType);
MOVING_KERNEL(MirrorPad, MirrorPad, .host_inputs = 0b10);

}  // namespace
}  // namespace tf::gpu
