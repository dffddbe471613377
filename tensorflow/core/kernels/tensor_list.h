#ifndef TENSORFLOW_CORE_KERNELS_TENSOR_LIST_H_
#define TENSORFLOW_CORE_KERNELS_TENSOR_LIST_H_

#include <cstdint>
#include <memory>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/platform/function_ref.h"

namespace tf {

// A list of tensors, as a value. Copies share a sparse tree, so a copy and a change are both cheap
// however long the list is. An element that was never set stands for zeros.
class TensorList {
 public:
  TensorList(DType dtype, Shape element_shape, int64_t size = 0, int64_t max_size = -1);

  // Fails if the variant is not a list.
  static const TensorList& Of(const Tensor& variant);
  Tensor ToVariant() const;

  DType dtype() const { return dtype_; }
  const Shape& element_shape() const { return element_shape_; }
  int64_t size() const { return size_; }

  // These fail on an index out of range, and Set on an element that does not fit. An invalid tensor
  // is an element that is not set.
  Tensor Get(int64_t index) const;
  void Set(int64_t index, const Tensor& element);
  void Resize(int64_t size);
  // Visits the elements that are set.
  void ForEach(FunctionRef<void(int64_t index, const Tensor& element)> visit) const;

  // These two make lists usable as gradients.
  static Tensor ZerosLike(const Tensor& variant);
  static Tensor Add(const Tensor& a, const Tensor& b);

 private:
  void CheckIndex(int64_t index) const;

  DType dtype_;
  Shape element_shape_;
  int64_t size_ = 0;
  int64_t max_size_;
  int64_t set_count_ = 0;
  int depth_ = 0;
  std::shared_ptr<const void> root_;  // A Tensor at depth 0, and otherwise a Branch. May be null.
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_KERNELS_TENSOR_LIST_H_
