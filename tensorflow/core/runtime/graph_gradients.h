// Gradients as further nodes of a graph.

#ifndef TENSORFLOW_CORE_RUNTIME_GRAPH_GRADIENTS_H_
#define TENSORFLOW_CORE_RUNTIME_GRAPH_GRADIENTS_H_

#include <span>
#include <string_view>
#include <vector>

#include "tensorflow/core/runtime/trace.h"

namespace tf {

// Emits into a plain graph, which must outlive it, under names such as "PREFIX/Mul_1".
class GraphEmitter final : public TraceEmitter {
 public:
  explicit GraphEmitter(Graph& graph, std::string_view prefix = "");

  Value ValueOf(Edge edge) const { return trace().ValueOf(edge); }
  Edge EdgeOf(const Value& value) const { return trace().EdgeFor(value); }
};

// Returns the gradient of the sum of `ys` for each of `xs`, or null where there is no path.
// `seeds` is empty or weights each of `ys`; null means ones. No gradient passes through `stops`.
// The values are those of `trace`, to which `emitter` must add. A result may be a RowsGradient.
Values SymbolicGradients(Emitter& emitter, Trace& trace, std::span<const Value> ys,
                         std::span<const Value> xs, std::span<const Value> seeds,
                         std::span<const Value> stops = {});

// The same for a plain graph, and dense. An edge with a null node stands for null.
std::vector<Edge> AddGradients(Graph& graph, std::string_view prefix, std::span<const Edge> ys,
                               std::span<const Edge> xs, std::span<const Edge> seeds);

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_GRAPH_GRADIENTS_H_
