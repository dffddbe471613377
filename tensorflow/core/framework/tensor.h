#ifndef TENSORFLOW_CORE_FRAMEWORK_TENSOR_H_
#define TENSORFLOW_CORE_FRAMEWORK_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/framework/shape.h"

namespace tf {

enum class Device { kCpu, kGpu };
inline constexpr int kDeviceCount = 2;

// What a resource or a variant contains, as far as shape functions can know.
struct Contents {
  DType dtype = DType::kInvalid;
  Shape shape = Shape::Unknown();
};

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
  // For the buffer of a resource or a variant. May be null.
  virtual const Contents* contents() const { return nullptr; }

 protected:
  void* data_ = nullptr;
};

// A dense row-major array. Copies share the buffer, so only whoever has just allocated a tensor, or
// has seen is_exclusive(), may write to it. The data is aligned to its elements, and no further.
class Tensor {
 public:
  Tensor();  // No tensor: its dtype is kInvalid.
  // Allocates uninitialized memory, or empty strings. Fails with kResourceExhausted if it cannot.
  Tensor(DType dtype, Shape shape, Device device = Device::kCpu);
  Tensor(DType dtype, Shape shape, std::shared_ptr<Buffer> buffer);
  // Out of line, which keeps the code of every user small.
  Tensor(const Tensor&);
  Tensor(Tensor&&) noexcept;
  Tensor& operator=(const Tensor&);
  Tensor& operator=(Tensor&&) noexcept;
  ~Tensor();

  static Tensor Scalar(DType dtype, double value);
  static Tensor String(std::string value);
  // A vector of int32 or int64; fails if a value does not fit.
  static Tensor FromInts(DType dtype, const Ints& values);

  bool valid() const { return dtype_ != DType::kInvalid; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int64_t size() const { return shape_.num_elements(); }
  size_t byte_size() const { return size() * SizeOf(dtype_); }
  Buffer* buffer() const { return buffer_.get(); }
  const std::shared_ptr<Buffer>& shared_buffer() const { return buffer_; }
  Device device() const { return buffer_->device(); }
  bool is_exclusive() const;

  template <typename T = char>
  T* data() const {
    return static_cast<T*>(buffer_->data());
  }

  // The elements of a string tensor are views, which may be moved about like any 16 bytes.
  // SetString makes the tensor own an element's text, and threads may set different elements at
  // once. OwnStrings copies the text of all elements that still point elsewhere; RunKernel calls
  // it.
  std::string_view string(int64_t i = 0) const { return data<std::string_view>()[i]; }
  void SetString(int64_t i, std::string value) const;
  void OwnStrings() const;

  // The elements of an integer tensor, on whichever device it is.
  Ints ToInts() const;
  // The only element of a numeric or bool tensor, likewise. These fail if there are more or fewer.
  int64_t ToInt() const;
  double ToDouble() const;
  // The elements from `first` on, under `shape`, in the same memory, which it keeps alive.
  Tensor View(int64_t first, Shape shape) const;
  // This tensor if it is on `device` or is opaque or holds strings, and otherwise a copy there.
  // A copy is LongWork, as it may wait for the device. So hold no lock, unless within LongWork.
  Tensor On(Device device) const;
  // The same buffer under another shape with as many elements.
  Tensor Reshaped(Shape shape) const;
  // A copy with a buffer of its own, on the same device.
  Tensor Clone() const;

 private:
  DType dtype_ = DType::kInvalid;
  Shape shape_;
  std::shared_ptr<Buffer> buffer_;
};

// The bytes that such a tensor takes. Fails unless the type has elements and the shape is known.
size_t ByteSize(DType dtype, const Shape& shape);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_TENSOR_H_
