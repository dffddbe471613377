#include "tensorflow/core/data/background.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "tensorflow/core/framework/random_streams.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/platform/os.h"
#include "tensorflow/core/platform/threads.h"

namespace tf::data {
namespace {

// Differs between a process and the child of its fork.
int Generation() {
  static std::atomic<int> generation = (os::AtFork(nullptr, nullptr, [] { ++generation; }), 0);
  return generation;
}

// Nothing is computed, and no element is freed, under `mutex_`: either may need the interpreter.
class Stage : public std::enable_shared_from_this<Stage> {
 public:
  Stage(Iterator input, Background options)
      : options_(std::move(options)),
        input_(std::move(input)),
        limit_(options_.ahead > 0 ? options_.ahead : 2 * options_.threads) {}

  void StartThreads(const RunContext& run) {
    if (generation_) return;
    if (run.random_streams != nullptr) random_streams_ = run.random_streams->shared_from_this();
    generation_ = Generation();
    int started = 0;
    os::StartBackgroundThreads([&] {
      try {
        for (; started < options_.threads; ++started)
          std::thread([self = shared_from_this()] { self->Work(); }).detach();
      } catch (const std::system_error&) {
        // At a limit on threads, fewer do.
      }
    });
    if (started > 0) return;
    generation_.reset();
    Fail(Code::kResourceExhausted, "the system allows no more threads");
  }

  Next Take(RunContext& run) {
    StartThreads(run);
    CheckNotForked();
    std::shared_ptr<Slot> slot = TakeReady(/*waits=*/false);
    while (slot == nullptr) {
      run.Check();
      const Waiting waiting;
      slot = TakeReady(/*waits=*/true);
    }
    if (slot->error) throw *slot->error;
    return std::move(slot->element);
  }

  void Keep(State& state) {
    state.Expect("threads");
    if (generation_) Pause(state);
    state.Keep(has_ended_);
    state.KeepSize(slots_);
    for (std::shared_ptr<Slot>& slot : slots_) {
      if (state.is_restoring()) slot = std::make_shared<Slot>(Slot{.is_ready = true});
      state.Keep(slot->element);
      state.Keep(slot->error);
    }
    input_.Keep(state);
  }

  void Stop() {
    stop_ = true;
    if (generation_ != Generation()) return;
    std::lock_guard lock(mutex_);
    has_room_.notify_all();
  }

 private:
  struct Slot {
    bool is_ready = false;
    Next element;  // With neither this nor an error, it is the end.
    std::optional<Error> error;
  };

  void CheckNotForked() const {
    if (generation_ == Generation()) return;
    Fail(Code::kFailedPrecondition,
         "this iterator's threads stayed behind in fork(); make a new iterator");
  }

  // Lets the threads finish the elements that they have begun. They go on after `state` is saved.
  void Pause(State& state) {
    CheckNotForked();
    state.AtEnd([self = shared_from_this()] {
      std::lock_guard lock(self->mutex_);
      self->is_paused_ = false;
      self->has_room_.notify_all();
    });
    const auto is_idle = [&] { return std::ranges::all_of(slots_, &Slot::is_ready); };
    for (;; state.run().Check()) {
      const Waiting waiting;
      std::unique_lock lock(mutex_);
      is_paused_ = true;
      if (has_result_.wait_for(lock, kPatience, is_idle)) return;
    }
  }

  std::shared_ptr<Slot> TakeReady(bool waits) {
    std::unique_lock lock(mutex_);
    auto found = slots_.end();
    const auto find = [&] {
      const auto last = options_.keeps_order && !slots_.empty() ? slots_.begin() + 1 : slots_.end();
      found = std::find_if(slots_.begin(), last, [&](const auto& slot) {
        return slot->is_ready && (slot->element || slot->error || slot == slots_.front());
      });
      return found != last;
    };
    if (!(waits ? has_result_.wait_for(lock, kPatience, find) : find())) return nullptr;
    std::shared_ptr<Slot> slot = std::move(*found);
    slots_.erase(found);
    // Where the buffer is ours to size, waking the threads for several elements saves switches.
    if (options_.ahead > 0 || std::ssize(slots_) <= limit_ / 2) has_room_.notify_all();
    return slot;
  }

  // Adds a slot, and makes this thread the one that reads the input. Null if the work is over.
  std::shared_ptr<Slot> Claim() {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] {
      return stop_ || has_ended_ || (!is_paused_ && !is_reading_ && std::ssize(slots_) < limit_);
    });
    if (stop_ || has_ended_) return nullptr;
    is_reading_ = true;
    return slots_.emplace_back(std::make_shared<Slot>());
  }

  void Fill(Slot& slot, RunContext& run) {
    const LongWork long_work;
    const auto attempt = [&](FunctionRef<Next()> make) {
      try {
        slot.element = make();
      } catch (...) {
        slot.error = CurrentError();
      }
    };
    attempt([&] { return input_(run); });
    {
      std::lock_guard lock(mutex_);
      is_reading_ = false;
      has_ended_ = !slot.element && !slot.error;
      has_ended_ ? has_room_.notify_all() : has_room_.notify_one();
    }
    if (slot.element && options_.transform)
      attempt([&]() -> Next { return options_.transform(std::move(*slot.element), run); });
  }

  void Work() noexcept {
    RunContext run(stop_);
    run.random_streams = random_streams_.get();
    while (const std::shared_ptr<Slot> slot = Claim()) {
      Fill(*slot, run);
      const int64_t fitting = options_.ahead == kAutotune && slot->element
                                  ? (16 << 20) / (Bytes(*slot->element) + 1)
                                  : -1;
      std::lock_guard lock(mutex_);
      if (fitting >= 0)
        limit_ = std::clamp<int64_t>(fitting, 2 * options_.threads, 64 * options_.threads);
      slot->is_ready = true;
      has_result_.notify_one();
    }
  }

  static int64_t Bytes(const Element& element) {
    int64_t bytes = 0;
    for (const Tensor& x : element) {
      bytes += x.byte_size();
      for (int64_t i = 0; x.dtype() == DType::kString && i < x.size(); ++i)
        bytes += x.string(i).size();
    }
    return bytes;
  }

  const Background options_;
  Iterator input_;
  std::shared_ptr<OwnRandomStreams> random_streams_;
  std::optional<int> generation_;  // Of the process that has the threads.
  std::atomic<bool> stop_ = false;
  std::mutex mutex_;
  std::condition_variable has_room_, has_result_;
  std::deque<std::shared_ptr<Slot>> slots_;
  int64_t limit_;
  bool is_reading_ = false;
  bool is_paused_ = false;
  bool has_ended_ = false;
};

// The threads share the stage, and this is the consumer's hold on it.
class BackgroundPass final : public Pass {
 public:
  explicit BackgroundPass(std::shared_ptr<Stage> stage) : stage_(std::move(stage)) {}
  ~BackgroundPass() override { stage_->Stop(); }

  Next Get(RunContext& run) override { return stage_->Take(run); }
  void Keep(State& state) override { stage_->Keep(state); }

 private:
  const std::shared_ptr<Stage> stage_;
};

}  // namespace

Iterator InBackground(Iterator input, Background options, const RunContext* starts_for) {
  const auto stage = std::make_shared<Stage>(std::move(input), std::move(options));
  Iterator consumer = Start<BackgroundPass>(stage);
  if (starts_for != nullptr) stage->StartThreads(*starts_for);
  return consumer;
}

int ThreadsFor(int64_t parallel_calls) {
  constexpr int64_t kMostThreads = 256;
  Require(parallel_calls > 0 || parallel_calls == kAutotune,
          "num_parallel_calls must be greater than 0, or AUTOTUNE");
  return parallel_calls == kAutotune ? ThreadBudget()
                                     : static_cast<int>(std::min(parallel_calls, kMostThreads));
}

}  // namespace tf::data
