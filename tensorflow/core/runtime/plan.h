// What the executor works out once for all runs of a part of a graph.

#ifndef TENSORFLOW_CORE_RUNTIME_PLAN_H_
#define TENSORFLOW_CORE_RUNTIME_PLAN_H_

#include <cstdint>
#include <deque>
#include <vector>

#include "tensorflow/core/framework/graph.h"
#include "tensorflow/core/framework/kernel.h"

namespace tf {

// Values live in numbered slots: first the feeds, then the outputs of each item.
struct Plan {
  // A slot, or a constant, which needs neither a slot nor an item.
  struct Source {
    int slot = -1;
    const Tensor* constant = nullptr;
  };

  struct Item {
    const Node* node = nullptr;
    std::vector<Source> inputs;
    uint32_t constant_inputs = 0;
    // Inputs of the shapes that the graph expects give outputs of the shapes that it inferred, and
    // the shape function would have nothing new to check.
    bool is_static = false;
    int first_output_slot = 0;
    int prerequisites = 0;
    std::vector<int> dependents;
    mutable LazyState state;
  };

  Plan(const Graph& graph, const std::vector<Edge>& feeds, const std::vector<Edge>& fetches,
       const std::vector<const Node*>& targets);
  ~Plan();

  std::vector<Edge> feeds;
  std::deque<Item> items;
  std::vector<int> roots;
  std::vector<int> uses;  // By slot. A fetch is a use that never ends.
  std::vector<Source> fetches;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_PLAN_H_
