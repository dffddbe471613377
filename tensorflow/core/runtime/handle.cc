#include "tensorflow/core/runtime/handle.h"

#include <atomic>
#include <optional>
#include <utility>

#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/remote.h"

namespace tf {
namespace {

std::atomic<uint64_t> next_id{1};

}  // namespace

ForeignTensor::ForeignTensor(TensorSpec spec, std::string device)
    : spec_(std::move(spec)), device_(std::move(device)) {}

ForeignTensor::~ForeignTensor() = default;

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

Value Handle::Foreign(std::shared_ptr<const ForeignTensor> tensor) {
  const auto handle = std::make_shared<Handle>(Tensor(), false, nullptr, Edge(), NewId());
  handle->foreign_ = std::move(tensor);
  return handle;
}

Value Handle::Renewed(const Value& value) {
  const Handle& handle = Of(value);
  return handle.foreign_ != nullptr ? Foreign(handle.foreign_) : Eager(handle.tensor());
}

Value Handle::Symbolic(std::shared_ptr<Trace> trace, Edge edge, uint64_t id) {
  return std::make_shared<Handle>(Tensor(), false, std::move(trace), edge, id);
}

Operand Handle::operand() const {
  if (trace_ != nullptr) return edge_.operand();
  return foreign_ != nullptr ? Operand(foreign_->spec()) : Operand(tensor_);
}

const Tensor& Handle::tensor() const {
  if (trace_ != nullptr) FailOutOfScope();
  if (foreign_ == nullptr) return tensor_;
  const std::shared_ptr<void> kept = foreign_->fetched_.Get([&]() -> std::shared_ptr<void> {
    return std::make_shared<Tensor>(foreign_->Fetch(Foreign(foreign_)));
  });
  return *static_cast<const Tensor*>(kept.get());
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
      cluster != nullptr ? cluster->RunOp(call, inputs, {.device = device}) : std::nullopt;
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
