// The graph optimizer. docs/framework/optimizer.md says what it does and what it keeps.

#ifndef TENSORFLOW_CORE_GRAPPLER_OPTIMIZER_H_
#define TENSORFLOW_CORE_GRAPPLER_OPTIMIZER_H_

#include "tensorflow/core/framework/rewrite_options.h"
#include "tensorflow/core/framework/subgraph.h"

namespace tf {

// A subgraph that computes the same, and whose feeds and fetches correspond one to one. It does not
// fail on a graph that cannot run: the error is left for the executor to find.
Subgraph Optimize(Subgraph subgraph, const RewriteOptions& options);

// For functions that run outside of a session. Thread-safe.
const RewriteOptions& GlobalRewriteOptions();
void SetGlobalRewriteOptions(const RewriteOptions& options);

}  // namespace tf

#endif  // TENSORFLOW_CORE_GRAPPLER_OPTIMIZER_H_
