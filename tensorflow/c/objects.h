// The C API's opaque types from the inside, and the guard that keeps exceptions from crossing it.

#ifndef TENSORFLOW_C_OBJECTS_H_
#define TENSORFLOW_C_OBJECTS_H_

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/c/c_api.h"
#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/function_ref.h"

struct TF_Status {
  TF_Code code = TF_OK;
  tf::Cause cause = tf::Cause::kOther;
  std::string message;
  std::shared_ptr<const void> origin;  // See tf::Error.
  std::map<std::string, std::string> payloads;
};

struct TF_Tensor {
  tf::Tensor tensor;  // With strings, its buffer holds TF_TStrings: use TensorFromC.
};

namespace tf {

// Runs `body`, and sets `status`, unless it is null, to the outcome.
void Guard(TF_Status* status, FunctionRef<void()> body) noexcept;

// The same for a body with a result, which is zero or null after a failure.
template <typename F>
auto Guarded(TF_Status* status, const F& body) noexcept {
  decltype(body()) result{};
  Guard(status, [&] { result = body(); });
  return result;
}

// A negative count is an unknown rank.
Shape ShapeFromC(const int64_t* dims, int count);

// Gives C a tensor that it may write to, which takes a copy if the buffer is shared.
std::unique_ptr<TF_Tensor> TensorToC(Tensor tensor);
// Shares the memory of `tensor`, unless it holds strings. Fails if it is null.
Tensor TensorFromC(const TF_Tensor* tensor);

// These fail if there are bytes, but no pointer to them, or if the buffer is null.
std::string_view BytesFromC(const void* data, size_t length);
std::string_view BytesFromC(const TF_Buffer* buffer);
// Fails unless `buffer` is empty.
void FillBuffer(TF_Buffer* buffer, std::string_view bytes);
TF_Buffer* NewBuffer(std::string_view bytes);

// Fails if `count` is negative, or the items are missing.
template <typename T>
std::span<T> SpanFromC(T* items, int count) {
  Require(count >= 0, "a list cannot have ", count, " values");
  Require(count == 0 || items != nullptr, "a list of ", count, " values is null");
  return {items, static_cast<size_t>(count)};
}

// A TF_Operation is a Node under another name.
inline const Node* NodeFromC(const TF_Operation* oper) {
  return reinterpret_cast<const Node*>(oper);
}
inline TF_Operation* NodeToC(const Node* node) {
  return reinterpret_cast<TF_Operation*>(const_cast<Node*>(node));
}
inline Edge EdgeFromC(TF_Output output) { return {NodeFromC(output.oper), output.index}; }
inline TF_Output EdgeToC(Edge edge) { return {NodeToC(edge.node), edge.index}; }
std::vector<Edge> EdgesFromC(const TF_Output* outputs, int count);
std::vector<const Node*> NodesFromC(const TF_Operation* const* opers, int count);

// The CPU, the GPU if there is one, and the CPU of each other task.
TF_DeviceList* ListDevices(const std::vector<std::string>& other_tasks);

}  // namespace tf

#endif  // TENSORFLOW_C_OBJECTS_H_
