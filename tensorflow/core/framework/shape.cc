#include "tensorflow/core/framework/shape.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

void CheckRank(int64_t rank) {
  Require(rank <= kMaxRank, "a tensor can have at most ", kMaxRank, " axes, not ", rank);
}

}  // namespace

Shape::Shape(std::initializer_list<int64_t> dims) : Shape(Ints(dims)) {}

Shape::Shape(Ints dims) : dims_(std::move(dims)) {
  CheckRank(dims_.size());
  // Leaving zeros out of the check makes every partial product safe as well.
  int64_t product = 1;
  bool empty = false, unknown = false;
  for (const int64_t dim : dims_) {
    Require(dim >= kUnknownDim, "the size of an axis cannot be ", dim);
    empty |= dim == 0;
    unknown |= dim == kUnknownDim;
    Require(dim <= 0 || !__builtin_mul_overflow(product, dim, &product), "shape ", *this,
            " has too many elements");
  }
  num_elements_ = unknown ? kUnknownDim : empty ? 0 : product;
}

Shape::Shape(const Shape&) = default;
Shape::Shape(Shape&&) noexcept = default;
Shape& Shape::operator=(const Shape&) = default;
Shape& Shape::operator=(Shape&&) noexcept = default;
Shape::~Shape() = default;

Shape Shape::Unknown() {
  Shape shape;
  shape.has_rank_ = false;
  shape.num_elements_ = kUnknownDim;
  return shape;
}

Shape Shape::OfRank(int64_t rank) {
  CheckRank(rank);
  return rank < 0 ? Unknown() : Shape(Ints(rank, kUnknownDim));
}

int64_t Shape::Product(int begin, int end) const {
  int64_t product = 1;
  for (int i = begin; i < end; ++i) product *= dims_[i];
  return product;
}

bool Shape::CompatibleWith(const Shape& other) const {
  if (!has_rank_ || !other.has_rank_) return true;
  return std::ranges::equal(dims_, other.dims_, [](int64_t a, int64_t b) {
    return a == b || a == kUnknownDim || b == kUnknownDim;
  });
}

Shape Merge(const Shape& a, const Shape& b) {
  Require(a.CompatibleWith(b), "shapes ", a, " and ", b, " must be equal");
  if (a.fully_defined() || !b.has_rank()) return a;
  if (!a.has_rank()) return b;
  Ints dims = a.dims();
  for (int i = 0; i < a.rank(); ++i) dims[i] = std::max(a[i], b[i]);
  return Shape(std::move(dims));
}

Shape Broadcast(const Shape& a, const Shape& b) {
  if (a == b) return a;
  if (!a.has_rank() || !b.has_rank()) return Shape::Unknown();
  const int rank = std::max(a.rank(), b.rank());
  Ints dims(rank);
  for (int i = 1; i <= rank; ++i) {
    const int64_t x = i <= a.rank() ? a[a.rank() - i] : 1;
    const int64_t y = i <= b.rank() ? b[b.rank() - i] : 1;
    Require(x == y || x == 1 || y == 1 || x == kUnknownDim || y == kUnknownDim,
            "Incompatible shapes: ", a, " vs. ", b);
    dims[rank - i] = x == 1 ? y : y == 1 ? x : std::max(x, y);
  }
  return Shape(std::move(dims));
}

int CanonicalAxis(int64_t axis, int rank) {
  Require(axis >= -rank && axis < rank, "axis ", axis, " is not in the range [", -rank, ", ", rank,
          ")");
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void AppendTo(std::string& out, const Shape& shape) {
  if (!shape.has_rank()) return AppendTo(out, "<unknown>");
  out += '[';
  for (int i = 0; i < shape.rank(); ++i) {
    if (i > 0) out += ',';
    out += shape[i] == kUnknownDim ? "?" : std::to_string(shape[i]);
  }
  out += ']';
}

}  // namespace tf
