// Running functions, and copying them into graphs.

#ifndef TENSORFLOW_CORE_RUNTIME_FUNCTION_H_
#define TENSORFLOW_CORE_RUNTIME_FUNCTION_H_

#include <memory>
#include <span>
#include <vector>

#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/framework/gradient.h"

namespace tf {

// The nodes that a call runs, in an order that can run.
std::vector<const Node*> NodesOf(const FunctionBody& body);

// Runs `body`, on an executor that it keeps. A kernel passes its own site. Thread-safe. A caller
// that may hold the interpreter's lock opens a LongWork scope first.
std::vector<Tensor> RunFunction(const FunctionBody& body, std::vector<Tensor> arguments,
                                const KernelSite& site = {});

// The values that the edges of a function have in some copy or run of it.
class Replay {
 public:
  using Apply = FunctionRef<Values(const Node& node, const Values& inputs)>;

  // Asks `apply` for the outputs of each node in turn.
  Replay(const FunctionBody& body, std::span<const Value> arguments, Apply apply);

  const Value& operator[](Edge edge) const { return values_[edge.node->id][edge.index]; }
  Values operator[](const std::vector<Edge>& edges) const;

 private:
  std::vector<Values> values_;
};

// Emits the nodes of `body`, and returns its results.
Values Inline(Emitter& emitter, const FunctionBody& body, std::span<const Value> arguments);

// A function together with the values of its last arguments. Thread-safe.
class Function {
 public:
  Function(FunctionPtr body, Values captures);
  ~Function();

  // Within another function, copies the nodes into it, and within a graph adds a call. Otherwise
  // the executor runs them, and if a tape is interested it keeps their outputs, so that the tape
  // sees the same ops as in eager code.
  Values Call(std::span<const Value> arguments) const;

 private:
  struct Recording;

  Values CallWhileRecording(const Values& inputs) const;

  const FunctionPtr body_;
  const Values captures_;
  mutable LazyState recording_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_FUNCTION_H_
