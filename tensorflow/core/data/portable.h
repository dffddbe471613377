// Making a dataset again in another process, as the workers of the tf.data service do.

#ifndef TENSORFLOW_CORE_DATA_PORTABLE_H_
#define TENSORFLOW_CORE_DATA_PORTABLE_H_

#include <vector>

#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/framework/graph.h"

namespace tf::data {

// Adds to an empty graph the nodes that make the dataset in `variant`, with variables at their
// present values. Fails if it needs anything else of this process, such as a Python function.
void AddToGraph(const Tensor& variant, Graph& graph);

// Runs such a graph, and returns the variant.
Tensor FromGraph(const Graph& graph);

// Runs one op at once.
std::vector<Tensor> RunOnCpu(const OpCall& call, const std::vector<Tensor>& inputs);

}  // namespace tf::data

#endif  // TENSORFLOW_CORE_DATA_PORTABLE_H_
