#include "tensorflow/c/tf_buffer.h"

#include <cstdlib>
#include <cstring>
#include <new>

#include "tensorflow/c/objects.h"

namespace tf {

std::string_view BytesFromC(const void* data, size_t length) {
  Require(data != nullptr || length == 0, "the pointer to some bytes is null");
  return length == 0 ? "" : std::string_view(static_cast<const char*>(data), length);
}

std::string_view BytesFromC(const TF_Buffer* buffer) {
  Require(buffer != nullptr, "the buffer is null");
  return BytesFromC(buffer->data, buffer->length);
}

void FillBuffer(TF_Buffer* buffer, std::string_view bytes) {
  Require(buffer != nullptr && buffer->data == nullptr, "the buffer to fill must be an empty one");
  void* copy = std::malloc(bytes.size() + 1);
  if (copy == nullptr) throw std::bad_alloc();
  bytes.copy(static_cast<char*>(copy), bytes.size());
  *buffer = {copy, bytes.size(), [](void* data, size_t) { std::free(data); }};
}

TF_Buffer* NewBuffer(std::string_view bytes) {
  auto buffer = std::make_unique<TF_Buffer>();
  FillBuffer(buffer.get(), bytes);
  return buffer.release();
}

}  // namespace tf

TF_Buffer* TF_NewBuffer() { return new (std::nothrow) TF_Buffer{}; }

TF_Buffer* TF_NewBufferFromString(const void* proto, size_t proto_len) {
  return tf::Guarded(nullptr, [&] { return tf::NewBuffer(tf::BytesFromC(proto, proto_len)); });
}

void TF_DeleteBuffer(TF_Buffer* buffer) {
  if (buffer != nullptr && buffer->data_deallocator != nullptr) {
    buffer->data_deallocator(const_cast<void*>(buffer->data), buffer->length);
  }
  delete buffer;
}

TF_Buffer TF_GetBuffer(TF_Buffer* buffer) { return *buffer; }
