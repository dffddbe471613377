// For commands that take a tf.Graph: `graph._trace` is a Trace, and `operation._id` a node's id.

#ifndef TENSORFLOW_C_INTERNAL_GRAPH_COMMANDS_H_
#define TENSORFLOW_C_INTERNAL_GRAPH_COMMANDS_H_

#include <vector>

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {

// These fail if the graph has no node with such an id.
const Node& NodeWithId(const Trace& trace, int64_t id);
std::vector<const Node*> NodesWithIds(const Trace& trace, const Ints& ids);

std::vector<int> IdsOf(const std::vector<const Node*>& nodes);

}  // namespace tf

#endif  // TENSORFLOW_C_INTERNAL_GRAPH_COMMANDS_H_
