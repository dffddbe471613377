// Reading a GraphDef into a graph.

#ifndef TENSORFLOW_CORE_EXCHANGE_IMPORT_H_
#define TENSORFLOW_CORE_EXCHANGE_IMPORT_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow/core/exchange/function_library.h"
#include "tensorflow/core/framework/graph.h"

namespace tf {

// The version of the format that this library writes, and the newest that it reads.
inline constexpr int kGraphDefVersion = 2474;

struct ImportOptions {
  std::string prefix;            // It and a slash go before each name.
  bool uniquify_names = false;   // A name that is taken gets a suffix.
  bool uniquify_prefix = false;  // So does a prefix that is in use.
  std::string default_device;
  // What nodes read instead of these outputs. For kControlIndex, only the edge's node counts.
  std::map<OutputName, Edge> input_map;
  bool needs_all_mapped_inputs = false;           // A key that names nothing is an error.
  std::vector<const Node*> control_dependencies;  // They run before all new nodes.
  std::vector<OutputName> return_outputs;
  std::vector<std::string> return_nodes;
  // The values of Const nodes, by name. They take the place of those in the message.
  std::map<std::string, Tensor, std::less<>> constants;
};

struct ImportResults {
  std::vector<Edge> outputs;
  std::vector<const Node*> nodes;
  std::vector<OutputName> missing_inputs;  // Keys of input_map that name nothing in the GraphDef.
};

// The arguments of Graph::AddNode.
struct NewNode {
  std::string name;
  const Op* op = nullptr;
  std::vector<Edge> inputs;
  Attrs attrs;
  std::vector<const Node*> control_inputs;
  std::string device;
};

using NodeAdder = FunctionRef<const Node*(NewNode)>;

const Node* AddNode(Graph& graph, NewNode node);

// Adds the nodes of a serialized GraphDef to `graph` through `add`, and its functions to `library`.
// All is checked first: after a failure neither has changed. Nobody else may add nodes meanwhile.
ImportResults ImportGraphDef(std::string_view bytes, const ImportOptions& options,
                             const Graph& graph, FunctionLibrary& library, NodeAdder add);
ImportResults ImportGraphDef(std::string_view bytes, const ImportOptions& options, Graph& graph,
                             FunctionLibrary& library);

// Whether the runtime lacks this op, but an import puts others in its place. That holds only for a
// graph's own nodes, not for those of its functions.
bool IsRewrittenOnImport(std::string_view op);

// Makes a function, without its gradient. Those that it calls come from `library`.
FunctionPtr ImportFunction(const tensorflow_FunctionDef* function, FunctionLibrary& library,
                           Allowance& allowance);

// Whether a GraphDef may have a node of this name.
bool IsValidNodeName(std::string_view name);

// Whether a node is named `prefix`, or that and a slash start its name.
bool PrefixIsInUse(const Graph& graph, std::string_view prefix);

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_IMPORT_H_
