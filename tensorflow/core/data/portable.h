// Making a dataset again in another process, as the workers of the tf.data service do.

#ifndef TENSORFLOW_CORE_DATA_PORTABLE_H_
#define TENSORFLOW_CORE_DATA_PORTABLE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/framework/graph.h"

namespace tf::data {

// Adds to an empty graph the nodes that make the dataset in `variant`, with variables at their
// present values. Fails if it needs anything else of this process, such as a Python function.
void AddToGraph(const Tensor& variant, Graph& graph);

// Runs such a graph, and returns the variant.
Tensor FromGraph(const Graph& graph);

// One pass of one source. Sources and their passes are numbered from 0.
struct SourcePass {
  int source;
  int64_t repetition;
  int64_t size;    // The source's cardinality, or kInfinite.
  bool is_zipped;  // It is read in step with another source.
};

// The elements with the numbers [begin, end). There are none at the end of a pass.
struct Split {
  int64_t begin = 0, end = 0;
};

// It gives nothing if it has waited a while in vain, and is then asked again. Thread-safe.
using SplitProvider = std::function<std::optional<Split>(const SourcePass&)>;

// The same pipeline, whose sources have only the elements that `provider` grants. Datasets that
// functions make or capture stay whole. Fails if a source's elements have no numbers.
Tensor WithSplits(const Tensor& variant, const SplitProvider& provider);

}  // namespace tf::data

#endif  // TENSORFLOW_CORE_DATA_PORTABLE_H_
