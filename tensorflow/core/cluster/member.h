// This process as one task of a cluster. Any task can coordinate a run: a client does for its
// program, and a server for each loop, branch or call that was placed on it.

#ifndef TENSORFLOW_CORE_CLUSTER_MEMBER_H_
#define TENSORFLOW_CORE_CLUSTER_MEMBER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow/core/cluster/part.h"
#include "tensorflow/core/cluster/partition.h"
#include "tensorflow/core/runtime/remote.h"

namespace tf::cluster {

// Runs the other tasks' parts beside the coordinator's own, and returns the fetches.
using Launch = std::function<std::vector<Tensor>(const Part& own, std::span<const Tensor> feeds,
                                                 const KernelSite& site)>;

// Prepares the other tasks' parts, by task name. core/distributed provides it.
using Transport =
    std::function<Launch(const std::map<std::string, Partition>& parts, const RewriteOptions&)>;

class Member final : public Cluster, public std::enable_shared_from_this<Member> {
 public:
  // `earlier` may be null. Otherwise the two stand for one connection, before and after a change of
  // the cluster, and each takes the other's variables.
  Member(Tasks tasks, Transport transport, const Member* earlier);
  ~Member() override;

  Results Run(const Subgraph& subgraph, LazyState& plans, std::span<const Tensor> feeds,
              const KernelSite& site, std::vector<ExecutedGraph>* parts) override;
  Results RunOp(const OpCall& call, Operands inputs, const KernelSite& site) override;

  const Tasks& tasks() const { return tasks_; }

  // The handle of a variable, in the form in which it travels. Fails on other opaque values.
  std::shared_ptr<RemoteVariable> Refer(const Tensor& handle);
  // The reverse. Fails if the variable was this task's, and is gone.
  Tensor Resolve(std::shared_ptr<RemoteVariable> reference);

 private:
  struct Plan;
  struct Plans;
  class Exports;

  std::shared_ptr<Plan> MakePlan(const Subgraph& subgraph, std::vector<int> homes,
                                 std::string_view device, const RewriteOptions& options);
  int HomeOf(const Tensor& value) const;

  const Tasks tasks_;
  const Transport transport_;
  const std::shared_ptr<Exports> exports_;
};

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_CLUSTER_MEMBER_H_
