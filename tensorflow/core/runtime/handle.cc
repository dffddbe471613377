#include "tensorflow/core/runtime/handle.h"

#include <atomic>
#include <optional>
#include <utility>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/remote.h"

namespace tf {
namespace {

std::atomic<uint64_t> next_id{1};

}  // namespace

uint64_t Handle::NewId() { return next_id.fetch_add(1, std::memory_order_relaxed); }

Handle::Handle(Tensor tensor, bool trainable, std::shared_ptr<Trace> trace, Edge edge, uint64_t id)
    : id_(id),
      tensor_(std::move(tensor)),
      trainable_(trainable),
      trace_(std::move(trace)),
      edge_(edge) {}

Value Handle::Eager(Tensor tensor, bool trainable) {
  return std::make_shared<Handle>(std::move(tensor), trainable, nullptr, Edge(), NewId());
}

Value Handle::AlwaysCaptured(Tensor tensor) {
  const auto handle = std::make_shared<Handle>(std::move(tensor), false, nullptr, Edge(), NewId());
  handle->is_always_captured_ = true;
  return handle;
}

Value Handle::Symbolic(std::shared_ptr<Trace> trace, Edge edge, uint64_t id) {
  return std::make_shared<Handle>(Tensor(), false, std::move(trace), edge, id);
}

Operand Handle::operand() const { return trace_ != nullptr ? edge_.operand() : Operand(tensor_); }

const Tensor& Handle::tensor() const {
  if (trace_ != nullptr) FailOutOfScope();
  return tensor_;
}

void Handle::FailOutOfScope() const {
  Throw(
      Code::kInvalidArgument, Cause::kScope,
      {"the symbolic tensor '", edge_.node->name, ":", edge_.index,
       "' is out of scope: it belongs to a function or graph that is not being built now. "
       "Return it from that function, store it in a variable, or enter its graph's as_default()"});
}

Values Execute(const OpCall& call, Operands inputs, std::string_view device) {
  const std::vector<TensorSpec> specs = call.InferOutputs(inputs);
  const std::shared_ptr<Cluster> cluster = ClusterFor(inputs);
  Cluster::Results remote =
      cluster != nullptr ? cluster->RunOp(call, inputs, device) : std::nullopt;
  std::vector<Tensor> tensors = remote ? *std::move(remote) : std::vector<Tensor>(specs.size());
  if (!remote) {
    std::optional<LongWork> long_work;
    if (IsHeavy(call.op(), inputs, specs)) long_work.emplace();
    RunKernel(call, inputs, specs, tensors, {.device = device});
  }
  Values outputs;
  outputs.reserve(tensors.size());
  for (Tensor& tensor : tensors) outputs.push_back(Handle::Eager(std::move(tensor)));
  return outputs;
}

}  // namespace tf
