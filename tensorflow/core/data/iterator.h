#ifndef TENSORFLOW_CORE_DATA_ITERATOR_H_
#define TENSORFLOW_CORE_DATA_ITERATOR_H_

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "tensorflow/core/data/dataset.h"

namespace tf::data {

// A restored pass that has not yet taken the place of the present one.
struct PreparedIterator {
  Iterator next;
  std::vector<std::function<void()>> changes;
};

// A pass over a dataset that a resource tensor holds. Thread-safe.
class IteratorResource final : public Buffer {
 public:
  // Fails if `handle` holds something else.
  static IteratorResource& From(const Tensor& handle);

  // Each of these takes a `run` that is for this call alone.
  void Reset(DatasetPtr dataset, RunContext& run);
  Next GetNext(RunContext& run);

  // Returns its place, with all that its stages have buffered, as a vector of strings.
  Tensor Save(RunContext& run);
  // Fails unless `saved` is of the same pipeline.
  std::shared_ptr<PreparedIterator> Prepare(const Tensor& saved, RunContext& run);
  void Restore(PreparedIterator& prepared, RunContext& run);

 private:
  std::unique_lock<std::timed_mutex> Lock(RunContext& run);
  std::unique_lock<std::timed_mutex> LockStarted(RunContext& run);

  std::timed_mutex mutex_;
  DatasetPtr dataset_;
  std::shared_ptr<OwnRandomStreams> random_streams_;
  Iterator next_;
};

}  // namespace tf::data

#endif  // TENSORFLOW_CORE_DATA_ITERATOR_H_
