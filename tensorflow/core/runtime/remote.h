// The way out of this process. core/cluster implements it, and docs/framework/clusters.md has the
// rules.

#ifndef TENSORFLOW_CORE_RUNTIME_REMOTE_H_
#define TENSORFLOW_CORE_RUNTIME_REMOTE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/framework/subgraph.h"

namespace tf {

struct ExecutedGraph;

class Cluster {
 public:
  using Results = std::optional<std::vector<Tensor>>;

  virtual ~Cluster() = default;

  // Runs each node on its task. Gives nothing, and does nothing, if no node, feed or `site.device`
  // concerns a task. `plans` is kept with the subgraph. `parts` may be null.
  virtual Results Run(const Subgraph& subgraph, LazyState& plans, std::span<const Tensor> feeds,
                      const KernelSite& site, std::vector<ExecutedGraph>* parts) = 0;

  // The same for an eager op.
  virtual Results RunOp(const OpCall& call, Operands inputs, const KernelSite& site) = 0;
};

// The handle of a variable that lives on another task.
struct RemoteVariable final : Buffer {
  const Contents* contents() const override { return &held; }

  std::shared_ptr<Cluster> cluster;
  std::string task;    // Such as "/job:ps/replica:0/task:0".
  std::string device;  // That task's CPU.
  int64_t id = 0;      // What that task knows it by.
  Contents held;
  std::shared_ptr<void> lease;  // If it is set, the task keeps the variable as long as this lives.
};

// Null unless `tensor` is such a handle.
const RemoteVariable* AsRemoteVariable(const Tensor& tensor);

// The cluster of eager ops and of functions that are called eagerly.
void SetDefaultCluster(std::shared_ptr<Cluster> cluster);

// Whether there is such a cluster, and the name of `device` has a task.
bool MayBeRemote(std::string_view device);

// That of the run, else that of a variable among the inputs, else the default. Most often null.
std::shared_ptr<Cluster> ClusterFor(const RunContext* run, std::span<const Tensor> inputs);
std::shared_ptr<Cluster> ClusterFor(Operands inputs);

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_REMOTE_H_
