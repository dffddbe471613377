// Sharing the elements of a dataset among the workers of the tf.data service.

#ifndef TENSORFLOW_CORE_DATA_SPLITS_H_
#define TENSORFLOW_CORE_DATA_SPLITS_H_

#include <cstdint>
#include <functional>

#include "tensorflow/core/data/dataset.h"

namespace tf::data {

// One pass of one source. Sources and their passes are numbered from 0. Sources that are zipped
// count as the first of them.
struct SourcePass {
  int source;
  int64_t repetition;
  int64_t size;  // The source's cardinality, or kInfinite.
};

// The elements with the numbers [begin, end). There are none at the end of a pass.
struct Split {
  int64_t begin = 0, end = 0;
};

// Thread-safe.
using SplitProvider = std::function<Split(const SourcePass&)>;

// The same pipeline, whose sources have only the elements that `provider` grants. Datasets that
// functions make or capture stay whole. Fails if a source's elements have no numbers, or if a zip
// would then pair other elements than in the whole pipeline.
Tensor WithSplits(const Tensor& variant, const SplitProvider& provider);

}  // namespace tf::data

#endif  // TENSORFLOW_CORE_DATA_SPLITS_H_
