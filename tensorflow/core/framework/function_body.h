#ifndef TENSORFLOW_CORE_FRAMEWORK_FUNCTION_BODY_H_
#define TENSORFLOW_CORE_FRAMEWORK_FUNCTION_BODY_H_

#include <memory>
#include <string>
#include <vector>

#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/framework/kernel.h"

namespace tf {

// A graph with arguments and results: the value of a `func` attr. It captures nothing, and never
// changes once it is shared. Nodes hold their functions directly; names matter only in a GraphDef.
struct FunctionBody {
  std::string name;
  std::shared_ptr<const Graph> graph;
  std::vector<Edge> arguments;  // Outputs of Placeholder nodes.
  std::vector<Edge> results;
  std::vector<const Node*> targets;  // They run for their effects.
  // May be null. It takes the arguments and then a gradient for each result, and returns one for
  // each argument.
  FunctionPtr gradient;
  mutable LazyState executor;  // The runtime's.
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_FUNCTION_BODY_H_
