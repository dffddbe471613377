#include "tensorflow/core/framework/graph.h"

#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf {

const TensorSpec& Edge::spec() const { return node->outputs[index]; }

Operand Edge::operand() const { return spec(); }

Graph::Graph() = default;
Graph::~Graph() = default;

const Node& Graph::AddNode(std::string name, const Op& op, std::vector<Edge> inputs,
                           const Attrs& attrs, std::vector<const Node*> control_inputs,
                           std::string device) {
  Require(!name.empty(), "a node needs a name");
  std::vector<Operand> operands;
  for (const Edge input : inputs) {
    CheckOwns(input);
    operands.push_back(input.operand());
  }
  for (const Node* input : control_inputs) CheckOwns(input);
  OpCall call(op, operands, attrs);
  std::vector<TensorSpec> outputs = call.InferOutputs(operands, /*for_graph=*/true);

  std::lock_guard lock(mutex_);
  Require(!by_name_.contains(name), "Duplicate node name in graph: '", name, "'");
  const Node& node = *nodes_.emplace_back(std::make_unique<Node>(
      Node{this, static_cast<int>(nodes_.size()), std::move(name), std::move(call),
           std::move(inputs), std::move(control_inputs), std::move(outputs), std::move(device)}));
  by_name_[node.name] = &node;
  return node;
}

std::string Graph::UnusedName(std::string_view base) const {
  std::lock_guard lock(mutex_);
  std::string name(base);
  for (size_t n = nodes_.size(); by_name_.contains(name); ++n) name = Join({base, "_", n});
  return name;
}

int Graph::size() const {
  std::lock_guard lock(mutex_);
  return static_cast<int>(nodes_.size());
}

const Node& Graph::node(int id) const {
  std::lock_guard lock(mutex_);
  return *nodes_[id];
}

const Node* Graph::Find(std::string_view name) const {
  std::lock_guard lock(mutex_);
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

void Graph::CheckOwns(const Node* node) const {
  Require(node != nullptr, "an operation is null");
  Require(node->graph == this, "node '", node->name, "' belongs to another graph");
}

void Graph::CheckOwns(Edge edge) const {
  CheckOwns(edge.node);
  if (edge.index < 0 || edge.index >= std::ssize(edge.node->outputs)) {
    Fail(Code::kOutOfRange, "node '", edge.node->name, "' has no output ", edge.index);
  }
}

}  // namespace tf
