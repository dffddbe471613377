#include "tensorflow/core/framework/subgraph.h"

#include <set>

#include "tensorflow/core/platform/error.h"

namespace tf {

std::vector<const Node*> NeededNodes(const Graph& graph, const std::vector<Edge>& feeds,
                                     const std::vector<Edge>& fetches,
                                     const std::vector<const Node*>& targets) {
  for (const Edge feed : feeds) graph.CheckOwns(feed);
  for (const Edge fetch : fetches) graph.CheckOwns(fetch);
  for (const Node* target : targets) graph.CheckOwns(target);
  const std::set<Edge> fed(feeds.begin(), feeds.end());
  Require(fed.size() == feeds.size(), "a tensor is fed more than once");

  std::vector<const Node*> needed(graph.size());
  const auto need_value = [&](Edge edge) {
    if (!fed.contains(edge)) needed[edge.node->id] = edge.node;
  };
  const auto need_run = [&](const Node* node) {
    if (node->call.op().name == "Placeholder") return need_value({node, 0});
    needed[node->id] = node;
  };
  for (const Edge fetch : fetches) need_value(fetch);
  for (const Node* target : targets) need_run(target);
  for (size_t id = needed.size(); id-- > 0;) {
    if (needed[id] == nullptr) continue;
    for (const Edge input : needed[id]->inputs) need_value(input);
    for (const Node* input : needed[id]->control_inputs) need_run(input);
  }
  std::erase(needed, nullptr);
  return needed;
}

Attrs PlaceholderAttrs(const Operand& like) {
  const Contents held = like.contents != nullptr ? *like.contents : Contents();
  return {{"dtype", like.dtype},
          {"shape", *like.shape},
          {"_held_shape", held.shape},
          {"_held_type", static_cast<int>(held.dtype)}};
}

}  // namespace tf
