#ifndef TENSORFLOW_CORE_RUNTIME_SESSION_H_
#define TENSORFLOW_CORE_RUNTIME_SESSION_H_

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <tuple>
#include <vector>

#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/framework/variable.h"

namespace tf {

class Executor;

// Runs any part of a graph, which may keep growing, and holds its variables. Thread-safe.
class Session {
 public:
  explicit Session(std::shared_ptr<const Graph> graph);
  ~Session();

  std::vector<Tensor> Run(const std::vector<Edge>& feeds, std::span<const Tensor> values,
                          const std::vector<Edge>& fetches,
                          const std::vector<const Node*>& targets);

  // Frees the variables. Later runs fail.
  void Close();

 private:
  using Signature = std::tuple<std::vector<Edge>, std::vector<Edge>, std::vector<const Node*>>;

  const std::shared_ptr<const Graph> graph_;
  std::mutex mutex_;
  std::shared_ptr<VariableStore> variables_;
  std::map<Signature, std::unique_ptr<Executor>> executors_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_SESSION_H_
