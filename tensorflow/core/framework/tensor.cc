#include "tensorflow/core/framework/tensor.h"

#include <atomic>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/block_cache.h"
#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/long_work.h"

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
  explicit HeapBuffer(size_t bytes) : block_(AllocateBlock(bytes + kCacheLine - 1)) {
    size_t space = block_.size;
    void* start = block_.start;
    if (start != nullptr) data_ = std::align(kCacheLine, bytes, start, space);
  }
  ~HeapBuffer() override { FreeBlock(block_); }

 private:
  static constexpr size_t kCacheLine = 64;
  Block block_;
};

class StringBuffer final : public Buffer {
 public:
  explicit StringBuffer(size_t count) : views_(count + 1), texts_(count) { data_ = views_.data(); }

  void Set(size_t i, std::string text) { views_[i] = texts_[i] = std::move(text); }

  void OwnAll() {
    for (size_t i = 0; i < texts_.size(); ++i) {
      if (!views_[i].empty() && views_[i].data() != texts_[i].data())
        Set(i, std::string(views_[i]));
    }
  }

 private:
  std::vector<std::string_view> views_;  // One more than needed, so that data() is never null.
  std::vector<std::string> texts_;
};

class PartOfBuffer final : public Buffer {
 public:
  PartOfBuffer(std::shared_ptr<Buffer> whole, size_t offset) : whole_(std::move(whole)) {
    data_ = static_cast<char*>(whole_->data()) + offset;
    // A chain of views would be freed by recursion as deep as it is long.
    if (auto* part = dynamic_cast<PartOfBuffer*>(whole_.get()))
      whole_ = std::shared_ptr(part->whole_);
  }
  Device device() const override { return whole_->device(); }
  bool is_private() const override { return false; }

 private:
  std::shared_ptr<Buffer> whole_;
};

template <typename T>
T OnlyElement(const Tensor& tensor, DType dtype) {
  Require(tensor.size() == 1, "expected one element, but the shape is ", tensor.shape());
  T value{};
  ConvertElements(tensor.dtype(), tensor.On(Device::kCpu).data(), dtype, &value, 1);
  return value;
}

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

Tensor::Tensor(DType dtype, Shape shape, Device device) : dtype_(dtype), shape_(std::move(shape)) {
  const size_t bytes = ByteSize(dtype_, shape_);
  if (dtype == DType::kString) {
    buffer_ = std::make_shared<StringBuffer>(size());
  } else if (device != Device::kCpu) {
    buffer_ = BackendOf(device).Allocate(bytes);
  } else if (bytes <= SmallBuffer::kCapacity) {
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
  ConvertElements(DType::kFloat64, &value, dtype, tensor.data(), 1);
  return tensor;
}

Tensor Tensor::String(std::string value) {
  Tensor tensor(DType::kString, Shape());
  tensor.SetString(0, std::move(value));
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

void Tensor::SetString(int64_t i, std::string value) const {
  dynamic_cast<StringBuffer&>(*buffer_).Set(i, std::move(value));
}

void Tensor::OwnStrings() const {
  if (auto* strings = dynamic_cast<StringBuffer*>(buffer_.get())) strings->OwnAll();
}

Ints Tensor::ToInts() const {
  if (!IsInteger(dtype_)) FailOnDType(dtype_);
  Ints values(size());
  ConvertElements(dtype_, On(Device::kCpu).data(), DType::kInt64, values.data(), size());
  return values;
}

int64_t Tensor::ToInt() const { return OnlyElement<int64_t>(*this, DType::kInt64); }

double Tensor::ToDouble() const { return OnlyElement<double>(*this, DType::kFloat64); }

Tensor Tensor::View(int64_t first, Shape shape) const {
  const int64_t count = shape.num_elements();
  Require(first >= 0 && count >= 0 && count <= size() - first, "the view does not fit in ", shape_);
  if (count == size()) return Reshaped(std::move(shape));
  return {dtype_, std::move(shape),
          std::make_shared<PartOfBuffer>(buffer_, first * SizeOf(dtype_))};
}

Tensor Tensor::On(Device target) const {
  if (device() == target || IsOpaque(dtype_) || dtype_ == DType::kString) return *this;
  const LongWork long_work;
  Tensor copy(dtype_, shape_, target);
  CopyData(*this, copy);
  return copy;
}

Tensor Tensor::Reshaped(Shape shape) const {
  Require(shape.num_elements() == size(), "cannot give ", size(), " elements the shape ", shape);
  return Tensor(dtype_, std::move(shape), buffer_);
}

Tensor Tensor::Clone() const {
  Tensor copy(dtype_, shape_, device());
  CopyData(*this, copy);
  return copy;
}

}  // namespace tf
