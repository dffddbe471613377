// Loading a SavedModel into a graph and a session.

#ifndef TENSORFLOW_CORE_EXCHANGE_SAVED_MODEL_H_
#define TENSORFLOW_CORE_EXCHANGE_SAVED_MODEL_H_

#include <set>
#include <string>

#include "tensorflow/core/exchange/function_library.h"
#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/runtime/session.h"

namespace tf {

// Adds to `graph` the nodes that the model in `folder` needs for its signatures, and restores and
// initializes it in `session`, which must run that graph. `tags` choose among the model's graphs.
// Returns the serialized MetaGraphDef. Errors name the file. Nobody else may add nodes meanwhile.
std::string LoadSavedModel(const std::string& folder, const std::set<std::string>& tags,
                           const RunOptions& options, Graph& graph, FunctionLibrary& library,
                           Session& session);

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_SAVED_MODEL_H_
