#include "tensorflow/c/tf_tensor.h"

#include <cstring>
#include <utility>

#include "tensorflow/c/objects.h"
#include "tensorflow/core/exchange/values.h"

namespace tf {
namespace {

using Deallocator = void (*)(void*, size_t, void*);

// Memory that C code can write to at any time. Variables and constants copy it.
class ExposedBuffer final : public Buffer {
 public:
  ExposedBuffer(void* data, size_t length, Deallocator deallocator, void* argument)
      : length_(length), deallocator_(deallocator), argument_(argument) {
    data_ = data;
  }
  explicit ExposedBuffer(Tensor owner) : owner_(std::move(owner)) { data_ = owner_.data(); }
  ~ExposedBuffer() override {
    if (deallocator_ != nullptr) deallocator_(data_, length_, argument_);
  }

  bool is_private() const override { return false; }

 private:
  Tensor owner_;
  size_t length_ = 0;
  Deallocator deallocator_ = nullptr;
  void* argument_ = nullptr;
};

// The elements of a string tensor that C is given.
class TStringBuffer final : public Buffer {
 public:
  explicit TStringBuffer(const Tensor& tensor) : strings_(tensor.size() + 1) {
    data_ = strings_.data();
    for (int64_t i = 0; i < tensor.size(); ++i) {
      TF_StringCopy(&strings_[i], tensor.string(i).data(), tensor.string(i).size());
      is_complete_ &= TF_StringGetSize(&strings_[i]) == tensor.string(i).size();
    }
  }
  ~TStringBuffer() override {
    for (TF_TString& string : strings_) TF_StringDealloc(&string);
  }

  bool is_complete() const { return is_complete_; }

 private:
  std::vector<TF_TString> strings_;  // One more than needed, so that data() is never null.
  bool is_complete_ = true;
};

// The bytes that the elements take in C.
size_t BytesInC(DType dtype, const Shape& shape) {
  // No overflow: ByteSize is below 2^63, and a TF_TString is less than twice a view.
  const size_t bytes = ByteSize(dtype, shape);
  return dtype == DType::kString ? bytes / SizeOf(dtype) * sizeof(TF_TString) : bytes;
}

TF_Tensor* Allocate(DType dtype, const Shape& shape, size_t length) {
  if (length < BytesInC(dtype, shape) || !std::in_range<int64_t>(length)) return nullptr;
  // The caller may write all `length` bytes, even if the shape needs fewer.
  const Tensor bytes(DType::kBool, {static_cast<int64_t>(length)});
  if (dtype == DType::kString) std::memset(bytes.data(), 0, length);
  return new TF_Tensor{Tensor(dtype, shape, std::make_shared<ExposedBuffer>(bytes))};
}

}  // namespace

Shape ShapeFromC(const int64_t* dims, int count) {
  if (count < 0) return Shape::Unknown();
  const std::span sizes = SpanFromC(dims, count);
  return Shape(Ints(sizes.begin(), sizes.end()));
}

std::unique_ptr<TF_Tensor> TensorToC(Tensor tensor) {
  if (tensor.dtype() == DType::kString) {
    const auto strings = std::make_shared<TStringBuffer>(tensor);
    if (!strings->is_complete()) throw std::bad_alloc();
    tensor = Tensor(tensor.dtype(), tensor.shape(), strings);
  } else if (!IsOpaque(tensor.dtype())) {
    tensor = tensor.On(Device::kCpu);
    if (!tensor.is_exclusive()) tensor = tensor.Clone();
    tensor = Tensor(tensor.dtype(), tensor.shape(), std::make_shared<ExposedBuffer>(tensor));
  }
  return std::make_unique<TF_Tensor>(TF_Tensor{std::move(tensor)});
}

Tensor TensorFromC(const TF_Tensor* from) {
  Require(from != nullptr, "a tensor is null");
  if (from->tensor.dtype() != DType::kString) return from->tensor;
  const Tensor tensor(DType::kString, from->tensor.shape());
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const TF_TString* string = from->tensor.data<TF_TString>() + i;
    tensor.SetString(
        i, std::string(BytesFromC(TF_StringGetDataPointer(string), TF_StringGetSize(string))));
  }
  return tensor;
}

}  // namespace tf

size_t TF_DataTypeSize(TF_DataType type) {
  return type == TF_STRING ? 0 : tf::SizeOf(static_cast<tf::DType>(type));
}

TF_Tensor* TF_NewTensor(TF_DataType type, const int64_t* dims, int num_dims, void* data, size_t len,
                        tf::Deallocator deallocator, void* deallocator_arg) {
  return tf::Guarded(nullptr, [&]() -> TF_Tensor* {
    auto buffer = std::make_shared<tf::ExposedBuffer>(data, len, deallocator, deallocator_arg);
    tf::Tensor tensor(tf::DTypeFromNumber(type), tf::ShapeFromC(dims, num_dims), std::move(buffer));
    const size_t needed = tf::BytesInC(tensor.dtype(), tensor.shape());
    if (len < needed || (data == nullptr && needed > 0)) return nullptr;
    const size_t alignment = type == TF_STRING ? alignof(TF_TString) : TF_DataTypeSize(type);
    if (reinterpret_cast<uintptr_t>(data) % alignment == 0) return new TF_Tensor{std::move(tensor)};
    return type == TF_STRING ? nullptr : tf::TensorToC(tensor.Clone()).release();
  });
}

TF_Tensor* TF_AllocateTensor(TF_DataType type, const int64_t* dims, int num_dims, size_t len) {
  return tf::Guarded(nullptr, [&] {
    return tf::Allocate(tf::DTypeFromNumber(type), tf::ShapeFromC(dims, num_dims), len);
  });
}

void TF_DeleteTensor(TF_Tensor* tensor) { delete tensor; }

TF_DataType TF_TensorType(const TF_Tensor* t) {
  return static_cast<TF_DataType>(t->tensor.dtype());
}

int TF_NumDims(const TF_Tensor* t) { return t->tensor.shape().rank(); }

int64_t TF_Dim(const TF_Tensor* t, int dim_index) {
  return dim_index >= 0 && dim_index < TF_NumDims(t) ? t->tensor.shape()[dim_index] : -1;
}

int64_t TF_TensorElementCount(const TF_Tensor* t) { return t->tensor.size(); }

size_t TF_TensorByteSize(const TF_Tensor* t) {
  return TF_TensorType(t) == TF_STRING ? t->tensor.size() * sizeof(TF_TString)
                                       : t->tensor.byte_size();
}

void* TF_TensorData(const TF_Tensor* t) { return t->tensor.data(); }

void TF_SetShape(TF_Tensor* t, const int64_t* dims, int num_dims) {
  tf::Guard(nullptr, [&] { t->tensor = t->tensor.Reshaped(tf::ShapeFromC(dims, num_dims)); });
}

void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType type, TF_Tensor* to,
                          const int64_t* new_dims, int num_new_dims, TF_Status* status) {
  tf::Guard(status, [&] {
    const tf::DType dtype = tf::DTypeFromNumber(type);
    const tf::Shape shape = tf::ShapeFromC(new_dims, num_new_dims);
    tf::Require(TF_DataTypeSize(type) > 0 && TF_DataTypeSize(TF_TensorType(from)) > 0,
                "cannot bitcast ", from->tensor.dtype(), " to ", dtype);
    tf::Require(tf::ByteSize(dtype, shape) == from->tensor.byte_size(),
                "the two tensors must take as many bytes");
    tf::Require(reinterpret_cast<uintptr_t>(from->tensor.data()) % tf::SizeOf(dtype) == 0,
                "the memory is not aligned for ", dtype);
    to->tensor = tf::Tensor(dtype, shape, from->tensor.shared_buffer());
  });
}

void TF_TensorFromProto(const TF_Buffer* from, TF_Tensor* to, TF_Status* status) {
  tf::Guard(status, [&] { *to = *tf::TensorToC(tf::ParseTensor(tf::BytesFromC(from))); });
}

TF_Tensor* TF_TensorMaybeMove(TF_Tensor* t) {
  return t->tensor.shared_buffer().use_count() == 1 ? t : nullptr;
}

size_t TF_TensorDefaultAlignment() { return 64; }

bool TF_TensorIsAligned(const TF_Tensor*) { return true; }
