#include "tensorflow/c/tf_tensor.h"

#include <cstring>
#include <utility>

#include "tensorflow/c/objects.h"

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

}  // namespace

Shape ShapeFromC(const int64_t* dims, int count) {
  return count < 0 ? Shape::Unknown() : Shape(Ints(dims, dims + count));
}

std::unique_ptr<TF_Tensor> TensorToC(Tensor tensor) {
  if (!IsOpaque(tensor.dtype())) {
    if (!tensor.is_exclusive()) tensor = tensor.Clone();
    tensor = Tensor(tensor.dtype(), tensor.shape(), std::make_shared<ExposedBuffer>(tensor));
  }
  return std::make_unique<TF_Tensor>(TF_Tensor{std::move(tensor)});
}

}  // namespace tf

size_t TF_DataTypeSize(TF_DataType type) { return tf::SizeOf(static_cast<tf::DType>(type)); }

TF_Tensor* TF_NewTensor(TF_DataType type, const int64_t* dims, int num_dims, void* data, size_t len,
                        tf::Deallocator deallocator, void* deallocator_arg) {
  return tf::Guarded(nullptr, [&]() -> TF_Tensor* {
    auto buffer = std::make_shared<tf::ExposedBuffer>(data, len, deallocator, deallocator_arg);
    tf::Tensor tensor(tf::DTypeFromNumber(type), tf::ShapeFromC(dims, num_dims), std::move(buffer));
    const size_t needed = tf::ByteSize(tensor.dtype(), tensor.shape());
    if (len < needed || (data == nullptr && needed > 0)) return nullptr;
    if (reinterpret_cast<uintptr_t>(data) % TF_DataTypeSize(type) != 0) {
      return tf::TensorToC(tensor.Clone()).release();
    }
    return new TF_Tensor{std::move(tensor)};
  });
}

TF_Tensor* TF_AllocateTensor(TF_DataType type, const int64_t* dims, int num_dims, size_t len) {
  return tf::Guarded(nullptr, [&]() -> TF_Tensor* {
    const tf::DType dtype = tf::DTypeFromNumber(type);
    const tf::Shape shape = tf::ShapeFromC(dims, num_dims);
    if (len < tf::ByteSize(dtype, shape) || !std::in_range<int64_t>(len)) return nullptr;
    // The caller may write all `len` bytes, even if the shape needs fewer.
    const tf::Tensor bytes(tf::DType::kBool, {static_cast<int64_t>(len)});
    return new TF_Tensor{tf::Tensor(dtype, shape, std::make_shared<tf::ExposedBuffer>(bytes))};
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

size_t TF_TensorByteSize(const TF_Tensor* t) { return t->tensor.byte_size(); }

void* TF_TensorData(const TF_Tensor* t) { return t->tensor.data(); }
