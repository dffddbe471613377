#include "tensorflow/core/runtime/plan.h"

#include <algorithm>
#include <map>

#include "tensorflow/core/framework/subgraph.h"

namespace tf {
namespace {

bool IsStatic(const Plan::Item& item) {
  for (size_t i = 0; i < item.inputs.size(); ++i) {
    const TensorSpec& spec = item.node->inputs[i].spec();
    if (item.inputs[i].constant != nullptr) continue;
    // Shape functions may look at the values of all but floats, and at floats that were known.
    const bool is_variable = spec.dtype == DType::kResource && spec.contents.shape.fully_defined();
    if (!(IsFloating(spec.dtype) || is_variable) || spec.value != nullptr) return false;
  }
  return std::ranges::all_of(item.node->outputs,
                             [](const TensorSpec& spec) { return spec.shape.fully_defined(); });
}

}  // namespace

Plan::Plan(const Graph& graph, const std::vector<Edge>& fed, const std::vector<Edge>& fetched,
           const std::vector<const Node*>& targets)
    : feeds(fed), uses(fed.size()) {
  const std::vector<const Node*> nodes = NeededNodes(graph, fed, fetched, targets);
  std::map<Edge, int> fed_slot;
  for (size_t i = 0; i < fed.size(); ++i) fed_slot[fed[i]] = static_cast<int>(i);
  std::vector<int> item_of(graph.size(), -1);
  const auto use = [&](Edge edge) -> Source {
    const auto found = fed_slot.find(edge);
    const int item = item_of[edge.node->id];
    if (found == fed_slot.end() && item < 0)
      return {.constant = &edge.node->call.attr("value").AsTensor()};
    const int slot =
        found != fed_slot.end() ? found->second : items[item].first_output_slot + edge.index;
    ++uses[slot];
    return {slot};
  };

  for (const Node* node : nodes) {
    const auto has_item = [&](const Node* other) { return item_of[other->id] >= 0; };
    if (node->call.op().name == "Const" && std::ranges::none_of(node->control_inputs, has_item))
      continue;
    const int index = item_of[node->id] = static_cast<int>(items.size());
    Item& item = items.emplace_back();
    item.node = node;
    item.first_output_slot = static_cast<int>(uses.size());
    uses.resize(uses.size() + node->outputs.size());
    const auto wait_for = [&](const Node* other) {
      if (!has_item(other)) return;
      items[item_of[other->id]].dependents.push_back(index);
      ++item.prerequisites;
    };
    for (const Edge input : node->inputs) {
      const Source source = use(input);
      if (source.constant != nullptr && item.inputs.size() < 32)
        item.constant_inputs |= 1u << item.inputs.size();
      item.inputs.push_back(source);
      if (!fed_slot.contains(input)) wait_for(input.node);
    }
    std::ranges::for_each(node->control_inputs, wait_for);
    item.is_static = IsStatic(item);
  }
  // Ready nodes are taken from the back, and running them as they were written keeps memory low.
  for (int i = static_cast<int>(items.size()); i-- > 0;) {
    std::ranges::reverse(items[i].dependents);
    if (items[i].prerequisites == 0) roots.push_back(i);
  }
  for (const Edge fetch : fetched) fetches.push_back(use(fetch));
}

Plan::~Plan() = default;

}  // namespace tf
