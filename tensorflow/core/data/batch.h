#ifndef TENSORFLOW_CORE_DATA_BATCH_H_
#define TENSORFLOW_CORE_DATA_BATCH_H_

#include <cstdint>

#include "tensorflow/core/data/dataset.h"

namespace tf::data {

// The size of the first axis. Fails unless all components have one, of the same size.
int64_t RowCount(const Element& batch);

// It shares the memory of `batch`.
Element Row(const Element& batch, int64_t i);

}  // namespace tf::data

#endif  // TENSORFLOW_CORE_DATA_BATCH_H_
