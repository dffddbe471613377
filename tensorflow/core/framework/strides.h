// Which elements of a dense tensor an op reads or writes, for the kernels of every device.

#ifndef TENSORFLOW_CORE_FRAMEWORK_STRIDES_H_
#define TENSORFLOW_CORE_FRAMEWORK_STRIDES_H_

#include <cstdint>
#include <utility>

#include "tensorflow/core/framework/kernel.h"

namespace tf {

// The strides, in elements, that read a dense tensor of shape `from` as broadcast to `to`.
Ints BroadcastStrides(const Shape& from, const Shape& to);

// Some of a dense tensor's elements. The offset and the strides count elements.
struct Window {
  // All of a tensor of that shape.
  explicit Window(const Shape& shape);

  // Keeps `size` places of an axis, from `begin` on in steps of `step`.
  Window& Narrow(int axis, int64_t begin, int64_t size, int64_t step = 1);
  // Whether the elements follow each other in memory, in the window's own order.
  bool is_dense() const;

  Ints sizes;
  Ints strides;
  int64_t offset = 0;
};

// The window of input 0 that Slice reads.
Window SliceWindow(const KernelContext& c);

// The window of `whole` that a strided slice selects, and the slice's shape. Inputs 1 to 3 are
// begin, end and strides.
std::pair<Window, Shape> StridedSliceWindow(const KernelContext& c, const Shape& whole);

// The window of Pad's output that holds its input.
Window UnpaddedWindow(const KernelContext& c);

// For each place of an axis after MirrorPad, the place that it shows of the `size` before.
Ints MirroredPlaces(const KernelContext& c, int axis, int64_t size);

// The window that reads a tensor with its axes in another order. An axis may count from the end.
Window TransposedWindow(const Shape& shape, const Ints& order);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_STRIDES_H_
