#ifndef TENSORFLOW_CORE_RUNTIME_PROGRAM_H_
#define TENSORFLOW_CORE_RUNTIME_PROGRAM_H_

#include <utility>

#include "tensorflow/core/grappler/optimizer.h"
#include "tensorflow/core/runtime/executor.h"

namespace tf {

// A part of a graph, optimized and ready to run.
struct Program {
  Program(Subgraph written, const RewriteOptions& rewrite)
      : options(rewrite),
        optimized(Optimize(std::move(written), options)),
        executor(*optimized.graph, optimized.feeds, optimized.fetches, optimized.targets) {}

  const RewriteOptions options;
  const Subgraph optimized;
  const Executor executor;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_PROGRAM_H_
