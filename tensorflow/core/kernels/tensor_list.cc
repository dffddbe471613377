#include "tensorflow/core/kernels/tensor_list.h"

#include <array>
#include <utility>

#include "tensorflow/core/kernels/compute.h"

namespace tf {
namespace {

constexpr int kBits = 3;
using Tree = std::shared_ptr<const void>;
using Branch = std::array<Tree, 1 << kBits>;

struct ListBuffer final : Buffer {
  explicit ListBuffer(TensorList held) : list(std::move(held)) {}
  const TensorList list;
};

int Slot(int64_t index, int depth) { return index >> (kBits * (depth - 1)) & ((1 << kBits) - 1); }

const Branch& BranchOf(const Tree& tree) { return *static_cast<const Branch*>(tree.get()); }

Tree With(const Tree& tree, int depth, int64_t index, Tree leaf) {
  if (depth == 0) return leaf;
  auto copy =
      tree != nullptr ? std::make_shared<Branch>(BranchOf(tree)) : std::make_shared<Branch>();
  Tree& child = (*copy)[Slot(index, depth)];
  child = With(child, depth - 1, index, std::move(leaf));
  return copy;
}

void Visit(const Tree& tree, int depth, int64_t prefix,
           FunctionRef<void(int64_t, const Tensor&)> visit) {
  if (tree == nullptr) return;
  if (depth == 0) return visit(prefix, *static_cast<const Tensor*>(tree.get()));
  for (int i = 0; i < 1 << kBits; ++i)
    Visit(BranchOf(tree)[i], depth - 1, prefix << kBits | i, visit);
}

}  // namespace

TensorList::TensorList(DType dtype, Shape element_shape, int64_t size, int64_t max_size)
    : dtype_(dtype), element_shape_(std::move(element_shape)), max_size_(max_size) {
  Resize(size);
}

const TensorList& TensorList::Of(const Tensor& variant) {
  const auto* buffer = dynamic_cast<const ListBuffer*>(variant.buffer());
  Require(buffer != nullptr, "the variant is not a list of tensors");
  return buffer->list;
}

Tensor TensorList::ToVariant() const {
  return Tensor(DType::kVariant, Shape(), std::make_shared<ListBuffer>(*this));
}

void TensorList::CheckIndex(int64_t index) const {
  Require(index >= 0 && index < size_, "index ", index, " is outside a list of ", size_,
          " elements");
}

Tensor TensorList::Get(int64_t index) const {
  CheckIndex(index);
  const Tree* tree = &root_;
  for (int depth = depth_; depth > 0 && *tree != nullptr; --depth) {
    tree = &BranchOf(*tree)[Slot(index, depth)];
  }
  return *tree != nullptr ? *static_cast<const Tensor*>(tree->get()) : Tensor();
}

void TensorList::Set(int64_t index, const Tensor& element) {
  Require(!element.valid() ||
              (element.dtype() == dtype_ && element_shape_.CompatibleWith(element.shape())),
          "cannot put ", element.dtype(), element.shape(), " into a list of ", dtype_,
          element_shape_);
  const int change = int{element.valid()} - int{Get(index).valid()};
  root_ = With(root_, depth_, index, element.valid() ? std::make_shared<Tensor>(element) : nullptr);
  set_count_ += change;
}

void TensorList::Resize(int64_t size) {
  Require(size >= 0 && std::in_range<int32_t>(size) && (max_size_ < 0 || size <= max_size_),
          "the list cannot have ", size, " elements");
  if (size == size_ - 1) {
    Set(size, Tensor());
  } else if (size < size_) {
    TensorList(*this).ForEach([&](int64_t i, const Tensor&) {
      if (i >= size) Set(i, Tensor());
    });
  }
  for (size_ = size; int64_t{1} << (kBits * depth_) < size; ++depth_) {
    if (root_ != nullptr) root_ = std::make_shared<Branch>(Branch{root_});
  }
}

void TensorList::ForEach(FunctionRef<void(int64_t, const Tensor&)> visit) const {
  Visit(root_, depth_, 0, visit);
}

Tensor TensorList::ZerosLike(const Tensor& variant) {
  const TensorList& list = Of(variant);
  TensorList zeros(list.dtype_, list.element_shape_, list.size_);
  if (list.dtype_ == DType::kVariant) {  // No shape tells how long an inner list is.
    list.ForEach([&](int64_t i, const Tensor& inner) { zeros.Set(i, ZerosLike(inner)); });
  }
  return zeros.ToVariant();
}

Tensor TensorList::Add(const Tensor& a, const Tensor& b) {
  if (Of(a).set_count_ < Of(b).set_count_) return Add(b, a);
  TensorList sum = Of(a);
  Require(sum.size_ == Of(b).size_, "cannot add lists of ", sum.size_, " and ", Of(b).size_,
          " elements");
  sum.element_shape_ = Shape::Unknown();
  Of(b).ForEach([&](int64_t i, const Tensor& element) {
    const Tensor other = sum.Get(i);
    sum.Set(i, other.valid() ? Compute("AddN", {other, element}) : element);
  });
  return sum.ToVariant();
}

}  // namespace tf
