#ifndef TENSORFLOW_CORE_FRAMEWORK_GRAPH_H_
#define TENSORFLOW_CORE_FRAMEWORK_GRAPH_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/op_call.h"

namespace tf {

class Graph;
struct Node;

// One output of a node.
struct Edge {
  const Node* node = nullptr;
  int index = 0;

  const TensorSpec& spec() const;
  // Has a value if shape inference knows it, as it does a constant's.
  Operand operand() const;
  auto operator<=>(const Edge&) const = default;
};

struct Node {
  const Graph* graph;
  int id;  // Its position in the graph, which is after all of its inputs.
  std::string name;
  OpCall call;
  std::vector<Edge> inputs;
  std::vector<const Node*> control_inputs;  // These run first, but pass no value.
  std::vector<TensorSpec> outputs;
  std::string device;  // As it was asked for, such as "/device:GPU:0". Empty leaves the choice.
};

// A dataflow graph. Nodes are only ever added, and never change, so they can be read without a
// lock while other threads add more. Thread-safe.
class Graph {
 public:
  Graph();
  ~Graph();

  // Checks types and infers shapes. Fails, leaving the graph as it was, if they do not fit, an
  // input is not of this graph, or the name is taken.
  const Node& AddNode(std::string name, const Op& op, std::vector<Edge> inputs, const Attrs& attrs,
                      std::vector<const Node*> control_inputs = {}, std::string device = "");

  // `base`, with a suffix if a node has that name.
  std::string UnusedName(std::string_view base) const;

  int size() const;
  const Node& node(int id) const;
  // Null if there is no such node.
  const Node* Find(std::string_view name) const;

  // These fail unless the argument is part of this graph.
  void CheckOwns(const Node* node) const;
  void CheckOwns(Edge edge) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::map<std::string_view, const Node*> by_name_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_GRAPH_H_
