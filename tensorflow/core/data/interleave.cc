// Datasets that make a dataset of each element, and take turns among those.

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "tensorflow/core/data/background.h"
#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/platform/cpu_count.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf::data {
namespace {

// Starts a pass over the dataset of the next element. Null at the end.
using Opener = std::function<Iterator(RunContext&)>;

Opener OpenEach(const Dataset& input, const CapturedFunction& f) {
  return [f, next = input.Iterate()](RunContext& run) -> Iterator {
    run.Check();
    Next element = next(run);
    if (!element) return nullptr;
    const Element result = f(std::move(*element), run);
    Require(result.size() == 1, "the function must return one dataset");
    return Dataset::From(result[0])->Iterate();
  };
}

// Lets only so many threads through at once.
class Gate {
 public:
  explicit Gate(int width) : free_(width) {}

  Next Through(const Iterator& next, RunContext& run) {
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

// Opens `count` passes before their turn, each of which reads ahead on a thread.
Opener OpenAhead(Opener open, int64_t count, int threads, int64_t buffer) {
  struct Opened {
    Iterator next;
    std::optional<Error> error;
  };
  return [=, open = std::move(open), gate = std::make_shared<Gate>(threads),
          queue = std::deque<Opened>()](RunContext& run) mutable {
    while (std::ssize(queue) < count) {
      try {
        Iterator next = open(run);
        if (!next) break;
        auto gated = [gate, next = std::move(next)](RunContext& own) {
          return gate->Through(next, own);
        };
        queue.push_back({InBackground(std::move(gated), {.ahead = buffer, .starts_now = true})});
      } catch (const Error& error) {
        if (error.code() == Code::kCancelled) throw;
        queue.push_back({nullptr, error});
      }
    }
    if (queue.empty()) return Iterator();
    Opened first = std::move(queue.front());
    queue.pop_front();
    if (first.error) throw *first.error;
    return std::move(first.next);
  };
}

Iterator TakeTurns(Opener open, int64_t cycle_length, int64_t block_length) {
  // The pass whose turn it is comes first. One that has ended is null until its next turn.
  return [=, open = std::move(open), cycle = std::deque<Iterator>(), unopened = cycle_length,
          taken = int64_t{0}, is_opening = false](RunContext& run) mutable -> Next {
    const auto end_turn = [&] {
      cycle.push_back(std::move(cycle.front()));
      cycle.pop_front();
      taken = 0;
    };
    for (;;) {
      if (taken == block_length) end_turn();
      // In the first round each turn adds a place, unless the last try to open one failed.
      if (taken == 0 && unopened > 0 && !is_opening) {
        cycle.emplace_front();
        --unopened;
      }
      if (cycle.empty()) return std::nullopt;
      is_opening = true;
      if (!cycle.front()) cycle.front() = open(run);
      is_opening = false;
      if (!cycle.front()) {
        cycle.pop_front();
        unopened = 0;
        continue;
      }
      ++taken;
      if (Next element = cycle.front()(run)) return element;
      cycle.front() = nullptr;
      end_turn();
    }
  };
}

void SetInterleaved(KernelContext& c, int64_t cycle_length, int64_t block_length, int threads,
                    int64_t buffer = kAutotune) {
  constexpr int64_t kMostThreads = 128;
  Require(cycle_length > 0 && block_length > 0,
          "cycle_length and block_length must be greater than 0");
  SetDataset(c, kUnknownCardinality, [=, input = InputDataset(c), f = CapturedFunction(c, "f")] {
    Opener open = OpenEach(*input, f);
    if (threads > 0)
      open = OpenAhead(std::move(open), std::min(cycle_length, kMostThreads), threads, buffer);
    return TakeTurns(std::move(open), cycle_length, block_length);
  });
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
