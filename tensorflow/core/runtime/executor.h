#ifndef TENSORFLOW_CORE_RUNTIME_EXECUTOR_H_
#define TENSORFLOW_CORE_RUNTIME_EXECUTOR_H_

#include <memory>
#include <span>
#include <vector>

#include "tensorflow/core/framework/subgraph.h"

namespace tf {

class VariableStore;
struct KernelSite;
struct Plan;

// Runs part of a graph, which must outlive it. A node starts once its inputs are ready, heavy nodes
// run side by side, and each value is freed or overwritten at its last use. Run is thread-safe.
class Executor {
 public:
  Executor(const Graph& graph, const std::vector<Edge>& feeds, const std::vector<Edge>& fetches,
           const std::vector<const Node*>& targets);
  ~Executor();

  // Returns the fetches. After a node fails no other starts, and its error is thrown once those
  // already running have ended. `variables` serves VarHandleOp nodes.
  std::vector<Tensor> Run(std::span<const Tensor> feeds, VariableStore* variables = nullptr) const;

  // The same as part of a larger run, such as for a kernel that calls a function. Nodes that ask
  // for no device get the caller's. The run may reuse the memory of feeds that nothing else holds.
  std::vector<Tensor> Run(std::vector<Tensor> feeds, const KernelSite& caller) const;

 private:
  std::unique_ptr<Plan> plan_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_EXECUTOR_H_
