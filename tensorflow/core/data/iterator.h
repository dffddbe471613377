#ifndef TENSORFLOW_CORE_DATA_ITERATOR_H_
#define TENSORFLOW_CORE_DATA_ITERATOR_H_

#include <mutex>

#include "tensorflow/core/data/dataset.h"

namespace tf::data {

// A pass over a dataset that a resource tensor holds. Thread-safe.
class IteratorResource final : public Buffer {
 public:
  // Fails if `handle` holds something else.
  static IteratorResource& From(const Tensor& handle);

  void Reset(const Dataset& dataset, RunContext& run);
  Next GetNext(RunContext& run);

 private:
  std::unique_lock<std::timed_mutex> Lock(RunContext& run);

  std::timed_mutex mutex_;
  Iterator next_;
};

}  // namespace tf::data

#endif  // TENSORFLOW_CORE_DATA_ITERATOR_H_
