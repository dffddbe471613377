// Shuffling, which for the same seeds gives TensorFlow's order.

#include <atomic>
#include <deque>
#include <limits>
#include <utility>

#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/framework/philox.h"

namespace tf::data {
namespace {

// Each pass takes its seeds from the next two words of the dataset's stream.
RandomPlace PlaceOfPass(RandomPlace dataset, uint64_t pass) {
  RandomWords words(dataset, pass / 2);
  if (pass % 2 == 1) words.Next(), words.Next();
  const uint64_t seed = words.Next(), seed2 = words.Next();
  return StartOfStream(seed, seed2);
}

void Shuffle(KernelContext& c) {
  const auto input = InputDataset(c);
  int64_t size = c.input(1).ToInt();
  if (size == kUnknownCardinality) size = std::numeric_limits<int64_t>::max();
  Require(size > 0, "the buffer size must be greater than 0, or UNKNOWN_CARDINALITY for all");
  const RandomPlace place = StartOfStream(c.input(2).ToInt(), c.input(3).ToInt());
  const bool reshuffles = c.attr("reshuffle_each_iteration").AsBool();
  SetDataset(c, input->cardinality(), [=, passes = std::make_shared<std::atomic<uint64_t>>()] {
    const RandomWords random(reshuffles ? PlaceOfPass(place, (*passes)++) : place, 0);
    return [size, next = input->Iterate(), words = random,
            buffer = std::deque<Element>()](RunContext& run) mutable -> Next {
      while (std::ssize(buffer) < size) {
        Next element = next(run);
        if (!element) break;
        buffer.push_back(std::move(*element));
      }
      if (buffer.empty()) return std::nullopt;
      std::swap(buffer.front(), buffer[words.Next() % buffer.size()]);
      Element chosen = std::move(buffer.front());
      buffer.pop_front();
      return chosen;
    };
  });
}

TF_REGISTER_DATASET(ShuffleDataset, Shuffle,
                    "input_dataset: variant; buffer_size: int64; seed: int64; seed2: int64",
                    "reshuffle_each_iteration: bool = true;",
                    "Draws each element at random from a buffer of the next ones.");

}  // namespace
}  // namespace tf::data
