// The C API's opaque types from the inside, and the guard that keeps exceptions from crossing it.

#ifndef TENSORFLOW_C_OBJECTS_H_
#define TENSORFLOW_C_OBJECTS_H_

#include <memory>
#include <string>

#include "tensorflow/c/tf_graph.h"
#include "tensorflow/c/tf_status.h"
#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/function_ref.h"

struct TF_Status {
  TF_Code code = TF_OK;
  tf::Cause cause = tf::Cause::kOther;
  std::string message;
  std::shared_ptr<const void> origin;  // See tf::Error.
};

struct TF_Tensor {
  tf::Tensor tensor;
};

struct TF_Graph {
  std::shared_ptr<tf::Graph> graph;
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

// A TF_Operation is a Node under another name.
inline const Node* NodeFromC(const TF_Operation* oper) {
  return reinterpret_cast<const Node*>(oper);
}
inline TF_Operation* NodeToC(const Node* node) {
  return reinterpret_cast<TF_Operation*>(const_cast<Node*>(node));
}
inline Edge EdgeFromC(TF_Output output) { return {NodeFromC(output.oper), output.index}; }

}  // namespace tf

#endif  // TENSORFLOW_C_OBJECTS_H_
