#ifndef TENSORFLOW_CORE_EXCHANGE_NODE_IMPORTER_H_
#define TENSORFLOW_CORE_EXCHANGE_NODE_IMPORTER_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/exchange/frames.h"
#include "tensorflow/core/exchange/import.h"

namespace tf {

// Turns the NodeDefs of a graph or a function, in any order, into nodes. The constructor does all
// that can fail, so that the graph gets all of them or none.
class NodeImporter {
 public:
  // An output of the node with this position among the NodeDefs, or else an existing edge.
  struct Source {
    int position = -1;
    Edge edge;  // With a position, only its index is set.
  };

  struct Dialect {
    bool in_function = false;    // Inputs are "node:output_name:index".
    bool has_arguments = false;  // An input may be a key of the input map that names no node.
    int producer = kGraphDefVersion;
    const Constructs* constructs = nullptr;  // For the nodes that RaiseControlFlow has made.
  };

  NodeImporter(NodeDefs defs, Dialect dialect, const ImportOptions& options,
               FunctionLibrary& library, Allowance& allowance);

  // -1 if there is no such node.
  int PositionOf(std::string_view name) const;
  // Whether the NodeDefs have this node, and it has this output.
  bool Has(const OutputName& output) const;
  // These heed the input map, and fail if there is no such output. In a function, one input can
  // name a whole list.
  Source Resolve(std::string_view name, int index) const;
  std::vector<Source> Resolve(std::string_view input) const;

  // Adds the nodes, each after its inputs. `names` has one for each NodeDef.
  void Commit(std::vector<std::string> names, NodeAdder add);
  // These are for after Commit.
  const Node* NodeAt(int position) const { return plans_[position].node; }
  Edge EdgeOf(Source source) const;

 private:
  struct Plan {
    std::optional<OpCall> call;
    bool calls_function = false;  // Its op is a function's name.
    std::vector<Source> inputs;
    std::vector<Source> control_inputs;
    std::vector<TensorSpec> outputs;
    const Node* node = nullptr;
  };

  void Sort();
  void MakePlan(int position);
  Attrs ReadAttrs(const tensorflow_NodeDef* def, const Op& op);
  // The position and length of a node's output of that name.
  std::pair<int, int> OutputRange(int position, std::string_view name) const;

  const NodeDefs defs_;
  const Dialect dialect_;
  const ImportOptions& options_;
  FunctionLibrary& library_;
  Allowance& allowance_;
  const std::map<std::string_view, int> positions_;
  std::vector<int> order_;
  std::vector<Plan> plans_;
};

// The op that stands for a construct with these inputs, and its attrs.
std::pair<const Op*, Attrs> CallOfConstruct(const Construct& construct, Operands inputs,
                                            const ImportOptions& options, FunctionLibrary& library,
                                            Allowance& allowance);

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_NODE_IMPORTER_H_
