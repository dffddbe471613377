// Finds what can be done together with a convolution or a matrix product.

#ifndef TENSORFLOW_CORE_GRAPPLER_CHAINS_H_
#define TENSORFLOW_CORE_GRAPPLER_CHAINS_H_

#include <optional>
#include <vector>

#include "tensorflow/core/grappler/rewriter.h"

namespace tf::grappler {

// A product and its successors, each the only user of the one before. Together they compute
// activation(product * scale + shift + addend), or the same with `bias` for `shift`.
struct Chain {
  const Node& product() const { return *nodes.front(); }
  bool scales() const;

  Nodes nodes;
  int channel_axis;
  std::vector<double> scale, shift;  // For each channel.
  const Op* fused = nullptr;         // If it is null, only `scale` and `shift` are used.
  std::optional<Edge> bias, addend;
  const Node* activation = nullptr;
};

bool IsConvolution(const Node& node);

// Chains of two nodes or more. No node is in two of them.
std::vector<Chain> FindChains(const Subgraph& source, Rewriter& rewriter);

}  // namespace tf::grappler

#endif  // TENSORFLOW_CORE_GRAPPLER_CHAINS_H_
