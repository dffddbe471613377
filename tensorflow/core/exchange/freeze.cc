#include "tensorflow/core/exchange/freeze.h"

#include <algorithm>
#include <span>
#include <utility>

#include "tensorflow/core/exchange/import.h"
#include "tensorflow/core/framework/subgraph.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/function.h"

namespace tf {
namespace {

FunctionPtr FreezeFunction(const FunctionBody& body, std::span<const Edge> inputs);

// Whether an edge that was a variable's handle is now its value.
bool IsFrozen(Edge before, Edge after) { return before.spec().dtype != after.spec().dtype; }

class Copier {
 public:
  const std::shared_ptr<Graph>& graph() const { return graph_; }
  const Node* operator[](const Node* node) const { return copies_.at(node); }
  Edge operator[](Edge edge) const { return {copies_.at(edge.node), edge.index}; }

  // Puts a node without inputs in the place of `node`.
  void Replace(const Node* node, const char* op, const Attrs& attrs) {
    copies_[node] = &graph_->AddNode(node->name, FindOp(op), {}, attrs, {}, node->device);
  }

  void Copy(const Node* node) {
    if (copies_.contains(node)) return;
    NewNode copy{node->name, &node->call.op(), {}, node->call.attrs(), {}, node->device};
    bool reads_frozen = false;
    for (const Edge input : node->inputs)
      reads_frozen |= IsFrozen(input, copy.inputs.emplace_back((*this)[input]));
    for (const Node* input : node->control_inputs) copy.control_inputs.push_back((*this)[input]);
    if (reads_frozen) Adapt(*node, copy);
    copies_[node] = AddNode(*graph_, std::move(copy));
  }

 private:
  void Adapt(const Node& node, NewNode& copy) {
    const std::string& op = node.call.op().name;
    if (FunctionalKind(node.call.op()) != Functional::kNo) return AdaptCall(node, copy);
    copy.attrs.clear();
    if (op == "ReadVariableOp") {
      copy.op = &FindOp("Identity");
    } else if (op == "ResourceGather") {
      const AttrValue& batch_dims = node.call.attr("batch_dims");
      const Attrs axis{{"dtype", DType::kInt32},
                       {"value", Tensor::Scalar(DType::kInt32, batch_dims.AsInt())}};
      copy.inputs.push_back({&graph_->AddNode(graph_->UnusedName(node.name + "/frozen_axis"),
                                              FindOp("Const"), {}, axis),
                             0});
      copy.op = &FindOp("GatherV2");
      copy.attrs = {{"batch_dims", batch_dims}};
    } else if (op == "VariableShape") {
      copy.op = &FindOp("Shape");
      copy.attrs = {{"out_type", node.call.attr("out_type")}};
    } else {
      Require(op == "Identity" || op == "IdentityN", "cannot freeze the variable that node '",
              node.name, "' (", op, ") uses: only reads can be frozen");
    }
  }

  static void AdaptCall(const Node& node, NewNode& copy) {
    FunctionPtr last;  // The one that gives the outputs.
    const auto freeze = [&](const FunctionPtr& function) {
      return last = FreezeFunction(*function, copy.inputs);
    };
    for (auto& [name, value] : copy.attrs) {
      if (value.kind() == AttrKind::kFunction) value = freeze(value.AsFunction());
      if (value.kind() != AttrKind::kFunctions) continue;
      std::vector<FunctionPtr> branches;
      for (const FunctionPtr& branch : value.AsFunctions()) branches.push_back(freeze(branch));
      value = std::move(branches);
    }
    std::erase_if(copy.attrs,
                  [](const Attr& attr) { return attr.name == "T" || attr.name == "Tin"; });
    std::vector<DType> types;
    std::vector<Shape> shapes;
    for (int i = 0; i < std::ssize(last->results); ++i) {
      const TensorSpec& result = last->results[i].spec();
      types.push_back(result.dtype);
      shapes.push_back(IsFrozen({&node, i}, last->results[i]) ? result.shape
                                                              : node.outputs[i].shape);
    }
    for (auto& [name, value] : copy.attrs) {
      if (name == "Tout") value = types;
      if (name == "output_shapes") value = shapes;
    }
  }

  const std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
  std::map<const Node*, const Node*> copies_;
};

// The function's arguments are the last of `inputs`.
FunctionPtr FreezeFunction(const FunctionBody& body, std::span<const Edge> inputs) {
  auto frozen = std::make_shared<FunctionBody>();
  Copier copier;
  const Edge* input = inputs.last(body.arguments.size()).data();
  for (const Edge argument : body.arguments) {
    const Attrs as_value{{"dtype", input->spec().dtype}, {"shape", input->spec().shape}};
    copier.Replace(argument.node, "Placeholder",
                   IsFrozen(argument, *input++) ? as_value : argument.node->call.attrs());
    frozen->arguments.push_back(copier[argument]);
  }
  for (const Node* node : NodesOf(body)) copier.Copy(node);
  for (const Edge result : body.results) frozen->results.push_back(copier[result]);
  for (const Node* target : body.targets) frozen->targets.push_back(copier[target]);
  frozen->name = body.name + "_frozen";
  frozen->graph = copier.graph();
  return frozen;
}

}  // namespace

std::shared_ptr<Graph> Freeze(const Graph& graph, const std::vector<const Node*>& roots,
                              const std::map<const Node*, Tensor>& values) {
  Copier copier;
  for (const Node* node : NeededNodes(graph, {}, {}, roots)) {
    const auto value = values.find(node);
    if (value == values.end()) {
      copier.Copy(node);
    } else {
      copier.Replace(node, "Const", {{"dtype", value->second.dtype()}, {"value", value->second}});
    }
  }
  return copier.graph();
}

}  // namespace tf
