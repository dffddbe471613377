#ifndef TENSORFLOW_CORE_EXCHANGE_FREEZE_H_
#define TENSORFLOW_CORE_EXCHANGE_FREEZE_H_

#include <map>
#include <memory>
#include <vector>

#include "tensorflow/core/framework/graph.h"

namespace tf {

// Copies `roots` and what they need into a new graph, where each node in `values` is a constant.
// What read such a variable, within functions too, reads the constant. Fails with kInvalidArgument
// if a node does anything else with it.
std::shared_ptr<Graph> Freeze(const Graph& graph, const std::vector<const Node*>& roots,
                              const std::map<const Node*, Tensor>& values);

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_FREEZE_H_
