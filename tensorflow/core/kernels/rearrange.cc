// Kernels that reorder, reinterpret or search a tensor's elements.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/kernels/window.h"

namespace tf {
namespace {

void Reverse(KernelContext& c) {
  const Shape& shape = c.input(0).shape();
  if (c.input(0).size() <= 1) return c.set_output(0, c.input(0));
  Window window(shape);
  for (const int64_t given : c.input(1).ToInts()) {
    const int axis = CanonicalAxis(given, shape.rank());
    window.Narrow(axis, shape[axis] - 1, shape[axis], -1);
  }
  c.set_output(0, ReadWindow(c.input(0), window, shape));
}

void ReverseSequence(KernelContext& c) {
  const Tensor &x = c.input(0), out = x.Clone();
  const int along = c.attr("seq_dim").AsInt(), batch = c.attr("batch_dim").AsInt();
  const Ints lengths = c.input(1).ToInts();
  for (int64_t i = 0; i < std::ssize(lengths); ++i) {
    const int64_t length = lengths[i];
    Require(length >= 0 && length <= x.shape()[along], "seq_lengths[", i, "] = ", length,
            " is not in [0, ", x.shape()[along], "]");
    if (length < 2) continue;
    Window start = Window(x.shape()).Narrow(batch, i, 1).Narrow(along, 0, length);
    const Tensor part = ReadWindow(x, start, Shape(start.sizes));
    WriteWindow(part, start.Narrow(along, length - 1, length, -1), out);
  }
  c.set_output(0, out);
}

void Roll(KernelContext& c) {
  Tensor x = c.input(0);
  const Ints shifts = c.input(1).ToInts(), axes = c.input(2).ToInts();
  for (size_t k = 0; k < axes.size(); ++k) {
    const int axis = CanonicalAxis(axes[k], x.shape().rank());
    if (x.size() == 0) continue;
    const int64_t size = x.shape()[axis];
    Ints places(size);
    for (int64_t i = 0; i < size; ++i) places[i] = (i + size - shifts[k] % size) % size;
    x = GatherSlices(x, axis, places);
  }
  c.set_output(0, std::move(x));
}

// Both directions swap the middle axes of [rows, a, b, a block's row].
template <bool to_depth>
void MoveDepth(KernelContext& c) {
  if (c.input(0).size() == 0) return void(c.Allocate(0));
  const int64_t block = c.attr("block_size").AsInt();
  const Shape& deep = to_depth ? c.output_spec(0).shape : c.input(0).shape();
  Window window(Shape{deep[0] * deep[1], to_depth ? block : deep[2], to_depth ? deep[2] : block,
                      deep[3] / block});
  std::swap(window.sizes[1], window.sizes[2]);
  std::swap(window.strides[1], window.strides[2]);
  c.set_output(0, ReadWindow(c.input(0), window, c.output_spec(0).shape));
}

// Each place within a block pairs a window of the spatial tensor with one of the batched tensor.
template <bool to_batch>
void MoveBatch(KernelContext& c) {
  const Tensor &x = c.input(0), out = Zeros(x.dtype(), c.output_spec(0).shape);
  c.set_output(0, out);
  if (x.size() == 0 || out.size() == 0) return;
  const Shape &spatial = (to_batch ? x : out).shape(), &batched = (to_batch ? out : x).shape();
  const Ints blocks = c.input(1).ToInts(), margins = c.input(2).ToInts();
  for (int64_t place = 0; place < batched[0] / spatial[0]; ++place) {
    Window space(spatial), batch(batched);
    batch.Narrow(0, place * spatial[0], spatial[0]);
    int64_t rest = place;
    for (int axis = blocks.size(); axis > 0; rest /= blocks[--axis]) {
      const int64_t block = blocks[axis - 1], shift = margins[2 * axis - 2] - rest % block;
      const int64_t skipped = (shift + block - 1) / block, first = skipped * block - shift;
      const int64_t count = std::max<int64_t>(0, (spatial[axis] - first + block - 1) / block);
      space.Narrow(axis, first, count, block);
      batch.Narrow(axis, skipped, count);
    }
    WriteWindow(ReadWindow(x, to_batch ? space : batch, Shape(space.sizes)),
                to_batch ? batch : space, out);
  }
}

void Bitcast(KernelContext& c) {
  const Tensor& x = c.input(0);
  const TensorSpec& spec = c.output_spec(0);
  if (SizeOf(spec.dtype) > SizeOf(x.dtype())) {  // The memory may not be aligned for it.
    std::memcpy(c.Allocate(0).data(), x.data(), x.byte_size());
  } else {
    c.set_output(0, Tensor(spec.dtype, spec.shape, x.shared_buffer()));
  }
}

void BroadcastArgs(KernelContext& c) {
  const Shape shape = Broadcast(Shape(c.input(0).ToInts()), Shape(c.input(1).ToInts()));
  c.set_output(0, Tensor::FromInts(c.input_type(0), shape.dims()));
}

void Unique(KernelContext& c) {
  const Tensor& x = c.input(0);
  // Elements are compared by their bytes. For floats, -0 becomes 0 and a NaN equals nothing.
  const bool floating = IsFloating(x.dtype());
  const Tensor keys = floating ? Convert(x, DType::kFloat64).Clone() : x;
  const size_t size = SizeOf(keys.dtype());
  std::unordered_map<std::string_view, int64_t> seen;
  Ints firsts, places(x.size()), counts;
  for (int64_t i = 0; i < x.size(); ++i) {
    if (floating) keys.data<double>()[i] += 0.0;
    const std::string_view key =
        x.dtype() == DType::kString ? x.string(i) : std::string_view(keys.data() + i * size, size);
    const int64_t next = std::ssize(firsts);
    const bool is_nan = floating && std::isnan(keys.data<double>()[i]);
    places[i] = is_nan ? next : seen.try_emplace(key, next).first->second;
    if (places[i] == next) {
      firsts.push_back(i);
      counts.push_back(0);
    }
    ++counts[places[i]];
  }
  c.set_output(0, GatherSlices(x, 0, firsts));
  c.set_output(1, Tensor::FromInts(c.output_spec(1).dtype, places));
  if (c.num_outputs() > 2) c.set_output(2, Tensor::FromInts(c.output_spec(2).dtype, counts));
}

void FindBounds(KernelContext& c, bool upper) {
  const Tensor &sorted = c.input(0), &values = c.input(1);
  const int64_t length = sorted.shape()[1], count = values.shape()[1];
  Ints places(values.size());
  VisitNumeric(values.dtype(), [&]<typename T>(T) {
    for (int64_t i = 0; i < values.size(); ++i) {
      const T *row = sorted.data<T>() + i / count * length, value = values.data<T>()[i];
      const auto comes_before = [=](T item) { return upper ? !(value < item) : item < value; };
      places[i] = std::partition_point(row, row + length, comes_before) - row;
    }
  });
  c.set_output(0, Tensor::FromInts(c.output_spec(0).dtype, places).Reshaped(values.shape()));
}

TF_REGISTER_KERNEL(ReverseV2, kCpu, Reverse, {.all_types = true});
TF_REGISTER_KERNEL(ReverseSequence, kCpu, ReverseSequence, {.all_types = true});
TF_REGISTER_KERNEL(Roll, kCpu, Roll, {.all_types = true});
TF_REGISTER_KERNEL(SpaceToDepth, kCpu, MoveDepth<true>, {.all_types = true});
TF_REGISTER_KERNEL(DepthToSpace, kCpu, MoveDepth<false>, {.all_types = true});
TF_REGISTER_KERNEL(SpaceToBatchND, kCpu, MoveBatch<true>, {.all_types = true});
TF_REGISTER_KERNEL(BatchToSpaceND, kCpu, MoveBatch<false>, {.all_types = true});
TF_REGISTER_KERNEL(Bitcast, kCpu, Bitcast, {.all_types = true});
TF_REGISTER_KERNEL(BroadcastArgs, kCpu, BroadcastArgs);
TF_REGISTER_KERNEL(Unique, kCpu, Unique, {.all_types = true});
TF_REGISTER_KERNEL(UniqueWithCounts, kCpu, Unique, {.all_types = true});
TF_REGISTER_KERNEL(LowerBound, kCpu, [](KernelContext& c) { FindBounds(c, false); });
TF_REGISTER_KERNEL(UpperBound, kCpu, [](KernelContext& c) { FindBounds(c, true); });

}  // namespace
}  // namespace tf
