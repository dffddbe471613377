#include "tensorflow/core/gpu/launch.h"

#include <algorithm>
#include <cstring>

namespace tf::gpu {
namespace {

Tensor ReduceOnce(Reduction op, const Tensor& x, Extent extent, int64_t count) {
  const int64_t parts = PartsFor(extent);
  const Tensor out(x.dtype(), {extent.outer, parts, extent.inner}, Device::kGpu);
  const Reduction now = parts > 1 && op == Reduction::kMean ? Reduction::kSum : op;
  Reduce(now, TypeOf(x.dtype()), extent, parts, count, out.data(), x.data());
  return parts == 1 ? out : ReduceOnce(op, out, {extent.outer, parts, extent.inner}, count);
}

}  // namespace

Type TypeOf(DType dtype) {
  if (dtype == DType::kFloat32) return Type::kFloat32;
  if (dtype == DType::kFloat16) return Type::kFloat16;
  if (dtype == DType::kFloat64) return Type::kFloat64;
  if (dtype == DType::kInt32) return Type::kInt32;
  if (dtype == DType::kInt64) return Type::kInt64;
  if (dtype == DType::kBool) return Type::kBool;
  FailOnDType(dtype);
}

bool AnyType(const OpCall&, Operands inputs) {
  return std::ranges::all_of(inputs, [](const Operand& x) { return x.shape->rank() <= kMaxAxes; });
}

bool Floats(const OpCall& call, Operands inputs) {
  return IsFloating(inputs[0].dtype) && AnyType(call, inputs);
}

bool Numbers(const OpCall& call, Operands inputs) {
  return inputs[0].dtype != DType::kBool && AnyType(call, inputs);
}

Layout LayoutOf(const Ints& sizes, std::initializer_list<Ints> strides) {
  Layout layout = {};
  if (std::ranges::count(sizes, 0) != 0) return {.rank = 1};
  for (int axis = static_cast<int>(sizes.size()) - 1; axis >= 0; --axis) {
    if (sizes[axis] == 1) continue;
    const int last = layout.rank - 1;
    bool continues = last >= 0;
    for (size_t k = 0; continues && k < strides.size(); ++k) {
      continues = strides.begin()[k][axis] == layout.strides[k][last] * layout.sizes[last];
    }
    if (continues) {
      layout.sizes[last] *= sizes[axis];
      continue;
    }
    if (layout.rank == kMaxAxes) Fail(Code::kInternal, "a GPU kernel was given too many axes");
    for (size_t k = 0; k < strides.size(); ++k) {
      layout.strides[k][layout.rank] = strides.begin()[k][axis];
    }
    layout.sizes[layout.rank++] = sizes[axis];
  }
  if (layout.rank == 0) layout.sizes[layout.rank++] = 1;
  return layout;
}

Layout Broadcasting(const Shape& out, std::initializer_list<Shape> inputs) {
  const auto is_plain = [&](const Shape& x) {
    return x.num_elements() == out.num_elements() || x.num_elements() == 1;
  };
  if (std::ranges::all_of(inputs, is_plain)) {
    Layout layout = {.rank = 1, .sizes = {out.num_elements()}, .strides = {{1}}};
    int k = 0;
    for (const Shape& x : inputs) layout.strides[++k][0] = x.num_elements() != 1;
    return layout;
  }
  const auto of = [&](size_t k) {
    return BroadcastStrides(k < inputs.size() ? inputs.begin()[k] : Shape(), out);
  };
  return LayoutOf(out.dims(), {Window(out).strides, of(0), of(1), of(2)});
}

void FillWith(const Tensor& out, const Tensor& scalar_on_host) {
  uint64_t bits = 0;
  std::memcpy(&bits, scalar_on_host.data(), SizeOf(out.dtype()));
  Fill(SizeOf(out.dtype()), Broadcasting(out.shape(), {}), out.data(), bits);
}

void FillWithZeros(const Tensor& out) { FillWith(out, Tensor::Scalar(DType::kInt64, 0)); }

void Apply(Unary op, const Tensor& out, const Tensor& x, float alpha) {
  MapUnary(op, TypeOf(x.dtype()), Broadcasting(x.shape(), {x.shape()}), out.data(), x.data(),
           alpha);
}

void Combine(Binary op, const Tensor& out, const Tensor& x, const Tensor& y, float alpha) {
  MapBinary(op, TypeOf(x.dtype()), Broadcasting(out.shape(), {x.shape(), y.shape()}), out.data(),
            x.data(), y.data(), alpha);
}

void WriteWindow(const Tensor& values, const Window& window, const Tensor& out) {
  if (values.size() == 0) return;
  const size_t width = SizeOf(out.dtype());
  const Layout layout =
      LayoutOf(window.sizes, {window.strides, Window(Shape(window.sizes)).strides});
  Copy(width, layout, out.data() + window.offset * width, values.data());
}

void GatherSlices(const Tensor& x, int axis, const Ints& indices, int batch_dims,
                  const Tensor& out) {
  const Shape& shape = x.shape();
  const int64_t batches = shape.Product(0, batch_dims);
  const int64_t slice_bytes = shape.Product(axis + 1, shape.rank()) * SizeOf(x.dtype());
  Gather(batches, {shape.Product(batch_dims, axis), shape[axis], slice_bytes},
         std::ssize(indices) / batches, out.data(), x.data(), Uploaded(indices).data<int64_t>());
}

Tensor Zeros(DType dtype, const Shape& shape) {
  const Tensor out(dtype, shape, Device::kGpu);
  FillWithZeros(out);
  return out;
}

Tensor ReadWindow(const Tensor& x, const Window& window, const Shape& shape) {
  if (shape.num_elements() == 0) return {x.dtype(), shape, Device::kGpu};
  if (window.is_dense()) return x.View(window.offset, shape);
  const Tensor out(x.dtype(), shape, Device::kGpu);
  const size_t width = SizeOf(x.dtype());
  const Layout layout =
      LayoutOf(window.sizes, {Window(Shape(window.sizes)).strides, window.strides});
  Copy(width, layout, out.data(), x.data() + window.offset * width);
  return out;
}

Tensor Transposed(const Tensor& x, const Ints& order) {
  const Window window = TransposedWindow(x.shape(), order);
  return ReadWindow(x, window, Shape(window.sizes));
}

Tensor Expanded(const Tensor& x, const Shape& shape) {
  if (x.size() == shape.num_elements()) return x.Reshaped(shape);
  const Tensor out(x.dtype(), shape, Device::kGpu);
  Copy(SizeOf(x.dtype()), Broadcasting(shape, {x.shape()}), out.data(), x.data());
  return out;
}

Tensor Converted(const Tensor& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  const auto involves = [&](DType type) { return x.dtype() == type || dtype == type; };
  if (involves(DType::kFloat16) && !involves(DType::kFloat32))
    return Converted(Converted(x, DType::kFloat32), dtype);
  const Tensor out(dtype, x.shape(), Device::kGpu);
  Cast(TypeOf(dtype), TypeOf(x.dtype()), Broadcasting(x.shape(), {x.shape()}), out.data(),
       x.data());
  return out;
}

Tensor Uploaded(const Ints& values) {
  return Tensor::FromInts(DType::kInt64, values).On(Device::kGpu);
}

Tensor Reduced(Reduction op, Tensor x, const std::vector<bool>& reduced) {
  const Shape shape = x.shape();
  int64_t count = 1, results = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) (reduced[axis] ? count : results) *= shape[axis];
  if (x.size() == 0) return ReduceOnce(op, x, {results, 0, 1}, 0);
  // Each run of neighbouring axes is one pass, from the innermost on. The last one divides a mean.
  int64_t inner = 1;
  for (int end = shape.rank(); x.size() != results;) {
    for (; !reduced[end - 1] || shape[end - 1] == 1; --end) inner *= shape[end - 1];
    int begin = end;
    while (begin > 0 && (reduced[begin - 1] || shape[begin - 1] == 1)) --begin;
    const Extent extent = {shape.Product(0, begin), shape.Product(begin, end), inner};
    const bool is_last = extent.outer * inner == results;
    x = ReduceOnce(op == Reduction::kMean && !is_last ? Reduction::kSum : op, x, extent, count);
    end = begin;
  }
  return x;
}

}  // namespace tf::gpu
