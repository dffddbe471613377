#include "tensorflow/core/runtime/run_context.h"

#include <chrono>
#include <utility>

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

constexpr int64_t kPollMs = 100;

// Never destroyed, as the host is gone by then.
std::function<void()>* interrupt_check = nullptr;

int64_t NowMs() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

void Poll(int64_t now, int64_t& last) {
  if (now - last < kPollMs) return;
  last = now;
  try {
    if (interrupt_check != nullptr) (*interrupt_check)();
  } catch (const Error& error) {
    throw Error(Code::kCancelled, error.what(), Cause::kOther, error.origin());
  }
}

}  // namespace

RunContext::RunContext(int64_t timeout_ms, RunMetadata* stats)
    : metadata_(stats),
      owner_(ThreadNumber()),
      timeout_ms_(timeout_ms),
      start_ms_(NowMs()),
      last_poll_ms_(start_ms_) {}

RunContext::RunContext(RunContext& parent)
    : random_streams(parent.random_streams), parent_(&parent) {}

RunContext::RunContext(const std::atomic<bool>& stop) : stop(&stop) {}

void RunContext::Check() {
  if (aborted_) throw *cause_;
  if (parent_ != nullptr) return parent_->Check();
  if (stop != nullptr && *stop) Fail(Code::kCancelled, "the run was cancelled");
  const int64_t now = NowMs();
  if (timeout_ms_ > 0 && now - start_ms_ > timeout_ms_) {
    Fail(Code::kDeadlineExceeded, "the run took longer than its timeout of ", timeout_ms_, " ms");
  }
  if (ThreadNumber() == owner_) Poll(now, last_poll_ms_);
}

void RunContext::Abort(const Error& cause) {
  std::lock_guard lock(mutex_);
  if (aborted_) return;
  cause_ = cause;
  aborted_ = true;
}

void RunContext::Record(NodeStats stats) {
  std::lock_guard lock(mutex_);
  if (metadata_->stats.size() < RunMetadata::kMaxStats)
    metadata_->stats.push_back(std::move(stats));
}

void CheckInterrupt(const KernelSite& site) {
  if (site.run != nullptr) return site.run->Check();
  thread_local int64_t last_poll_ms = 0;
  Poll(NowMs(), last_poll_ms);
}

void SetInterruptCheck(std::function<void()> check) {
  interrupt_check = new std::function<void()>(std::move(check));
}

uint32_t ThreadNumber() {
  static std::atomic<uint32_t> count = 0;
  thread_local const uint32_t number = ++count;
  return number;
}

}  // namespace tf
