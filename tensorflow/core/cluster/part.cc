#include "tensorflow/core/cluster/part.h"

#include <algorithm>
#include <map>
#include <utility>

#include "tensorflow/core/cluster/partition.h"
#include "tensorflow/core/runtime/program.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf::cluster {

// Between stages, values lie in numbered slots.
struct Part::Stage {
  struct Outgoing {
    std::string task, name;
    int slot;
  };

  std::vector<std::string> received;
  std::vector<int> received_slots, input_slots, output_slots;
  std::unique_ptr<Program> program;
  std::vector<Outgoing> sent;
  std::vector<int> freed_slots;
};

class Part::Builder {
 public:
  Builder(const Graph& graph, Part& part) : graph_(graph), part_(part) {}

  void Run() {
    for (int id = 0; id < graph_.size(); ++id) Add(graph_.node(id));
    for (int id = 0; id < graph_.size(); ++id) {
      if (!is_used_[id] && copies_[id] != nullptr) AddTarget(graph_.node(id));
    }
    for (const auto& [slot, stage] : last_uses_) {
      if (std::ranges::count(part_.fetch_slots_, slot) == 0)
        drafts_[stage].stage.freed_slots.push_back(slot);
    }
    RewriteOptions options = part_.options;
    options.function_optimization = false;  // A function may have nodes for other tasks.
    for (auto& [number, draft] : drafts_) {
      draft.subgraph.graph = draft.graph;
      draft.stage.program = std::make_unique<Program>(std::move(draft.subgraph), options);
      part_.stages_.push_back(std::move(draft.stage));
    }
  }

 private:
  struct Draft {
    std::shared_ptr<Graph> graph = std::make_shared<Graph>();
    Subgraph subgraph;
    std::map<Edge, Edge> imports;  // Constants, and placeholders for what the slots hold.
    Stage stage;
  };

  void Add(const Node& node) {
    const std::string& op = node.call.op().name;
    int64_t stage = op == "_Recv" ? node.call.attr("stage").AsInt() : 0;
    for (const Edge input : node.inputs) stage = std::max(stage, Use(*input.node));
    for (const Node* input : node.control_inputs) stage = std::max(stage, Use(*input));
    numbers_.push_back(stage);
    copies_.push_back(nullptr);
    is_used_.push_back(false);
    if (op == "_Recv") return AddReceive(node, stage);
    if (op == "_Send") return AddSend(node, stage);
    if (IsFreeConstant(node)) return;

    std::vector<Edge> inputs;
    std::vector<const Node*> after;
    for (const Edge input : node.inputs) inputs.push_back(EdgeIn(stage, input));
    for (const Node* input : node.control_inputs) {
      if (copies_[input->id] == nullptr) continue;
      numbers_[input->id] == stage ? after.push_back(copies_[input->id]) : AddTarget(*input);
    }
    copies_.back() = Copy(node, stage, std::move(inputs), std::move(after));
  }

  // Returns its stage.
  int64_t Use(const Node& node) {
    is_used_[node.id] = true;
    return numbers_[node.id];
  }

  void AddTarget(const Node& node) {
    drafts_[numbers_[node.id]].subgraph.targets.push_back(copies_[node.id]);
  }

  void AddReceive(const Node& node, int64_t number) {
    const int slot = slots_[{&node, 0}] = part_.slots_++;
    last_uses_[slot] = number;
    if (node.call.attr("send_device").AsString().empty()) return part_.feed_slots_.push_back(slot);
    Stage& stage = drafts_[number].stage;
    stage.received.push_back(node.call.attr("tensor_name").AsString());
    stage.received_slots.push_back(slot);
  }

  void AddSend(const Node& node, int64_t number) {
    const int slot = SlotFor(number, node.inputs[0]);
    const std::string& task = node.call.attr("recv_device").AsString();
    if (task.empty()) return part_.fetch_slots_.push_back(slot);
    drafts_[number].stage.sent.push_back({task, node.call.attr("tensor_name").AsString(), slot});
  }

  const Node* Copy(const Node& node, int64_t stage, std::vector<Edge> inputs = {},
                   std::vector<const Node*> after = {}) {
    Graph& graph = *drafts_[stage].graph;
    return &graph.AddNode(graph.UnusedName(node.name), node.call.op(), std::move(inputs),
                          node.call.attrs(), std::move(after), node.device);
  }

  Edge EdgeIn(int64_t stage, Edge edge) {
    const Node* copy = copies_[edge.node->id];
    if (copy != nullptr && numbers_[edge.node->id] == stage) return {copy, edge.index};
    Draft& draft = drafts_[stage];
    Edge& imported = draft.imports[edge];
    if (imported.node != nullptr) return imported;
    if (IsFreeConstant(*edge.node)) return imported = {Copy(*edge.node, stage)};
    const std::string name = draft.graph->UnusedName(Join({edge.node->name, "_", edge.index}));
    imported = {
        &draft.graph->AddNode(name, FindOp("Placeholder"), {}, PlaceholderAttrs(edge.operand()))};
    draft.subgraph.feeds.push_back(imported);
    draft.stage.input_slots.push_back(SlotFor(stage, edge));
    return imported;
  }

  // The slot in which `edge` lies until `stage` has run.
  int SlotFor(int64_t stage, Edge edge) {
    if (!slots_.contains(edge)) {
      const int64_t source = numbers_[edge.node->id];
      drafts_[source].subgraph.fetches.push_back(EdgeIn(source, edge));
      drafts_[source].stage.output_slots.push_back(slots_[edge] = part_.slots_++);
    }
    const int slot = slots_[edge];
    last_uses_[slot] = std::max(last_uses_[slot], stage);
    return slot;
  }

  const Graph& graph_;
  Part& part_;
  std::map<int64_t, Draft> drafts_;
  std::vector<int64_t> numbers_;     // By node id, as are the next two: its stage.
  std::vector<const Node*> copies_;  // Null for constants, and for the ends of cuts.
  std::vector<bool> is_used_;
  std::map<Edge, int> slots_;
  std::map<int, int64_t> last_uses_;
};

Part::Part(const Graph& graph, const RewriteOptions& rewrite) : options(rewrite) {
  Builder(graph, *this).Run();
}

Part::~Part() = default;

std::vector<Tensor> Part::Run(std::span<const Tensor> feeds, Post* post,
                              const KernelSite& caller) const {
  Require(feeds.size() == feed_slots_.size(), "expected ", feed_slots_.size(), " feeds, but got ",
          feeds.size());
  KernelSite site = caller;
  site.device = "";  // The placer has passed it on to the nodes.
  std::vector<Tensor> slots(slots_);
  const auto store = [&](const std::vector<int>& where, std::span<const Tensor> values) {
    for (size_t i = 0; i < where.size(); ++i) slots[where[i]] = values[i];
  };
  const auto load = [&](const std::vector<int>& where) {
    std::vector<Tensor> values;
    for (const int slot : where) values.push_back(slots[slot]);
    return values;
  };

  store(feed_slots_, feeds);
  for (const Stage& stage : stages_) {
    if (!stage.received.empty()) store(stage.received_slots, post->Receive(stage.received));
    store(stage.output_slots, stage.program->executor.Run(load(stage.input_slots), site));
    std::vector<Parcel> parcels;
    for (const auto& [task, name, slot] : stage.sent) parcels.push_back({task, name, slots[slot]});
    for (const int slot : stage.freed_slots) slots[slot] = Tensor();
    if (!parcels.empty()) post->Send(std::move(parcels), &stage == &stages_.back());
  }
  return load(fetch_slots_);
}

}  // namespace tf::cluster
