// Where each seeded random op stands in its stream of numbers.

#ifndef TENSORFLOW_CORE_FRAMEWORK_RANDOM_STREAMS_H_
#define TENSORFLOW_CORE_FRAMEWORK_RANDOM_STREAMS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/random/philox.h"

namespace tf {

// Two zeros give a random place.
RandomPlace StartOfStream(int64_t seed, int64_t seed2);

// Takes the next `blocks` of the stream that the attrs "seed" and "seed2" name. Each node has its
// own position, and eager calls of one op with the same seeds and output type share one, unless
// their attr "_once" says that the seeds will not come again. Without seeds, the place is random.
RandomPlace ReserveRandomBlocks(KernelContext& c, uint64_t blocks);

// Sends every stream back to its start, except those of an OwnRandomStreams.
void RestartRandomStreams();

// Positions that stand in for those of nodes, and begin at the start of each stream. An iterator
// has its own, so each pass over a seeded dataset gives the same numbers. Thread-safe.
class OwnRandomStreams : public std::enable_shared_from_this<OwnRandomStreams> {
 public:
  // What to use for the state of a node, if it has seeds. Otherwise that state itself.
  LazyState* StateFor(const OpCall& call, LazyState* node_state);

  // Those of one of several inputs, which are apart even if two inputs are the same dataset.
  OwnRandomStreams* OfInput(int number);

 private:
  std::mutex mutex_;
  std::map<const LazyState*, LazyState> states_;
  std::map<int, std::shared_ptr<OwnRandomStreams>> inputs_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_RANDOM_STREAMS_H_
