// Kernels that read or write elements by their indices.

#include <algorithm>
#include <cstring>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/indexing.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/complex.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/kernels/window.h"

namespace tf {
namespace {

void Gather(KernelContext& c) {
  const Tensor &params = c.input(0), &out = c.Allocate(0);
  if (out.size() == 0) return;
  const int axis = CanonicalAxis(c.input(2).ToInt(), params.shape().rank());
  int64_t batch_dims = c.attr("batch_dims").AsInt();
  if (batch_dims < 0) batch_dims += c.input(1).shape().rank();
  const Ints indices = IndicesBelow(params.shape()[axis], c.input(1));
  GatherSlices(params, axis, indices, params.shape().Product(0, batch_dims), out);
}

// Calls visit(first element in `whole`, first in the slices, length) for each index, in order.
void ForEachSlice(KernelContext& c, const Shape& whole, const Tensor& indices,
                  FunctionRef<void(int64_t, int64_t, int64_t)> visit) {
  const auto [rows, length] = RowsAtCoordinates(c, whole, indices);
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    if (rows[i] >= 0) visit(rows[i] * length, i * length, length);
  }
}

void GatherNd(KernelContext& c) {
  const Tensor& params = c.input(0);
  const Tensor out = Zeros(params.dtype(), c.output_spec(0).shape);
  const size_t size = SizeOf(out.dtype());
  ForEachSlice(c, params.shape(), c.input(1), [&](int64_t from, int64_t to, int64_t length) {
    std::memcpy(out.data() + to * size, params.data() + from * size, length * size);
  });
  c.set_output(0, out);
}

void ScatterUpdate(KernelContext& c) {
  const Tensor out = c.input(0).Clone();
  const size_t size = SizeOf(out.dtype());
  ForEachSlice(c, out.shape(), c.input(1), [&](int64_t to, int64_t from, int64_t length) {
    std::memcpy(out.data() + to * size, c.input(2).data() + from * size, length * size);
  });
  c.set_output(0, out);
}

enum class Combine { kAdd, kSubtract, kMin, kMax };

void Scatter(KernelContext& c, Combine how, const Tensor& out, const Tensor& indices,
             const Tensor& updates) {
  VisitPlain(out.dtype(), [&]<typename T>(T) {
    ForEachSlice(c, out.shape(), indices, [&](int64_t first, int64_t from, int64_t n) {
      T* to = out.data<T>() + first;
      const T* x = updates.data<T>() + from;
      switch (how) {
        case Combine::kAdd:
          for (int64_t i = 0; i < n; ++i) to[i] += x[i];
          break;
        case Combine::kSubtract:
          for (int64_t i = 0; i < n; ++i) to[i] -= x[i];
          break;
        case Combine::kMin:
          for (int64_t i = 0; i < n; ++i) to[i] = std::min(to[i], x[i]);
          break;
        case Combine::kMax:
          for (int64_t i = 0; i < n; ++i) to[i] = std::max(to[i], x[i]);
      }
    });
  });
  c.set_output(0, out);
}

void ScatterNd(KernelContext& c) {
  Scatter(c, Combine::kAdd, Zeros(c.input_type(1), c.output_spec(0).shape), c.input(0), c.input(1));
}

template <Combine how>
void TensorScatter(KernelContext& c) {
  Scatter(c, how, c.input(0).Clone(), c.input(1), c.input(2));
}

void Where(KernelContext& c) {
  const Tensor& x = c.input(0);
  const Tensor mask = IsComplex(x.dtype()) ? IsNonzero(x) : Convert(x, DType::kBool);
  const Shape& shape = mask.shape();
  const bool* set = mask.data<bool>();
  const int rank = shape.rank();
  int64_t* row = c.Allocate(0, {std::count(set, set + mask.size(), true), rank}).data<int64_t>();
  for (int64_t i = 0, size = mask.size(); i < size && rank > 0; ++i) {
    if (!set[i]) continue;
    int64_t rest = i;
    for (int axis = rank - 1; axis > 0; rest /= shape[axis--]) row[axis] = rest % shape[axis];
    row[0] = rest;
    row += rank;
  }
}

void OneHot(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  if (out.size() == 0) return;
  const Shape& shape = out.shape();
  CopyStrided(c.input(3), Ints(shape.rank()), out);
  const int axis = CanonicalAxis(c.attr("axis").AsInt(), shape.rank());
  const int64_t depth = shape[axis], inner = shape.Product(axis + 1, shape.rank());
  const size_t size = SizeOf(out.dtype());
  const Ints indices = c.input(0).ToInts();
  for (int64_t i = 0; i < std::ssize(indices); ++i) {
    if (indices[i] < 0 || indices[i] >= depth) continue;
    const int64_t place = (i / inner * depth + indices[i]) * inner + i % inner;
    std::memcpy(out.data() + place * size, c.input(2).data(), size);
  }
}

TF_REGISTER_KERNEL(GatherV2, kCpu, Gather, {.all_types = true});
TF_REGISTER_KERNEL(GatherNd, kCpu, GatherNd, {.all_types = true});
TF_REGISTER_KERNEL(ScatterNd, kCpu, ScatterNd);
TF_REGISTER_KERNEL(TensorScatterUpdate, kCpu, ScatterUpdate, {.all_types = true});
TF_REGISTER_KERNEL(TensorScatterAdd, kCpu, TensorScatter<Combine::kAdd>);
TF_REGISTER_KERNEL(TensorScatterSub, kCpu, TensorScatter<Combine::kSubtract>);
TF_REGISTER_KERNEL(TensorScatterMin, kCpu, TensorScatter<Combine::kMin>);
TF_REGISTER_KERNEL(TensorScatterMax, kCpu, TensorScatter<Combine::kMax>);
TF_REGISTER_KERNEL(Where, kCpu, Where, {.all_types = true});
TF_REGISTER_KERNEL(OneHot, kCpu, OneHot, {.all_types = true});

}  // namespace
}  // namespace tf
