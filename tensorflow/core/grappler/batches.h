#ifndef TENSORFLOW_CORE_GRAPPLER_BATCHES_H_
#define TENSORFLOW_CORE_GRAPPLER_BATCHES_H_

#include <vector>

#include "tensorflow/core/grappler/rewriter.h"

namespace tf::grappler {

// Knows which tensors have first axes of one size, where shape inference does not know the size.
// Without that, a sum of two tensors of shape [?, 8] might be one that broadcasts.
class Batches {
 public:
  Batches(const Graph& graph, const Nodes& nodes);

  // Whether that is so in every run.
  bool HaveSameShape(Edge a, Edge b) const;

 private:
  // The earliest tensor that is known to have the same first size.
  Edge OriginOf(Edge edge) const { return edge.index == 0 ? origins_[edge.node->id] : edge; }
  Edge Trace(const Node& node) const;

  std::vector<Edge> origins_;  // Of each node's first output.
};

}  // namespace tf::grappler

#endif  // TENSORFLOW_CORE_GRAPPLER_BATCHES_H_
