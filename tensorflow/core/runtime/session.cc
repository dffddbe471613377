#include "tensorflow/core/runtime/session.h"

#include <utility>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/executor.h"

namespace tf {

// What runs for one set of feeds, fetches and targets.
struct Session::Program {
  Program(std::shared_ptr<const Graph> graph, const std::vector<Edge>& feeds,
          const std::vector<Edge>& fetches, const std::vector<const Node*>& targets)
      : executed{graph, feeds, NeededNodes(*graph, feeds, fetches, targets)},
        executor(*graph, feeds, fetches, targets) {}

  const ExecutedGraph executed;
  const Executor executor;
};

Session::Session(std::shared_ptr<const Graph> graph, SessionOptions options)
    : graph_(std::move(graph)), options_(options), variables_(std::make_shared<VariableStore>()) {}

Session::~Session() = default;

std::vector<Tensor> Session::Run(const std::vector<Edge>& feeds, std::span<const Tensor> values,
                                 const std::vector<Edge>& fetches,
                                 const std::vector<const Node*>& targets, const RunOptions& options,
                                 RunMetadata* metadata) {
  const LongWork long_work;
  std::unique_lock lock(mutex_);
  const std::shared_ptr<VariableStore> variables = variables_;
  if (variables == nullptr) Fail(Code::kFailedPrecondition, "Session has been closed.");
  LazyState& slot = programs_[Signature(feeds, fetches, targets)];
  lock.unlock();
  const auto program = std::static_pointer_cast<Program>(slot.Get([&]() -> std::shared_ptr<void> {
    return std::make_shared<Program>(graph_, feeds, fetches, targets);
  }));

  if (metadata != nullptr && options.record_graphs) metadata->graphs.push_back(program->executed);
  RunContext run(options.timeout_ms > 0 ? options.timeout_ms : options_.timeout_ms,
                 options.record_stats ? metadata : nullptr);
  run.stop = &closed_;
  return program->executor.Run(std::vector(values.begin(), values.end()),
                               KernelSite{.variables = variables.get(), .run = &run});
}

void Session::Close() {
  closed_ = true;
  std::shared_ptr<VariableStore> variables;  // Freed after the lock, since that may call the host.
  std::lock_guard lock(mutex_);
  variables.swap(variables_);
}

}  // namespace tf
