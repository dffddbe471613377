// Datasets that make a dataset of each element, and take turns among those.

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "tensorflow/core/data/background.h"
#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/platform/cpu_count.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf::data {
namespace {

// Lets only so many threads through at once.
class Gate {
 public:
  explicit Gate(int width) : free_(width) {}

  Next Through(Iterator& next, RunContext& run) {
    {
      const Waiting waiting;
      std::unique_lock lock(mutex_);
      opened_.wait(lock, [&] { return free_ > 0; });
      --free_;
    }
    const std::unique_ptr<Gate, void (*)(Gate*)> leave(this, [](Gate* gate) {
      std::lock_guard lock(gate->mutex_);
      ++gate->free_;
      gate->opened_.notify_one();
    });
    return next(run);
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  int free_;
};

class GatedPass final : public Pass {
 public:
  GatedPass(std::shared_ptr<Gate> gate, Iterator next)
      : gate_(std::move(gate)), next_(std::move(next)) {}

  Next Get(RunContext& run) override { return gate_->Through(next_, run); }
  void Keep(State& state) override { next_.Keep(state); }

 private:
  const std::shared_ptr<Gate> gate_;
  Iterator next_;
};

// The dataset of one element, and the pass over it.
struct Inner {
  Element argument;
  DatasetPtr dataset;  // Null once the pass has ended.
  Iterator next;
  std::optional<Error> error;  // In place of all that, if it could not be opened.
};

// With threads, so many passes are opened before their turn, and each reads ahead.
struct ReadAhead {
  int64_t passes = 0;
  int threads = 0;
  int64_t buffer = kAutotune;
};

// Starts a pass over the dataset of each element in turn.
class Opener {
 public:
  Opener(const Dataset& input, const CapturedFunction& f, ReadAhead ahead)
      : f_(f),
        ahead_(ahead),
        gate_(std::make_shared<Gate>(ahead.threads)),
        next_(input.Iterate()) {}

  // It has no dataset at the end.
  Inner Take(RunContext& run) {
    if (ahead_.threads == 0) return OpenNext(run);
    while (std::ssize(queue_) < ahead_.passes) {
      try {
        Inner inner = OpenNext(run);
        if (inner.dataset == nullptr) break;
        queue_.push_back(std::move(inner));
      } catch (const Error& error) {
        if (error.code() == Code::kCancelled) throw;
        queue_.push_back({.error = error});
      }
    }
    if (queue_.empty()) return {};
    Inner first = std::move(queue_.front());
    queue_.pop_front();
    if (first.error) throw *first.error;
    return first;
  }

  void Keep(State& state) {
    next_.Keep(state);
    Keep(state, queue_);
  }

  // A restore makes each dataset again from its element.
  void Keep(State& state, std::deque<Inner>& inners) {
    state.KeepSize(inners);
    for (Inner& inner : inners) {
      state.Keep(inner.error);
      bool is_open = inner.dataset != nullptr;
      state.Keep(is_open);
      if (!is_open) continue;
      state.Keep(inner.argument);
      if (state.is_restoring()) inner = Open(inner.argument, state.run(), /*starts_now=*/false);
      state.Describe(inner.dataset);
      inner.next.Keep(state);
    }
  }

 private:
  Inner OpenNext(RunContext& run) {
    run.Check();
    Next element = next_(run);
    return element ? Open(std::move(*element), run, /*starts_now=*/true) : Inner();
  }

  Inner Open(Element argument, RunContext& run, bool starts_now) const {
    const Element result = f_(argument, run);
    Require(result.size() == 1, "the function must return one dataset");
    const DatasetPtr dataset = Dataset::From(result[0]);
    Iterator next = dataset->Iterate();
    if (ahead_.threads > 0) {
      next = InBackground(Start<GatedPass>(gate_, std::move(next)), {.ahead = ahead_.buffer},
                          starts_now ? &run : nullptr);
    }
    return {std::move(argument), dataset, std::move(next)};
  }

  const CapturedFunction f_;
  const ReadAhead ahead_;
  const std::shared_ptr<Gate> gate_;
  Iterator next_;
  std::deque<Inner> queue_;
};

class InterleavePass final : public Pass {
 public:
  InterleavePass(const DatasetPtr& input, const CapturedFunction& f, ReadAhead ahead,
                 int64_t cycle_length, int64_t block_length)
      : opener_(*input, f, ahead), block_length_(block_length), unopened_(cycle_length) {}

  Next Get(RunContext& run) override {
    for (;;) {
      if (taken_ >= block_length_) EndTurn();
      // In the first round each turn adds a place, unless the last try to open one failed.
      if (taken_ == 0 && unopened_ > 0 && !is_opening_) {
        cycle_.emplace_front();
        --unopened_;
      }
      if (cycle_.empty()) return std::nullopt;
      Inner& inner = cycle_.front();
      is_opening_ = true;
      if (inner.dataset == nullptr) inner = opener_.Take(run);
      is_opening_ = false;
      if (inner.dataset == nullptr) {
        cycle_.pop_front();
        unopened_ = 0;
        continue;
      }
      ++taken_;
      if (Next element = inner.next(run)) return element;
      inner = {};
      EndTurn();
    }
  }

  void Keep(State& state) override {
    state.Keep(unopened_);
    state.Keep(taken_);
    state.Keep(is_opening_);
    opener_.Keep(state);
    opener_.Keep(state, cycle_);
    if (taken_ != 0 && cycle_.empty()) State::Mismatch("its interleave had no cycle");
  }

 private:
  void EndTurn() {
    cycle_.push_back(std::move(cycle_.front()));
    cycle_.pop_front();
    taken_ = 0;
  }

  Opener opener_;
  const int64_t block_length_;
  // The pass whose turn it is comes first. One that has ended keeps its place until its next turn.
  std::deque<Inner> cycle_;
  int64_t unopened_;   // Places in the cycle.
  int64_t taken_ = 0;  // In this turn.
  bool is_opening_ = false;
};

void SetInterleaved(KernelContext& c, int64_t cycle_length, int64_t block_length, int threads,
                    int64_t buffer = kAutotune) {
  constexpr int64_t kMostThreads = 128;
  Require(cycle_length > 0 && block_length > 0,
          "cycle_length and block_length must be greater than 0");
  const ReadAhead ahead{std::min(cycle_length, kMostThreads), threads, buffer};
  SetDatasetOf<InterleavePass>(c, kUnknownCardinality, InputDataset(c), CapturedFunction(c, "f"),
                               ahead, cycle_length, block_length);
}

void FlatMap(KernelContext& c) { SetInterleaved(c, 1, 1, 0); }

void Interleave(KernelContext& c) {
  const int64_t cycle_length = c.input(c.num_inputs() - 2).ToInt();
  SetInterleaved(c, cycle_length == kAutotune ? UsableCpuCount() : cycle_length,
                 c.input(c.num_inputs() - 1).ToInt(), 0);
}

void ParallelInterleave(KernelContext& c) {
  const auto setting = [&](int i) { return c.input(c.num_inputs() - 5 + i).ToInt(); };
  const int64_t calls = setting(4), buffer = setting(2);
  const int threads = ThreadsFor(calls), cpus = UsableCpuCount();
  const int64_t automatic = calls == kAutotune ? (2 * cpus + 2) / 3 : std::min(threads, cpus);
  Require(buffer > 0 || buffer == kAutotune,
          "buffer_output_elements must be greater than 0, or AUTOTUNE");
  SetInterleaved(c, setting(0) == kAutotune ? automatic : setting(0), setting(1), threads, buffer);
}

#define INPUTS "input_dataset: variant; other_arguments: Targuments"
#define CYCLE INPUTS "; cycle_length: int64; block_length: int64"
#define ATTRS "f: func; Targuments: list(type);"

TF_REGISTER_DATASET(FlatMapDataset, FlatMap, INPUTS, ATTRS,
                    "Has the elements of `f` of each element.");
TF_REGISTER_DATASET(InterleaveDataset, Interleave, CYCLE, ATTRS,
                    "Takes turns among `f` of several elements.");
TF_REGISTER_DATASET(
    ParallelInterleaveDatasetV4, ParallelInterleave,
    CYCLE
    "; buffer_output_elements: int64; prefetch_input_elements: int64; num_parallel_calls: int64",
    ATTRS "deterministic: string = 'default';",
    "Takes turns among `f` of several elements, which threads read ahead.");

}  // namespace
}  // namespace tf::data
