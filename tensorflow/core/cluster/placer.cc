#include "tensorflow/core/cluster/placer.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/effects.h"

namespace tf::cluster {
namespace {

// Such as a Python function, which has no form that another process could read.
bool HoldsObject(const Node& node) {
  return std::ranges::any_of(node.call.attrs(), [](const Attr& attr) {
    return attr.value.kind() == AttrKind::kTensor && IsOpaque(attr.value.AsTensor().dtype());
  });
}

// Whether each output that is a handle is the input of the same number.
bool PassesHandlesOn(const Op& op) {
  return op.name == "Identity" || op.name == "IdentityN" ||
         FunctionalKind(op) == Functional::kWhile;
}

// Sets of nodes that must share a task. The set of `here` stays with the coordinator.
class Groups {
 public:
  explicit Groups(int nodes) : here(nodes), parents_(nodes + 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  int Of(int node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }
  void Unite(int a, int b) { parents_[Of(a)] = Of(b); }

  const int here;

 private:
  std::vector<int> parents_;
};

}  // namespace

std::vector<Spot> PlaceNodes(const Subgraph& subgraph, const Tasks& tasks,
                             const std::vector<int>& fed_homes, std::string_view device) {
  const std::vector<const Node*> nodes = subgraph.Nodes();
  const int size = subgraph.graph->size(), fallback = tasks.Find(device);
  const auto needs_coordinator = [&](const Node& node) {
    return HoldsObject(node) || (NamesTask(node.device) && tasks.Find(node.device) == kHere);
  };
  NodeSearch search(needs_coordinator);
  Groups groups(size);
  std::map<Edge, int> fed, homes;
  for (size_t i = 0; i < subgraph.feeds.size(); ++i) fed[subgraph.feeds[i]] = fed_homes[i];
  const auto home_of = [&](Edge edge) {
    return fed.contains(edge) ? fed[edge] : homes.contains(edge) ? homes[edge] : kNoHome;
  };
  // A list, a dataset or an iterator never leaves the task that made it.
  const auto keep_together = [&](Edge edge, int user) {
    if (IsOpaque(edge.spec().dtype) && home_of(edge) == kNoHome)
      groups.Unite(fed.contains(edge) ? groups.here : edge.node->id, user);
  };

  std::vector<int> asked(size);
  std::vector<Spot> spots(size);
  for (const Node* node : nodes) {
    const Op& op = node->call.op();
    int& task = spots[node->id].task;
    try {
      task = asked[node->id] = tasks.Find(node->device, fallback);
    } catch (Error& error) {
      error.AddContext(Join({"node '", node->name, "'"}));
      throw;
    }
    if (op.name == "VarHandleOp") homes[{node, 0}] = task;
    if (HoldsObject(*node) || search.Within(node->call) != nullptr)
      groups.Unite(node->id, groups.here);
    for (int i = 0; i < std::ssize(node->inputs); ++i) {
      keep_together(node->inputs[i], node->id);
      const int home = home_of(node->inputs[i]);
      if (home == kNoHome) continue;
      if (PassesHandlesOn(op)) homes[{node, i}] = home;
      if (home == kHere) groups.Unite(node->id, groups.here);  // It may serve nobody.
      if (FunctionsOf(node->call).empty()) task = home;
    }
  }
  for (const Edge fetch : subgraph.fetches) keep_together(fetch, groups.here);

  // A group goes where its first member that names a task does.
  std::map<int, int> chosen{{groups.Of(groups.here), kHere}};
  for (const bool must_name : {true, false}) {
    for (const Node* node : nodes) {
      if (!must_name || NamesTask(node->device))
        chosen.try_emplace(groups.Of(node->id), spots[node->id].task);
    }
  }
  for (const Node* node : nodes) {
    const DeviceName wish = DeviceName::Parse(node->device.empty() ? device : node->device);
    // The nodes of its functions go where a call was asked to, even if the call itself does not.
    const bool is_call = FunctionalKind(node->call.op()) != Functional::kNo;
    spots[node->id] = {chosen[groups.Of(node->id)],
                       (is_call ? tasks.Name(asked[node->id]) : "") + wish.Local().ToString()};
  }
  return spots;
}

bool NamesTasks(const Subgraph& subgraph) {
  const auto names_task = [](const Node& node) { return NamesTask(node.device); };
  return NodeSearch(names_task).Among(subgraph.Nodes()) != nullptr;
}

}  // namespace tf::cluster
