// Cuts a graph into one part for each task.
//
// An edge between tasks becomes a _Send and a _Recv of the same `tensor_name`. The coordinator's
// feeds and fetches are such nodes too, with no task at their other end.
//
// A node's stage is the most cuts on any path to it. A task runs its stages in order, and sends at
// the end of each. So it waits only for earlier stages, and no cycle of tasks can wait for itself.

#ifndef TENSORFLOW_CORE_CLUSTER_PARTITION_H_
#define TENSORFLOW_CORE_CLUSTER_PARTITION_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow/core/cluster/placer.h"

namespace tf::cluster {

struct Partition {
  std::shared_ptr<Graph> graph;
  // How many stages before its last send something to the coordinator.
  int early_replies = 0;
};

// By task. There is always one for kHere.
std::map<int, Partition> Cut(const Subgraph& subgraph, const std::vector<Spot>& spots,
                             const Tasks& tasks);

std::string FeedName(int index);
std::string FetchName(int index);

// Such a node is copied to where it is used, and never sent.
bool IsFreeConstant(const Node& node);

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_CLUSTER_PARTITION_H_
