// Kernels that deal slices out to several tensors, or collect them from there.

#include <cstring>
#include <vector>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/window.h"

namespace tf {
namespace {

void Partition(KernelContext& c) {
  const Ints numbers = c.input(1).ToInts();
  std::vector<Ints> places(c.num_outputs());
  for (int64_t i = 0; i < std::ssize(numbers); ++i) {
    Require(numbers[i] >= 0 && numbers[i] < c.num_outputs(), "partitions[", i, "] = ", numbers[i],
            " is not in [0, ", c.num_outputs(), ")");
    places[numbers[i]].push_back(i);
  }
  Ints dims = c.output_spec(0).shape.dims();
  dims[0] = std::ssize(numbers);
  const Tensor slices = c.input(0).Reshaped(Shape(dims));
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, GatherSlices(slices, 0, places[i]));
}

void Stitch(KernelContext& c) {
  const Tensor out = Zeros(c.output_spec(0).dtype, c.output_spec(0).shape);
  c.set_output(0, out);
  if (out.size() == 0) return;
  const size_t bytes = out.byte_size() / out.shape()[0];
  for (int i = 0, count = c.num_inputs() / 2; i < count; ++i) {
    const char* from = c.input(count + i).data();
    for (const int64_t index : c.input(i).ToInts()) {
      std::memcpy(out.data() + index * bytes, from, bytes);
      from += bytes;
    }
  }
}

void ConcatOffset(KernelContext& c) {
  Ints offset(c.input(1).size());
  const int axis = CanonicalAxis(c.input(0).ToInt(), offset.size());
  for (int i = 0; i < c.num_outputs(); ++i) {
    c.set_output(i, Tensor::FromInts(c.input_type(1), offset));
    const int64_t size = c.input(i + 1).ToInts()[axis];
    Require(size >= 0 && !__builtin_add_overflow(offset[axis], size, &offset[axis]),
            "the size of an axis cannot be ", size);
  }
}

TF_REGISTER_KERNEL(DynamicPartition, kCpu, Partition, {.all_types = true});
TF_REGISTER_KERNEL(DynamicStitch, kCpu, Stitch, {.all_types = true});
TF_REGISTER_KERNEL(ConcatOffset, kCpu, ConcatOffset);

}  // namespace
}  // namespace tf
