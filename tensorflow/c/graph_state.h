// The inside of the C API's graphs, nodes under way, and functions.

#ifndef TENSORFLOW_C_GRAPH_STATE_H_
#define TENSORFLOW_C_GRAPH_STATE_H_

#include <memory>
#include <shared_mutex>
#include <string>

#include "tensorflow/c/call_builder.h"
#include "tensorflow/core/exchange/import.h"

namespace tf {

// Whoever adds nodes or reads shapes holds `mutex`, so that an import sees a graph that is still.
struct GraphState : SharedFunctions {
  const std::shared_ptr<Graph> graph = std::make_shared<Graph>();
  // Runs share this instead. A change of a shape takes it alone, and then `mutex`.
  std::shared_mutex shapes;
};

// Adds a function, and those that it brings along, to `library`.
void AddFunction(FunctionLibrary& library, const TF_Function* function);

}  // namespace tf

struct TF_Graph {
  std::shared_ptr<tf::GraphState> state;
};

struct TF_OperationDescription {
  std::shared_ptr<tf::GraphState> state;
  tf::CallBuilder builder;
  tf::NewNode node;  // Its op and attrs are the builder's.
};

#endif  // TENSORFLOW_C_GRAPH_STATE_H_
