#ifndef TENSORFLOW_CORE_FRAMEWORK_SUBGRAPH_H_
#define TENSORFLOW_CORE_FRAMEWORK_SUBGRAPH_H_

#include <memory>
#include <vector>

#include "tensorflow/core/framework/graph.h"

namespace tf {

// The nodes that `fetches` and `targets` need when `feeds` are given, in an order that can run.
std::vector<const Node*> NeededNodes(const Graph& graph, const std::vector<Edge>& feeds,
                                     const std::vector<Edge>& fetches,
                                     const std::vector<const Node*>& targets);

// The part of a graph that one run computes.
struct Subgraph {
  std::vector<const Node*> Nodes() const { return NeededNodes(*graph, feeds, fetches, targets); }

  std::shared_ptr<const Graph> graph;
  std::vector<Edge> feeds;
  std::vector<Edge> fetches;
  std::vector<const Node*> targets;
};

// For a Placeholder that takes values of the type and shape of `like`.
Attrs PlaceholderAttrs(const Operand& like);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_SUBGRAPH_H_
