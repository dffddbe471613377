#include "tensorflow/core/runtime/session.h"

#include <utility>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/executor.h"

namespace tf {

Session::Session(std::shared_ptr<const Graph> graph)
    : graph_(std::move(graph)), variables_(std::make_shared<VariableStore>()) {}

Session::~Session() = default;

std::vector<Tensor> Session::Run(const std::vector<Edge>& feeds, std::span<const Tensor> values,
                                 const std::vector<Edge>& fetches,
                                 const std::vector<const Node*>& targets) {
  const LongWork long_work;
  std::unique_lock lock(mutex_);
  const std::shared_ptr<VariableStore> variables = variables_;
  if (variables == nullptr) Fail(Code::kFailedPrecondition, "Session has been closed.");
  Signature signature(feeds, fetches, targets);
  auto found = executors_.find(signature);
  if (found == executors_.end()) {
    auto executor = std::make_unique<Executor>(*graph_, feeds, fetches, targets);
    found = executors_.emplace(std::move(signature), std::move(executor)).first;
  }
  const Executor& executor = *found->second;
  lock.unlock();
  return executor.Run(values, variables.get());
}

void Session::Close() {
  std::lock_guard lock(mutex_);
  variables_.reset();
}

}  // namespace tf
