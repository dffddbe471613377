// Chooses a task for each node. docs/framework/clusters.md has the rules.

#ifndef TENSORFLOW_CORE_CLUSTER_PLACER_H_
#define TENSORFLOW_CORE_CLUSTER_PLACER_H_

#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/cluster/tasks.h"
#include "tensorflow/core/framework/subgraph.h"

namespace tf::cluster {

// For a value that is not the handle of a variable.
inline constexpr int kNoHome = -1;

struct Spot {
  int task = kHere;
  std::string device;  // What the node asks for within that task.
};

// By node id. `homes` has the task of each fed variable, and `device` is for nodes that name none.
std::vector<Spot> PlaceNodes(const Subgraph& subgraph, const Tasks& tasks,
                             const std::vector<int>& homes, std::string_view device);

// Whether the device of a node, or of one in a function that it calls, names a task.
bool NamesTasks(const Subgraph& subgraph);

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_CLUSTER_PLACER_H_
