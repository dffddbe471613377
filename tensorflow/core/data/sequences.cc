// Datasets that choose, repeat or join the elements of others.

#include <algorithm>
#include <cstdio>
#include <utility>

#include "tensorflow/core/data/background.h"
#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/data/shuffle.h"
#include "tensorflow/core/framework/random_streams.h"

namespace tf::data {
namespace {

// For a dataset that is known to be empty. It starts no pass over its input.
void SetEmpty(KernelContext& c, int64_t cardinality) {
  SetDataset(c, cardinality, [] { return Iterator(); });
}

class TakePass final : public Pass {
 public:
  TakePass(const DatasetPtr& input, int64_t count) : next_(input->Iterate()), count_(count) {}

  Next Get(RunContext& run) override {
    if (count_ >= 0 && taken_ >= count_) return std::nullopt;
    Next element = next_(run);
    ++taken_;
    return element;
  }

  void Keep(State& state) override {
    state.Keep(taken_);
    next_.Keep(state);
  }

 private:
  Iterator next_;
  const int64_t count_;
  int64_t taken_ = 0;
};

void Take(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t count = c.input(1).ToInt(), available = input->cardinality();
  const int64_t taken = count < 0                ? available
                        : available == kInfinite ? count
                                                 : std::min(count, available);
  if (count == 0) return SetEmpty(c, taken);
  SetDatasetOf<TakePass>(c, taken, input, count);
}

// Drops `first` elements, and then `between` after each one that it gives.
class DropPass final : public Pass {
 public:
  DropPass(const DatasetPtr& input, int64_t first, int64_t between)
      : next_(input->Iterate()), left_(first), between_(between) {}

  Next Get(RunContext& run) override {
    for (; left_ > 0; --left_) {
      if (!next_(run)) return std::nullopt;
    }
    Next element = next_(run);
    left_ = between_;
    return element;
  }

  void Keep(State& state) override {
    state.Keep(left_);
    next_.Keep(state);
  }

 private:
  Iterator next_;
  int64_t left_;
  const int64_t between_;
};

void Skip(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t count = c.input(1).ToInt(), available = input->cardinality();
  const int64_t rest = available < 0 ? available
                       : count < 0   ? 0
                                     : std::max<int64_t>(available - count, 0);
  if (count < 0) return SetEmpty(c, rest);
  SetDatasetOf<DropPass>(c, rest, input, count, 0);
}

void Shard(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t shards = c.input(1).ToInt(), index = c.input(2).ToInt(),
                count = input->cardinality();
  Require(index >= 0 && index < shards, "the index must be from 0 to below the number of shards, ",
          shards, ", but is ", index);
  if (c.attr("require_non_empty").AsBool())
    Fail(Code::kUnimplemented, "require_non_empty is not supported");
  const int64_t own = count < 0 ? count : count / shards + (index < count % shards);
  SetDatasetOf<DropPass>(c, own, input, index, shards - 1);
}

class RepeatPass final : public Pass {
 public:
  RepeatPass(DatasetPtr input, int64_t count)
      : input_(std::move(input)), count_(count), next_(input_->Iterate()) {}

  Next Get(RunContext& run) override {
    while (count_ < 0 || finished_ < count_) {
      const bool was_empty = std::exchange(is_empty_, false);
      if (Next element = next_(run)) return element;
      if (was_empty && count_ < 0) break;  // Nothing, for ever, is nothing.
      run.Check();
      // Even after the last epoch, as in TensorFlow, where that takes the seeds of a shuffle.
      next_ = input_->Iterate();
      is_empty_ = true;
      ++finished_;
    }
    return std::nullopt;
  }

  void Keep(State& state) override {
    state.Keep(finished_);
    state.Keep(is_empty_);
    next_.Keep(state);
  }

 private:
  const DatasetPtr input_;
  const int64_t count_;
  Iterator next_;
  int64_t finished_ = 0;
  bool is_empty_ = true;  // So far, in this epoch.
};

void Repeat(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t count = c.input(1).ToInt(), each = input->cardinality();
  int64_t total = count == 0 || each == 0 ? 0 : count < 0 ? kInfinite : each;
  if (total > 0 && __builtin_mul_overflow(each, count, &total)) total = kUnknownCardinality;
  if (count == 0) return SetEmpty(c, total);
  if (count == 1) {
    SetDataset(c, total, [input] { return input->Iterate(); });
  } else if (auto iterate = RepeatedShuffle(c, count)) {
    SetDataset(c, total, std::move(iterate));
  } else {
    SetDatasetOf<RepeatPass>(c, total, input, count);
  }
}

// Reads from one of several inputs, each of which has random streams of its own.
Next FromInput(int number, Iterator& next, RunContext& run) {
  RunContext own(run);
  if (run.random_streams != nullptr) own.random_streams = run.random_streams->OfInput(number);
  return next(own);
}

class ConcatenatePass final : public Pass {
 public:
  ConcatenatePass(const DatasetPtr& first, DatasetPtr second)
      : second_(std::move(second)), next_(first->Iterate()) {}

  Next Get(RunContext& run) override {
    if (!is_in_second_) {
      if (Next element = FromInput(0, next_, run)) return element;
      next_ = second_->Iterate();
      is_in_second_ = true;
    }
    return FromInput(1, next_, run);
  }

  void Keep(State& state) override {
    state.Keep(is_in_second_);
    if (state.is_restoring() && is_in_second_) next_ = second_->Iterate();
    next_.Keep(state);
  }

 private:
  const DatasetPtr second_;
  Iterator next_;
  bool is_in_second_ = false;
};

void Concatenate(KernelContext& c) {
  const auto first = InputDataset(c, 0), second = InputDataset(c, 1);
  const int64_t a = first->cardinality(), b = second->cardinality();
  int64_t total = kUnknownCardinality;
  if (a >= 0 && b >= 0 && __builtin_add_overflow(a, b, &total)) total = kUnknownCardinality;
  SetDatasetOf<ConcatenatePass>(c, a == kInfinite || b == kInfinite ? kInfinite : total, first,
                                second);
}

class ZipPass final : public Pass {
 public:
  explicit ZipPass(const std::vector<DatasetPtr>& inputs) {
    for (const DatasetPtr& input : inputs) iterators_.push_back(input->Iterate());
  }

  Next Get(RunContext& run) override {
    // As in TensorFlow, the other inputs still advance after an error or an end, so all stay in
    // step.
    std::optional<Error> error;
    bool has_ended = false;
    Element joined;
    for (int i = 0; i < std::ssize(iterators_); ++i) {
      try {
        const Next element = FromInput(i, iterators_[i], run);
        has_ended |= !element;
        if (element) joined.insert(joined.end(), element->begin(), element->end());
      } catch (const Error& failure) {
        if (failure.code() == Code::kCancelled) throw;
        if (!error && !has_ended) error = failure;
      }
    }
    if (error) throw *error;
    if (has_ended) return std::nullopt;
    return joined;
  }

  void Keep(State& state) override {
    for (Iterator& next : iterators_) next.Keep(state);
  }

 private:
  std::vector<Iterator> iterators_;
};

void Zip(KernelContext& c) {
  Require(c.num_inputs() > 0, "there is nothing to zip");
  std::vector<DatasetPtr> inputs;
  int64_t count = kInfinite;
  for (int i = 0; i < c.num_inputs(); ++i) {
    const int64_t own = inputs.emplace_back(InputDataset(c, i))->cardinality();
    if (own != kInfinite) count = count == kInfinite ? own : std::min(count, own);
  }
  SetDatasetOf<ZipPass>(c, count, inputs);
}

class IgnoreErrorsPass final : public Pass {
 public:
  IgnoreErrorsPass(const DatasetPtr& input, bool warns) : next_(input->Iterate()), warns_(warns) {}

  Next Get(RunContext& run) override {
    for (;; run.Check()) {
      try {
        return next_(run);
      } catch (const Error& error) {
        if (error.code() == Code::kCancelled) throw;
        if (warns_) std::fprintf(stderr, "ignore_errors: %s\n", error.what());
      }
    }
  }

  void Keep(State& state) override { next_.Keep(state); }

 private:
  Iterator next_;
  const bool warns_;
};

void IgnoreErrors(KernelContext& c) {
  SetDatasetOf<IgnoreErrorsPass>(c, kUnknownCardinality, InputDataset(c),
                                 c.attr("log_warning").AsBool());
}

void Prefetch(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t size = c.input(1).ToInt();
  Require(size >= kAutotune, "the buffer size must not be negative, unless it is AUTOTUNE");
  SetDataset(c, input->cardinality(), [=] {
    return size == 0 ? input->Iterate() : InBackground(input->Iterate(), {.ahead = size});
  });
}

#define INPUT_AND_COUNT "input_dataset: variant; count: int64"

TF_REGISTER_DATASET(TakeDataset, Take, INPUT_AND_COUNT, "", "Has the first elements of another.");
TF_REGISTER_DATASET(SkipDataset, Skip, INPUT_AND_COUNT, "",
                    "Has all but the first elements of another.");
TF_REGISTER_DATASET(RepeatDataset, Repeat, INPUT_AND_COUNT, "",
                    "Repeats another, for ever if `count` is -1.");
TF_REGISTER_DATASET(ShardDataset, Shard, "input_dataset: variant; num_shards: int64; index: int64",
                    "require_non_empty: bool = false;", "Has every n-th element of another.");
TF_REGISTER_DATASET(ConcatenateDataset, Concatenate,
                    "input_dataset: variant; another_dataset: variant", "",
                    "Has the elements of one dataset, and then those of another.");
TF_REGISTER_DATASET(ZipDataset, Zip, "input_datasets: N * variant", "N: int;",
                    "Joins one element of each input.");
TF_REGISTER_DATASET_WITH(IgnoreErrorsDataset, IgnoreErrors, "input_dataset: variant",
                         TF_ELEMENT_ATTRS "; log_warning: bool = false",
                         "Leaves out the elements that fail.");
TF_REGISTER_DATASET(
    PrefetchDataset, Prefetch, "input_dataset: variant; buffer_size: int64",
    "slack_period: int = 0; legacy_autotune: bool = true; buffer_size_min: int = 0;",
    "Makes elements before they are asked for.");

}  // namespace
}  // namespace tf::data
