#include "tensorflow/core/cluster/partition.h"

#include <algorithm>
#include <set>
#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf::cluster {
namespace {

constexpr int kControl = -1;  // As the index of an edge, it stands for "has run".

class Cutter {
 public:
  Cutter(const Subgraph& source, const std::vector<Spot>& spots, const Tasks& tasks)
      : source_(source), spots_(spots), tasks_(tasks), parts_(tasks.size()) {}

  std::map<int, Partition> Run() {
    GraphOf(kHere);
    for (int i = 0; i < std::ssize(source_.feeds); ++i) {
      fed_.insert(source_.feeds[i]);
      parts_[kHere].values[source_.feeds[i]] =
          Receive(kHere, FeedName(i), "", source_.feeds[i].spec(), /*stage=*/0);
    }
    for (const Node* node : source_.Nodes()) {
      if (!IsFreeConstant(*node)) Copy(*node, spots_[node->id].task);
    }
    for (int i = 0; i < std::ssize(source_.fetches); ++i)
      Send(kHere, FetchName(i), "", ValueOn(kHere, source_.fetches[i]));
    for (const Node* target : source_.targets) {
      if (!HasEffect(*target)) continue;
      const int task = spots_[target->id].task;
      Add(task, "_target", FindOp("NoOp"), {}, {}, {parts_[task].nodes[target]});
    }

    std::map<int, Partition> result;
    for (int task = 0; task < tasks_.size(); ++task) {
      Part& part = parts_[task];
      if (part.graph == nullptr) continue;
      part.replying_stages.erase(*std::ranges::max_element(part.stages));
      result[task] = {part.graph, static_cast<int>(part.replying_stages.size())};
    }
    return result;
  }

 private:
  struct Part {
    std::shared_ptr<Graph> graph;
    std::vector<int> stages{0};  // By node id, and one more.
    std::set<int> replying_stages;
    std::map<const Node*, const Node*> nodes;  // These two are by the source's node or edge.
    std::map<Edge, Edge> values;
  };

  Graph& GraphOf(int task) {
    std::shared_ptr<Graph>& graph = parts_[task].graph;
    return *(graph != nullptr ? graph : graph = std::make_shared<Graph>());
  }

  // Whether waiting for the node means anything.
  bool HasEffect(const Node& node) const {
    return !IsFreeConstant(node) && !(node.call.op().name == "Placeholder");
  }

  const Node* Add(int task, std::string name, const Op& op, std::vector<Edge> inputs,
                  const Attrs& attrs, std::vector<const Node*> after = {},
                  std::string device = "") {
    Graph& graph = GraphOf(task);
    std::vector<int>& stages = parts_[task].stages;
    int stage = 0;
    for (const Edge input : inputs) stage = std::max(stage, stages[input.node->id]);
    for (const Node* input : after) stage = std::max(stage, stages[input->id]);
    if (name.starts_with('_')) name += Join({"_", graph.size()});
    const Node& node = graph.AddNode(graph.UnusedName(name), op, std::move(inputs), attrs,
                                     std::move(after), std::move(device));
    stages.back() = stage;
    stages.push_back(0);
    return &node;
  }

  const Node* Copy(const Node& node, int task) {
    std::vector<Edge> inputs;
    std::vector<const Node*> after;
    for (const Edge input : node.inputs) inputs.push_back(ValueOn(task, input));
    for (const Node* input : node.control_inputs) {
      if (HasEffect(*input)) after.push_back(ValueOn(task, {input, kControl}).node);
    }
    Require(node.call.op().name != "Placeholder", "You must feed a value for placeholder '",
            node.name, "'");
    return parts_[task].nodes[&node] =
               Add(task, node.name, node.call.op(), std::move(inputs), node.call.attrs(),
                   std::move(after), spots_[node.id].device);
  }

  Edge ValueOn(int task, Edge edge) {
    Part& part = parts_[task];
    if (part.values.contains(edge)) return part.values[edge];
    const bool is_fed = fed_.contains(edge);
    if (!is_fed && IsFreeConstant(*edge.node)) return part.values[edge] = {Copy(*edge.node, task)};
    const int from = is_fed ? kHere : spots_[edge.node->id].task;
    if (from == task) return {part.nodes[edge.node], edge.index};

    Edge value = ValueOn(from, edge);
    if (edge.index == kControl) {
      const Attrs signal{{"dtype", DType::kBool}, {"value", Tensor::Scalar(DType::kBool, 1)}};
      value = {Add(from, "_signal", FindOp("Const"), {}, signal, {value.node})};
    }
    const std::string name = Join({edge.node->name, ":", edge.index});
    const int stage = parts_[from].stages[Send(from, name, tasks_.Name(task), value)->id];
    if (task == kHere) parts_[from].replying_stages.insert(stage);
    return part.values[edge] = Receive(task, name, tasks_.Name(from), value.spec(), stage + 1);
  }

  const Node* Send(int task, const std::string& name, const std::string& to, Edge value) {
    return Add(task, "_Send", FindOp("_Send"), {value},
               {{"tensor_name", name}, {"recv_device", to}});
  }

  Edge Receive(int task, const std::string& name, const std::string& from, const TensorSpec& spec,
               int stage) {
    const Node* node = Add(task, "_Recv", FindOp("_Recv"), {},
                           {{"tensor_type", spec.dtype},
                            {"tensor_name", name},
                            {"send_device", from},
                            {"stage", stage},
                            {"shape", spec.shape},
                            {"held_type", static_cast<int>(spec.contents.dtype)},
                            {"held_shape", spec.contents.shape}});
    parts_[task].stages[node->id] = stage;
    return {node};
  }

  const Subgraph& source_;
  const std::vector<Spot>& spots_;
  const Tasks& tasks_;
  std::vector<Part> parts_;
  std::set<Edge> fed_;
};

void ReceivedShape(ShapeContext& c) {
  c.set_output(0, c.attr("shape").AsShape());
  const int64_t held = c.attr("held_type").AsInt();
  if (held != 0) c.set_contents(0, {DTypeFromNumber(held), c.attr("held_shape").AsShape()});
}

// They have no kernels: a Part takes them out of its stages.
TF_REGISTER_OP(
    _Send, .inputs = "tensor: T", .attrs = "T: type; tensor_name: string; recv_device: string",
    .shape = [](ShapeContext&) {}, .effect = Effect::kOrdered,
    .doc = "Sends a tensor to another task.");
TF_REGISTER_OP(_Recv, .outputs = "tensor: tensor_type",
               .attrs =
                   "tensor_type: type; tensor_name: string; send_device: string; stage: int; "
                   "shape: shape; held_type: int; held_shape: shape",
               .shape = ReceivedShape, .effect = Effect::kOrdered,
               .doc = "Receives a tensor from another task.");

}  // namespace

std::map<int, Partition> Cut(const Subgraph& subgraph, const std::vector<Spot>& spots,
                             const Tasks& tasks) {
  return Cutter(subgraph, spots, tasks).Run();
}

// No node's name has a space.
std::string FeedName(int index) { return Join({"feed ", index}); }
std::string FetchName(int index) { return Join({"fetch ", index}); }

bool IsFreeConstant(const Node& node) {
  return node.call.op().name == "Const" && node.control_inputs.empty();
}

}  // namespace tf::cluster
