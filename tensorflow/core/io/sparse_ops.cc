// The ops with which a model turns features into ids, and looks up their embeddings.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tensorflow/core/framework/gradient.h"
#include "tensorflow/core/framework/kernel.h"

namespace tf::io {
namespace {

void BucketsShape(ShapeContext& c) {
  Require(std::ranges::is_sorted(c.attr("boundaries").AsFloats()), "Expected sorted boundaries");
  c.set_output(0, c.input(0));
}

void Bucketize(KernelContext& c) {
  const std::vector<float>& bounds = c.attr("boundaries").AsFloats();
  const Tensor& out = c.Allocate(0);
  VisitNumeric(c.input_type(0), [&]<typename T>(T) {
    for (int64_t i = 0; i < out.size(); ++i) {
      const auto above = std::upper_bound(bounds.begin(), bounds.end(), c.input(0).data<T>()[i]);
      out.data<int32_t>()[i] = static_cast<int32_t>(above - bounds.begin());
    }
  });
}

void ReshapeShape(ShapeContext& c) {
  const Shape indices = Merge(c.InputOfRank(0, 2), {kUnknownDim, c.InputOfRank(1, 1)[0]});
  c.set_output(0, {indices[0], c.InputOfRank(2, 1)[0]});
  c.set_output(1, c.InputOfRank(2, 1));
}

void Reshape(KernelContext& c) {
  const Shape from(c.input(1).ToInts());
  Require(from.fully_defined(), "the dense shape must not be negative");
  Ints dims = c.input(2).ToInts();
  if (const auto open = std::ranges::find(dims, -1); open != dims.end()) {
    *open = 1;
    const int64_t others = Shape(dims).num_elements();
    Require(others > 0, "one size can be -1, and only if no other is 0");
    *open = from.num_elements() / others;
  }
  Require(Shape(dims).num_elements() == from.num_elements(), "a sparse tensor of shape ", from,
          " cannot get the shape ", Shape(c.input(2).ToInts()));
  const int64_t* index = c.input(0).data<int64_t>();
  int64_t* out = c.Allocate(0).data<int64_t>();
  for (int64_t i = 0; i < c.input(0).shape()[0]; ++i, out += dims.size()) {
    int64_t place = 0;
    for (const int64_t size : from.dims()) {
      Require(*index >= 0 && *index < size, "index ", i, " is out of bounds for ", from);
      place = place * size + *index++;
    }
    for (int axis = std::ssize(dims) - 1; axis >= 0; place /= dims[axis--])
      out[axis] = place % dims[axis];
  }
  c.set_output(1, Tensor::FromInts(DType::kInt64, dims));
}

void FillShape(ShapeContext& c) {
  const Shape indices =
      Merge(c.InputOfRank(0, 2), {c.InputOfRank(1, 1)[0], c.InputOfRank(2, 1)[0]});
  Require(indices[1] != 0, "the sparse tensor must have at least one axis");
  c.InputOfRank(3, 0);
  c.set_output(0, {kUnknownDim, indices[1]});
  c.set_output(1, Shape::OfRank(1));
  c.set_output(2, Shape::OfRank(1));
  c.set_output(3, {indices[0]});
}

void FillEmptyRows(KernelContext& c) {
  const int64_t count = c.input(1).size(), rank = c.input(2).size();
  const int64_t rows = *c.input(2).data<int64_t>();
  const int64_t* indices = c.input(0).data<int64_t>();
  Require(rows >= 0, "the dense shape must not be negative");
  bool* is_empty = c.Allocate(2, {rows}).data<bool>();
  Ints next(rows);  // First the length of each row, and then the place of its next value.
  for (int64_t i = 0; i < count; ++i) {
    Require(indices[i * rank] >= 0 && indices[i * rank] < rows, "index ", i, " is out of bounds");
    ++next[indices[i * rank]];
  }
  int64_t total = 0;
  for (int64_t row = 0; row < rows; ++row) {
    is_empty[row] = next[row] == 0;
    const int64_t length = std::max<int64_t>(next[row], 1);
    next[row] = total;
    total += length;
  }
  int64_t* out_indices = c.Allocate(0, {total, rank}).data<int64_t>();
  char* out_values = c.Allocate(1, {total}).data();
  int64_t* places = c.Allocate(3).data<int64_t>();
  const size_t item = SizeOf(c.input_type(1));
  for (int64_t i = 0; i < count; ++i) {
    places[i] = next[indices[i * rank]]++;
    std::copy_n(indices + i * rank, rank, out_indices + places[i] * rank);
    std::memcpy(out_values + places[i] * item, c.input(1).data() + i * item, item);
  }
  for (int64_t row = 0; row < rows; ++row) {
    if (!is_empty[row]) continue;
    std::fill_n(out_indices + next[row] * rank, rank, 0);
    out_indices[next[row] * rank] = row;
    std::memcpy(out_values + next[row] * item, c.input(3).data(), item);
  }
}

Expr Rows(const Expr& x, const Expr& indices) {
  return Emit("GatherV2", {x, indices, indices.Scalar(0)});
}

void FillEmptyRowsGrad(GradientContext& c) {
  const Expr grad = c.grad(1), places = c.output(3);
  const Expr picked = Rows(grad, places);
  c.Set(1, picked);
  const Expr column = Emit("Reshape", {places, places.Indices({-1, 1})});
  const Expr others = Emit("TensorScatterUpdate", {grad, column, Emit("ZerosLike", {picked})});
  c.Set(3, Emit("Sum", {others, others.Indices({0})}));
}

void SegmentShape(ShapeContext& c) {
  Merge(c.InputOfRank(1, 1), c.InputOfRank(2, 1));
  Require(c.input(0).rank() != 0, "the data must have at least one axis");
  if (!c.input(0).has_rank()) return;
  Ints dims = c.input(0).dims();
  dims[0] = kUnknownDim;
  c.set_output(0, Shape(dims));
}

// What the sum of a segment is divided by.
enum class Scale { kOne, kCount, kRootOfCount };

void ReduceSegments(KernelContext& c, Scale scale) {
  const Tensor& data = c.input(0);
  const Ints indices = c.input(1).ToInts(), ids = c.input(2).ToInts();
  Require(std::ranges::is_sorted(ids) && (ids.empty() || (ids[0] >= 0 && ids.back() < INT64_MAX)),
          "the ids of segments must be sorted, and not negative");
  for (const int64_t index : indices)
    Require(index >= 0 && index < data.shape()[0], "the index ", index, " is out of range");
  Ints dims = data.shape().dims();
  dims[0] = ids.empty() ? 0 : ids.back() + 1;
  const Tensor& out = c.Allocate(0, Shape(dims));
  const int64_t width = data.shape().Product(1, data.shape().rank());
  VisitNumeric(data.dtype(), [&]<typename T>(T) {
    std::fill_n(out.data<T>(), out.size(), T{0});
    for (size_t begin = 0, end = 0; begin < ids.size(); begin = end) {
      T* sums = out.data<T>() + ids[begin] * width;
      for (; end < ids.size() && ids[end] == ids[begin]; ++end) {
        const T* row = data.data<T>() + indices[end] * width;
        for (int64_t i = 0; i < width; ++i) sums[i] += row[i];
      }
      if (scale == Scale::kOne) continue;
      const T count = static_cast<T>(end - begin);
      const T divisor = scale == Scale::kCount ? count : static_cast<T>(std::sqrt(count));
      for (int64_t i = 0; i < width; ++i) sums[i] /= divisor;
    }
  });
}

void SegmentsGrad(GradientContext& c, Scale scale) {
  const Expr ids = c.input(2);
  Expr rows = Rows(c.grad(), ids);
  if (scale != Scale::kOne) {
    const Expr counts = Rows(Emit("SegmentSum", {Emit("OnesLike", {rows}), ids}), ids);
    rows = rows / (scale == Scale::kCount ? counts : Emit("Sqrt", {counts}));
  }
  const Expr count = Rows(Emit("Shape", {c.input(0)}), ids.Scalar(0));
  c.Set(0, Emit("UnsortedSegmentSum", {rows, c.input(1), count}));
}

TF_REGISTER_OP(Bucketize, .inputs = "input: T", .outputs = "output: int32",
               .attrs = "T: float32|float64|index; boundaries: list(float)", .shape = BucketsShape,
               .doc = "Returns how many of the boundaries each element has reached.");
TF_REGISTER_KERNEL(Bucketize, kCpu, Bucketize);
TF_REGISTER_OP(SparseReshape,
               .inputs = "input_indices: int64; input_shape: int64; new_shape: int64",
               .outputs = "output_indices: int64; output_shape: int64", .shape = ReshapeShape,
               .doc = "Returns the indices of a sparse tensor under another shape.");
TF_REGISTER_KERNEL(SparseReshape, kCpu, Reshape);
TF_REGISTER_OP(SparseFillEmptyRows,
               .inputs = "indices: int64; values: T; dense_shape: int64; default_value: T",
               .outputs =
                   "output_indices: int64; output_values: T; empty_row_indicator: bool; "
                   "reverse_index_map: int64",
               .attrs = "T: plain|string", .shape = FillShape,
               .doc = "Gives each empty row of a sparse tensor one value.");
TF_REGISTER_KERNEL(SparseFillEmptyRows, kCpu, FillEmptyRows, {.all_types = true});
TF_REGISTER_GRADIENT(SparseFillEmptyRows, FillEmptyRowsGrad);

#define SEGMENT_OP(name, types, scale, summary)                                              \
  TF_REGISTER_OP(name, .inputs = "data: T; indices: Tidx; segment_ids: Tsegmentids",         \
                 .outputs = "output: T",                                                     \
                 .attrs = "T: " types                                                        \
                          "; Tidx: index = int32; Tsegmentids: index = int32; "              \
                          "sparse_gradient: bool = false",                                   \
                 .shape = SegmentShape, .doc = "Gathers rows, and returns " summary);        \
  TF_REGISTER_KERNEL(name, kCpu, [](KernelContext& c) { ReduceSegments(c, Scale::scale); }); \
  TF_REGISTER_GRADIENT(name, [](GradientContext& c) { SegmentsGrad(c, Scale::scale); })

SEGMENT_OP(SparseSegmentSum, "numeric", kOne, "the sum of each segment.");
SEGMENT_OP(SparseSegmentMean, "floating", kCount, "the mean of each segment.");
SEGMENT_OP(SparseSegmentSqrtN, "floating", kRootOfCount,
           "each segment's sum over the root of its length.");

}  // namespace
}  // namespace tf::io
