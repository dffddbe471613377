// Writing graphs, nodes and functions as messages.

#ifndef TENSORFLOW_CORE_EXCHANGE_EXPORT_H_
#define TENSORFLOW_CORE_EXCHANGE_EXPORT_H_

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tensorflow/core/exchange/function_library.h"
#include "tensorflow/core/framework/graph.h"

struct tensorflow_GraphDef;
struct tensorflow_VersionDef;

namespace tf {

// What a FunctionDef says beyond a FunctionBody. Names that are left out are made up.
struct FunctionLabels {
  std::vector<std::string> results;
  std::vector<std::string> targets;
  std::string description;
  bool keep_unused_nodes = false;
};

// Builds messages, and a library of the functions that they call. The messages borrow from the
// graphs, and live in `arena`.
class Exporter {
 public:
  // The library starts with all of `known`, which may be null. Other functions get a suffix if
  // their name is taken.
  explicit Exporter(Arena& arena, const FunctionLibrary* known = nullptr);

  // With `add_shapes`, each node gets the attr _output_shapes.
  tensorflow_GraphDef* GraphDef(std::span<const Node* const> nodes, bool add_shapes = false);
  tensorflow_NodeDef* NodeDef(const Node& node);
  // It is not put in the library, but the functions that it calls are.
  tensorflow_FunctionDef* FunctionDef(const FunctionBody& body, const FunctionLabels& labels = {});

  tensorflow_FunctionDefLibrary* library() const { return library_; }

 private:
  // All but its inputs.
  tensorflow_NodeDef* Describe(const Node& node, std::string_view name);
  // Adds the function to the library, if it is not there yet.
  std::string NameOf(const FunctionPtr& function);
  void Append(tensorflow_FunctionDef* function, std::string_view gradient);

  Arena& arena_;
  const FunctionLibrary* const known_;
  tensorflow_FunctionDefLibrary* const library_;
  std::map<FunctionPtr, std::string> names_;
  std::set<std::string> taken_;
};

tensorflow_VersionDef* Versions(Arena& arena);

// The nodes that `graph` has now, in order.
std::vector<const Node*> NodesOf(const Graph& graph);

// The bytes of a GraphDef of all of `graph`.
std::string SerializeGraph(const Graph& graph, const FunctionLibrary* known = nullptr,
                           bool add_shapes = false);

// The bytes of a NodeDef, in which functions have their own names.
std::string SerializeNode(const Node& node);

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_EXPORT_H_
