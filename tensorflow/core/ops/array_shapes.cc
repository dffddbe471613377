#include "tensorflow/core/ops/array_shapes.h"

#include <utility>

namespace tf {

Shape ShapeFromValue(ShapeContext& c, int i) {
  Require(c.input(i).rank() <= 1, "a shape must be a vector, but has shape ", c.input(i));
  const std::optional<PartialInts> sizes = c.ints(i);
  if (!sizes) return Shape::Unknown();
  Ints dims;
  for (const std::optional<int64_t> size : *sizes) {
    Require(size.value_or(0) >= 0, "the size of an axis cannot be ", size.value_or(0));
    dims.push_back(size.value_or(kUnknownDim));
  }
  return Shape(std::move(dims));
}

std::optional<int64_t> SingleInt(ShapeContext& c, int i) {
  Require(!c.input(i).fully_defined() || c.input(i).num_elements() == 1, "input ", i,
          " must be a single number, but has shape ", c.input(i));
  return c.value(i) != nullptr ? std::optional(c.value(i)->ToInt()) : std::nullopt;
}

std::optional<PartialInts> ShapeLikeInts(ShapeContext& c, int i) {
  const bool is_index = c.input_type(i) == DType::kInt32 || c.input_type(i) == DType::kInt64;
  if (!c.for_graph() || !is_index || c.input(i).num_elements() > 2 * kMaxRank) return std::nullopt;
  return c.ints(i);
}

void PassOnInts(ShapeContext& c) {
  if (std::optional<PartialInts> ints = ShapeLikeInts(c, 0)) c.set_ints(0, *std::move(ints));
}

int64_t AddSizes(int64_t a, int64_t b) {
  int64_t sum = kUnknownDim;
  Require(a < 0 || b < 0 || !__builtin_add_overflow(a, b, &sum), "the result is too large");
  return sum;
}

int64_t MultiplySizes(int64_t a, int64_t b) {
  int64_t product = a == 0 || b == 0 ? 0 : kUnknownDim;
  Require(a < 0 || b < 0 || !__builtin_mul_overflow(a, b, &product), "the result is too large");
  return product;
}

Shape Axes(const Shape& shape, int begin, int end) {
  return Shape(Ints(shape.dims().begin() + begin, shape.dims().begin() + end));
}

Shape Concatenate(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return Shape::Unknown();
  Ints dims = a.dims();
  dims.insert(dims.end(), b.dims().begin(), b.dims().end());
  return Shape(std::move(dims));
}

Shape WithAxis(const Shape& shape, int64_t axis, int64_t size) {
  if (!shape.has_rank()) return shape;
  Ints dims = shape.dims();
  dims.insert(dims.begin() + CanonicalAxis(axis, shape.rank() + 1), size);
  return Shape(std::move(dims));
}

Shape WithSize(const Shape& shape, int64_t axis, int64_t size) {
  if (!shape.has_rank()) return shape;
  Ints dims = shape.dims();
  dims[CanonicalAxis(axis, shape.rank())] = size;
  return Shape(std::move(dims));
}

}  // namespace tf
