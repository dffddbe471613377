// For commands that take a tf.Graph: `graph._trace` is a Trace, and `operation._id` a node's id.

#ifndef TENSORFLOW_C_INTERNAL_GRAPH_COMMANDS_H_
#define TENSORFLOW_C_INTERNAL_GRAPH_COMMANDS_H_

#include <vector>

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {

// These fail if the graph has no node with such an id.
const Node& NodeFromDatum(const Trace& trace, const Datum& id);
std::vector<const Node*> NodesFromDatum(const Trace& trace, const Datum& ids);

}  // namespace tf

#endif  // TENSORFLOW_C_INTERNAL_GRAPH_COMMANDS_H_
