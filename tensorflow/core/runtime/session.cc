#include "tensorflow/core/runtime/session.h"

#include <utility>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/program.h"
#include "tensorflow/core/runtime/remote.h"

namespace tf {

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
  RunContext run(options.timeout_ms > 0 ? options.timeout_ms : options_.timeout_ms,
                 options.record_stats ? metadata : nullptr);
  run.stop = &closed_;
  run.rewrite = &options_.rewrite;
  const KernelSite site{.variables = variables.get(), .device = options_.target, .run = &run};
  const bool records_graphs = metadata != nullptr && options.record_graphs;
  if (options_.cluster != nullptr) {
    if (options.record_stats)
      Fail(Code::kUnimplemented, "RunOptions.trace_level is not supported in a cluster");
    return options_.cluster
        ->Run({graph_, feeds, fetches, targets}, slot, values, site,
              records_graphs ? &metadata->graphs : nullptr)
        .value();
  }

  const auto program = std::static_pointer_cast<Program>(slot.Get([&]() -> std::shared_ptr<void> {
    return std::make_shared<Program>(Subgraph{graph_, feeds, fetches, targets}, options_.rewrite);
  }));
  if (records_graphs) {
    const Subgraph& executed = program->optimized;
    metadata->graphs.push_back({executed.graph, executed.feeds, executed.Nodes()});
  }
  return program->executor.Run(std::vector(values.begin(), values.end()), site);
}

void Session::Close() {
  closed_ = true;
  std::shared_ptr<VariableStore> variables;  // Freed after the lock, since that may call the host.
  std::lock_guard lock(mutex_);
  variables.swap(variables_);
}

}  // namespace tf
