// Shuffling, which for the same seeds gives TensorFlow's order.

#include "tensorflow/core/data/shuffle.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/framework/random_streams.h"

namespace tf::data {
namespace {

void KeepPlace(State& state, RandomPlace& place) {
  for (uint64_t* word : {&place.key, &place.low, &place.high}) state.Keep(*word);
}

// The seeds of a dataset's epochs, in whichever pass they are. Thread-safe.
class Seeds : public std::enable_shared_from_this<Seeds> {
 public:
  Seeds(RandomPlace place, bool reshuffles) : place_(place), reshuffles_(reshuffles) {}

  // Each epoch takes its seeds from the next two words of the dataset's stream.
  RandomPlace OfNextEpoch() {
    const std::lock_guard lock(mutex_);
    if (!reshuffles_) return place_;
    const uint64_t epoch = epochs_++;
    RandomWords words(place_, epoch / 2);
    if (epoch % 2 == 1) words.Next(), words.Next();
    const uint64_t seed = words.Next(), seed2 = words.Next();
    return StartOfStream(seed, seed2);
  }

  void Keep(State& state) {
    const std::lock_guard lock(mutex_);
    RandomPlace place = place_;
    uint64_t epochs = epochs_;
    KeepPlace(state, place);
    state.Keep(epochs);
    state.OnCommit([self = shared_from_this(), place, epochs] {
      const std::lock_guard lock(self->mutex_);
      self->place_ = place;
      self->epochs_ = epochs;
    });
  }

 private:
  std::mutex mutex_;
  RandomPlace place_;
  const bool reshuffles_;
  uint64_t epochs_ = 0;
};

// The buffer may hold the beginnings of later epochs, but elements are drawn only from the first.
class ShufflePass final : public Pass {
 public:
  ShufflePass(DatasetPtr input, int64_t size, std::shared_ptr<Seeds> seeds, int64_t epochs)
      : input_(std::move(input)),
        size_(size),
        seeds_(std::move(seeds)),
        unopened_(epochs),
        place_(seeds_->OfNextEpoch()),
        words_(place_, 0) {}

  Next Get(RunContext& run) override {
    Fill(run);
    if (buffered_ == 0) return std::nullopt;
    while (epochs_.front().empty()) {
      epochs_.pop_front();
      place_ = seeds_->OfNextEpoch();
      words_ = RandomWords(place_, 0);
      drawn_ = 0;
    }
    std::deque<Element>& buffer = epochs_.front();
    std::swap(buffer.front(), buffer[words_.Next() % buffer.size()]);
    Element chosen = std::move(buffer.front());
    buffer.pop_front();
    --buffered_;
    ++drawn_;
    return chosen;
  }

  void Keep(State& state) override {
    state.Keep(unopened_);
    state.Keep(is_epoch_empty_);
    KeepPlace(state, place_);
    state.Keep(drawn_);
    state.Keep(most_buffered_);
    state.Keep(epochs_);
    next_.Keep(state, *input_);
    if (!state.is_restoring()) return;
    if (next_ && epochs_.empty()) State::Mismatch("its shuffle had no buffer");
    for (const auto& buffer : epochs_) buffered_ += std::ssize(buffer);
    words_ = RandomWords(place_, drawn_ / 4);
    for (uint64_t i = 0; i < drawn_ % 4; ++i) words_.Next();
  }

 private:
  bool NeedsMore() const {
    constexpr size_t kMostEpochs = 3;  // Or a small dataset would be read until the buffer is full.
    if (!next_ && unopened_ == 0) return false;
    if (buffered_ == 0) return true;
    if (epochs_.size() > kMostEpochs) return false;
    if (size_ != kUnknownCardinality) return buffered_ < size_;
    // The buffer takes the first epoch whole, and then keeps that size.
    return drawn_ == 0 ? static_cast<bool>(next_) : buffered_ < most_buffered_;
  }

  void Fill(RunContext& run) {
    while (NeedsMore()) {
      if (!next_) {
        run.Check();
        next_ = input_->Iterate();
        if (unopened_ > 0) --unopened_;
        epochs_.emplace_back();
        is_epoch_empty_ = true;
      }
      const bool was_empty = std::exchange(is_epoch_empty_, false);
      if (Next element = next_(run)) {
        epochs_.back().push_back(std::move(*element));
        most_buffered_ = std::max(most_buffered_, ++buffered_);
      } else if (was_empty && unopened_ < 0) {
        unopened_ = 0;  // Nothing, for ever, is nothing.
      }
    }
  }

  const DatasetPtr input_;
  const int64_t size_;
  const std::shared_ptr<Seeds> seeds_;
  int64_t unopened_;  // Epochs. Negative if there is no end to them.
  RandomPlace place_;
  RandomWords words_;
  uint64_t drawn_ = 0;  // From `words_`.
  Iterator next_;
  bool is_epoch_empty_ = true;
  std::deque<std::deque<Element>> epochs_;
  int64_t buffered_ = 0, most_buffered_ = 0;
};

void Shuffle(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t size = c.input(1).ToInt();
  Require(size > 0 || size == kUnknownCardinality,
          "the buffer size must be greater than 0, or UNKNOWN_CARDINALITY for all");
  const auto seeds = std::make_shared<Seeds>(StartOfStream(c.input(2).ToInt(), c.input(3).ToInt()),
                                             c.attr("reshuffle_each_iteration").AsBool());
  Dataset& dataset = SetDatasetOf<ShufflePass>(c, input->cardinality(), input, size, seeds, 1);
  dataset.keep_shared = [seeds](State& state) { seeds->Keep(state); };
  dataset.iterate_epochs = [=](int64_t epochs) {
    return Start<ShufflePass>(input, size, seeds, epochs);
  };
}

bool ReturnsItsArguments(const FunctionBody& body) {
  return body.targets.empty() &&
         std::ranges::equal(body.results, body.arguments, [](Edge result, Edge argument) {
           while (result.node->call.op().name == "Identity") result = result.node->inputs[0];
           return result == argument;
         });
}

// Whether TensorFlow's optimizer takes the stage out, because it changes nothing.
bool IsLeftOut(const Dataset& stage) {
  const std::string& op = stage.call().op().name;
  const auto count = [&] { return stage.inputs()[1].ToInt(); };
  if (op == "TakeDataset") return count() < 0;
  if (op == "SkipDataset") return count() == 0;
  if (op == "RepeatDataset" || op == "ShardDataset") return count() == 1;
  return (op == "MapDataset" || op == "ParallelMapDatasetV2") &&
         ReturnsItsArguments(*stage.call().attr("f").AsFunction());
}

TF_REGISTER_DATASET(ShuffleDataset, Shuffle,
                    "input_dataset: variant; buffer_size: int64; seed: int64; seed2: int64",
                    "reshuffle_each_iteration: bool = true;",
                    "Draws each element at random from a buffer of the next ones.");

}  // namespace

std::function<Iterator()> RepeatedShuffle(const KernelContext& repeat, int64_t count) {
  DatasetPtr stage = InputDataset(repeat);
  while (IsLeftOut(*stage)) stage = Dataset::From(stage->inputs()[0]);
  // The optimizer does not see into a dataset that a function has captured.
  if (!stage->iterate_epochs || stage->is_inner != IsWithinIterator(repeat)) return nullptr;
  return [stage, count] { return stage->iterate_epochs(count); };
}

}  // namespace tf::data
