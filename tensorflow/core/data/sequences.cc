// Datasets that choose, repeat or join the elements of others.

#include <algorithm>
#include <cstdio>
#include <utility>

#include "tensorflow/core/data/background.h"
#include "tensorflow/core/data/dataset.h"

namespace tf::data {
namespace {

void Take(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t count = c.input(1).ToInt(), available = input->cardinality();
  const int64_t taken = count < 0                ? available
                        : available == kInfinite ? count
                                                 : std::min(count, available);
  SetDataset(c, taken, [=] {
    return [next = input->Iterate(), left = count](RunContext& run) mutable -> Next {
      if (left == 0) return std::nullopt;
      Next element = next(run);
      if (left > 0) --left;
      return element;
    };
  });
}

// Drops `count` elements, or all if that is negative, and counts it down. False at the end.
bool Drop(const Iterator& next, int64_t& count, RunContext& run) {
  for (; count != 0; count -= count > 0) {
    if (!next(run)) return false;
  }
  return true;
}

void Skip(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t count = c.input(1).ToInt(), available = input->cardinality();
  const int64_t rest = available < 0 ? available
                       : count < 0   ? 0
                                     : std::max<int64_t>(available - count, 0);
  SetDataset(c, rest, [=] {
    return [next = input->Iterate(), left = count](RunContext& run) mutable -> Next {
      return left >= 0 && Drop(next, left, run) ? next(run) : std::nullopt;
    };
  });
}

void Shard(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t shards = c.input(1).ToInt(), index = c.input(2).ToInt(),
                count = input->cardinality();
  Require(index >= 0 && index < shards, "the index must be from 0 to below the number of shards, ",
          shards, ", but is ", index);
  if (c.attr("require_non_empty").AsBool())
    Fail(Code::kUnimplemented, "require_non_empty is not supported");
  SetDataset(c, count < 0 ? count : count / shards + (index < count % shards), [=] {
    return [=, next = input->Iterate(), left = index](RunContext& run) mutable -> Next {
      if (!Drop(next, left, run)) return std::nullopt;
      Next element = next(run);
      left = shards - 1;
      return element;
    };
  });
}

void Repeat(KernelContext& c) {
  const auto input = InputDataset(c);
  const int64_t count = c.input(1).ToInt(), each = input->cardinality();
  int64_t total = count == 0 || each == 0 ? 0 : count < 0 ? kInfinite : each;
  if (total > 0 && __builtin_mul_overflow(each, count, &total)) total = kUnknownCardinality;
  SetDataset(c, total, [=] {
    return [=, next = Iterator(), left = count, is_empty = true](RunContext& run) mutable -> Next {
      while (left != 0) {
        if (!next) {
          run.Check();
          next = input->Iterate();
          is_empty = true;
        }
        const bool was_empty = std::exchange(is_empty, false);
        if (Next element = next(run)) return element;
        next = nullptr;
        left = left > 0 ? left - 1 : was_empty ? 0 : left;  // Nothing, for ever, is nothing.
      }
      return std::nullopt;
    };
  });
}

void Concatenate(KernelContext& c) {
  const auto first = InputDataset(c, 0), second = InputDataset(c, 1);
  const int64_t a = first->cardinality(), b = second->cardinality();
  int64_t total = kUnknownCardinality;
  if (a >= 0 && b >= 0 && __builtin_add_overflow(a, b, &total)) total = kUnknownCardinality;
  SetDataset(c, a == kInfinite || b == kInfinite ? kInfinite : total, [=] {
    return [next = first->Iterate(), rest = second](RunContext& run) mutable -> Next {
      Next element = next(run);
      if (element || rest == nullptr) return element;
      next = std::exchange(rest, nullptr)->Iterate();
      return next(run);
    };
  });
}

void Zip(KernelContext& c) {
  Require(c.num_inputs() > 0, "there is nothing to zip");
  std::vector<std::shared_ptr<const Dataset>> inputs;
  int64_t count = kInfinite;
  for (int i = 0; i < c.num_inputs(); ++i) {
    const int64_t own = inputs.emplace_back(InputDataset(c, i))->cardinality();
    if (own != kInfinite) count = count == kInfinite ? own : std::min(count, own);
  }
  SetDataset(c, count, [=] {
    std::vector<Iterator> iterators;
    for (const auto& input : inputs) iterators.push_back(input->Iterate());
    return [iterators = std::move(iterators)](RunContext& run) -> Next {
      // After an error the other inputs still advance, and so stay in step.
      std::optional<Error> error;
      Element joined;
      for (const Iterator& next : iterators) {
        try {
          const Next element = next(run);
          if (!element && !error) return std::nullopt;
          if (element) joined.insert(joined.end(), element->begin(), element->end());
        } catch (const Error& failure) {
          if (failure.code() == Code::kCancelled) throw;
          if (!error) error = failure;
        }
      }
      if (error) throw *error;
      return joined;
    };
  });
}

void IgnoreErrors(KernelContext& c) {
  const auto input = InputDataset(c);
  const bool warn = c.attr("log_warning").AsBool();
  SetDataset(c, kUnknownCardinality, [=] {
    return [warn, next = input->Iterate()](RunContext& run) -> Next {
      for (;; run.Check()) {
        try {
          return next(run);
        } catch (const Error& error) {
          if (error.code() == Code::kCancelled) throw;
          if (warn) std::fprintf(stderr, "ignore_errors: %s\n", error.what());
        }
      }
    };
  });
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
