#include "tensorflow/core/framework/tensor.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

// Saves an allocation for scalars, shapes and axes.
class SmallBuffer final : public Buffer {
 public:
  static constexpr size_t kCapacity = 32;
  SmallBuffer() { data_ = bytes_; }

 private:
  alignas(std::max_align_t) char bytes_[kCapacity];
};

class HeapBuffer final : public Buffer {
 public:
  // Aligned by hand: glibc's aligned allocation is slower, and fragments its heap.
  explicit HeapBuffer(size_t bytes) : block_(std::malloc(bytes + kCacheLine - 1)) {
    size_t space = bytes + kCacheLine - 1;
    void* start = block_;
    if (start != nullptr) data_ = std::align(kCacheLine, bytes, start, space);
  }
  ~HeapBuffer() override { std::free(block_); }

 private:
  static constexpr size_t kCacheLine = 64;
  void* block_;
};

[[noreturn]] void FailToAllocate(DType dtype, const Shape& shape) {
  Fail(Code::kResourceExhausted, "out of memory for a ", dtype, " tensor of shape ", shape);
}

}  // namespace

size_t ByteSize(DType dtype, const Shape& shape) {
  const int64_t element = SizeOf(dtype);
  Require(element > 0, "a tensor of type ", dtype, " has no plain data");
  Require(shape.fully_defined(), "a tensor's sizes must not be negative, but its shape is ", shape);
  int64_t bytes = 0;
  if (__builtin_mul_overflow(shape.num_elements(), element, &bytes)) FailToAllocate(dtype, shape);
  return bytes;
}

Tensor::Tensor() = default;
Tensor::Tensor(const Tensor&) = default;
Tensor::Tensor(Tensor&&) noexcept = default;
Tensor& Tensor::operator=(const Tensor&) = default;
Tensor& Tensor::operator=(Tensor&&) noexcept = default;
Tensor::~Tensor() = default;

Tensor::Tensor(DType dtype, Shape shape) : dtype_(dtype), shape_(std::move(shape)) {
  const size_t bytes = ByteSize(dtype_, shape_);
  if (bytes <= SmallBuffer::kCapacity) {
    buffer_ = std::make_shared<SmallBuffer>();
  } else {
    buffer_ = std::make_shared<HeapBuffer>(bytes);
  }
  if (buffer_->data() == nullptr) FailToAllocate(dtype_, shape_);
}

Tensor::Tensor(DType dtype, Shape shape, std::shared_ptr<Buffer> buffer)
    : dtype_(dtype), shape_(std::move(shape)), buffer_(std::move(buffer)) {}

Tensor Tensor::Scalar(DType dtype, double value) {
  Tensor tensor(dtype, Shape());
  VisitPlain(dtype, [&]<typename T>(T) { *tensor.data<T>() = static_cast<T>(value); });
  return tensor;
}

Tensor Tensor::FromInts(DType dtype, const Ints& values) {
  Tensor tensor(dtype, {static_cast<int64_t>(values.size())});
  VisitInteger(dtype, [&]<typename T>(T) {
    T* out = tensor.data<T>();
    for (const int64_t value : values) {
      Require(std::in_range<T>(value), value, " does not fit in ", dtype, "; ask for int64");
      *out++ = static_cast<T>(value);
    }
  });
  return tensor;
}

bool Tensor::is_exclusive() const {
  if (buffer_.use_count() != 1) return false;
  // use_count() is a relaxed load. The last other owner's reads must come before our writes.
  std::atomic_thread_fence(std::memory_order_acquire);
  return buffer_->is_private();
}

Ints Tensor::ToInts() const {
  return VisitInteger(dtype_, [&]<typename T>(T) { return Ints(data<T>(), data<T>() + size()); });
}

Tensor Tensor::Reshaped(Shape shape) const {
  Require(shape.num_elements() == size(), "cannot give ", size(), " elements the shape ", shape);
  return Tensor(dtype_, std::move(shape), buffer_);
}

Tensor Tensor::Clone() const {
  Tensor copy(dtype_, shape_);
  if (size() > 0) std::memcpy(copy.data(), data(), byte_size());
  return copy;
}

}  // namespace tf
