#ifndef TENSORFLOW_CORE_GRAPPLER_PASSES_H_
#define TENSORFLOW_CORE_GRAPPLER_PASSES_H_

#include <optional>
#include <string>
#include <vector>

#include "tensorflow/core/framework/rewrite_options.h"
#include "tensorflow/core/grappler/rewriter.h"

namespace tf::grappler {

// Replaces calls by their functions' nodes, one level deep. Nothing if there is no call to replace.
std::optional<Subgraph> InlineCalls(const Subgraph& source);

// Applies all rewrites that look only at a node and at what comes before it. Each node meets inputs
// that are simplified already, so one sweep is enough.
Subgraph Simplify(const Subgraph& source, const RewriteOptions& options);

// Merges each convolution or matrix product with what follows it. It trusts the shapes in `source`,
// which must come from another pass: a feed can contradict those of the user's graph.
Subgraph Remap(const Subgraph& source);

// The parts of Simplify.

// Runs a node whose inputs are all constants, unless it fails or its outputs are too large.
// `budget` is the number of bytes that may still be allocated.
std::optional<std::vector<Tensor>> Evaluate(const Draft& draft, int64_t& budget);

// Returns an edge that has the node's value, or else may change `draft` into something cheaper.
std::optional<Edge> SimplifyArithmetic(Draft& draft, Rewriter& rewriter);

// Pure nodes with the same key have the same outputs.
std::string KeyOf(const Draft& draft);

}  // namespace tf::grappler

#endif  // TENSORFLOW_CORE_GRAPPLER_PASSES_H_
