#include "tensorflow/core/framework/strides.h"

#include "tensorflow/core/framework/strided_slice.h"

namespace tf {

Ints BroadcastStrides(const Shape& from, const Shape& to) {
  Ints strides(to.rank());
  int64_t stride = 1;
  for (int i = 1; i <= from.rank(); ++i) {
    const int64_t size = from[from.rank() - i];
    strides[to.rank() - i] = size == 1 ? 0 : stride;
    stride *= size;
  }
  return strides;
}

Window::Window(const Shape& shape) : sizes(shape.dims()), strides(BroadcastStrides(shape, shape)) {}

Window& Window::Narrow(int axis, int64_t begin, int64_t size, int64_t step) {
  offset += begin * strides[axis];
  sizes[axis] = size;
  strides[axis] *= step;
  return *this;
}

bool Window::is_dense() const {
  const Shape box(sizes);
  for (int i = 0; i < box.rank(); ++i) {
    if (box[i] != 1 && strides[i] != box.Product(i + 1, box.rank())) return false;
  }
  return true;
}

Window SliceWindow(const KernelContext& c) {
  const Shape& shape = c.output_spec(0).shape;
  const Ints begin = c.input(1).ToInts();
  Window window(c.input(0).shape());
  for (int i = 0; i < shape.rank(); ++i) window.Narrow(i, begin[i], shape[i]);
  return window;
}

std::pair<Window, Shape> StridedSliceWindow(const KernelContext& c, const Shape& whole) {
  const auto ints = [&](int i) {
    const Ints values = c.input(i).ToInts();
    return PartialInts(values.begin(), values.end());
  };
  const StridedSlice slice = ResolveStridedSlice(c.call(), whole, ints(1), ints(2), ints(3));
  Window window(whole);
  for (int i = 0; i < whole.rank(); ++i) {
    window.Narrow(i, slice.axes[i].begin, slice.axes[i].size, slice.axes[i].step);
  }
  return {std::move(window), slice.shape};
}

Window UnpaddedWindow(const KernelContext& c) {
  const Shape& shape = c.input(0).shape();
  const Ints paddings = c.input(1).ToInts();
  Window window(c.output_spec(0).shape);
  for (int i = 0; i < shape.rank(); ++i) window.Narrow(i, paddings[2 * i], shape[i]);
  return window;
}

Ints MirroredPlaces(const KernelContext& c, int axis, int64_t size) {
  const Ints paddings = c.input(1).ToInts();
  const int64_t edge = c.attr("mode").AsString() == "SYMMETRIC";
  Ints places;
  for (int64_t i = -paddings[2 * axis]; i < size + paddings[2 * axis + 1]; ++i) {
    places.push_back(i < 0 ? -i - edge : i < size ? i : 2 * size - 2 - i + edge);
  }
  return places;
}

Window TransposedWindow(const Shape& shape, const Ints& order) {
  const Window whole(shape);
  Window window = whole;
  for (int i = 0; i < shape.rank(); ++i) {
    const int axis = CanonicalAxis(order[i], shape.rank());
    window.sizes[i] = whole.sizes[axis];
    window.strides[i] = whole.strides[axis];
  }
  return window;
}

}  // namespace tf
