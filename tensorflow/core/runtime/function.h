#ifndef TENSORFLOW_CORE_RUNTIME_FUNCTION_H_
#define TENSORFLOW_CORE_RUNTIME_FUNCTION_H_

#include <memory>
#include <span>
#include <vector>

#include "tensorflow/core/framework/gradient.h"
#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/runtime/executor.h"

namespace tf {

class Trace;

// A finished trace that can be called. Thread-safe.
class Function {
 public:
  // `trace` must be the innermost one.
  Function(std::shared_ptr<Trace> trace, std::span<const Value> results);
  ~Function();

  // Within another trace, copies the nodes into it. Otherwise the executor runs them, and if a tape
  // is interested it keeps their outputs, so that the tape sees the same ops as in eager code.
  Values Call(std::span<const Value> arguments) const;

 private:
  // Gets a value for each output of each node from `apply`, in order, and returns the results.
  template <typename F>
  Values Replay(const Values& inputs, const F& apply) const;

  std::shared_ptr<const Trace> trace_;
  std::vector<Edge> results_;
  std::vector<Edge> inputs_;  // The arguments, then the captures.
  std::vector<const Node*> nodes_;
  Executor executor_;
  Executor recording_executor_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_FUNCTION_H_
