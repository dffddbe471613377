#ifndef TENSORFLOW_CORE_DATA_SHUFFLE_H_
#define TENSORFLOW_CORE_DATA_SHUFFLE_H_

#include <cstdint>
#include <functional>
#include <memory>

#include "tensorflow/core/data/dataset.h"

namespace tf::data {

// TensorFlow runs a `repeat` that follows a `shuffle` as one stage, which takes other seeds than
// the two would. Returns what starts that stage, or null if `repeat` does not follow a shuffle.
std::function<Iterator()> RepeatedShuffle(const KernelContext& repeat, int64_t count);

}  // namespace tf::data

#endif  // TENSORFLOW_CORE_DATA_SHUFFLE_H_
