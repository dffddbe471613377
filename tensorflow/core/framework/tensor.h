#ifndef TENSORFLOW_CORE_FRAMEWORK_TENSOR_H_
#define TENSORFLOW_CORE_FRAMEWORK_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/framework/shape.h"

namespace tf {

enum class Device { kCpu };
inline constexpr int kDeviceCount = 1;

// Owns the memory behind tensors. A subclass says how it is freed.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  virtual ~Buffer() = default;

  void* data() const { return data_; }
  virtual Device device() const { return Device::kCpu; }
  // False for memory that somebody outside the library can still see.
  virtual bool is_private() const { return true; }

 protected:
  void* data_ = nullptr;
};

// A dense row-major array. Copies share the buffer, so only whoever has just allocated a tensor, or
// has seen is_exclusive(), may write to it.
class Tensor {
 public:
  Tensor();  // No tensor: its dtype is kInvalid.
  // Allocates uninitialized memory; fails with kResourceExhausted if there is not enough.
  Tensor(DType dtype, Shape shape);
  Tensor(DType dtype, Shape shape, std::shared_ptr<Buffer> buffer);
  // Out of line, which keeps the code of every user small.
  Tensor(const Tensor&);
  Tensor(Tensor&&) noexcept;
  Tensor& operator=(const Tensor&);
  Tensor& operator=(Tensor&&) noexcept;
  ~Tensor();

  static Tensor Scalar(DType dtype, double value);
  // A vector of int32 or int64; fails if a value does not fit.
  static Tensor FromInts(DType dtype, const Ints& values);

  bool valid() const { return dtype_ != DType::kInvalid; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int64_t size() const { return shape_.num_elements(); }
  size_t byte_size() const { return size() * SizeOf(dtype_); }
  Buffer* buffer() const { return buffer_.get(); }
  bool is_exclusive() const;

  template <typename T = char>
  T* data() const {
    return static_cast<T*>(buffer_->data());
  }

  // The elements of an integer tensor.
  Ints ToInts() const;
  // The same buffer under another shape with as many elements.
  Tensor Reshaped(Shape shape) const;
  // A copy with a buffer of its own.
  Tensor Clone() const;

 private:
  DType dtype_ = DType::kInvalid;
  Shape shape_;
  std::shared_ptr<Buffer> buffer_;
};

// The bytes that such a tensor takes. Fails unless the type is plain data and the shape is known.
size_t ByteSize(DType dtype, const Shape& shape);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_TENSOR_H_
