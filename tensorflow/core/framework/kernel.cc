#include "tensorflow/core/framework/kernel.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/platform/os.h"

namespace tf {
namespace {

template <typename Range>
bool HasNarrowType(const Range& items) {
  return std::ranges::any_of(items, [](const auto& x) { return ComputeType(x.dtype) != x.dtype; });
}

// Converts a tensor on the device where it is.
Tensor InType(const Tensor& x, DType dtype) {
  return x.device() == Device::kCpu ? Convert(x, dtype) : BackendOf(x.device()).Convert(x, dtype);
}

void RunWidened(KernelFn kernel, const OpCall& call, Operands inputs,
                std::span<const TensorSpec> specs, std::span<Tensor> outputs, KernelSite site,
                Device device) {
  std::vector<Tensor> tensors;
  for (const Operand& input : inputs) {
    const Tensor& x = *input.value;
    tensors.push_back(x.device() == Device::kCpu ? Widen(x) : InType(x, ComputeType(x.dtype())));
  }
  const std::vector<Operand> operands(tensors.begin(), tensors.end());
  std::vector<TensorSpec> wide_specs(specs.begin(), specs.end());
  for (TensorSpec& spec : wide_specs) spec.dtype = ComputeType(spec.dtype);
  site.constant_inputs = 0;
  KernelContext context(call, operands, wide_specs, outputs, site, device);
  kernel(context);
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i] = InType(outputs[i], specs[i].dtype);
}

void RunPlaced(const OpCall& call, Operands inputs, std::span<const TensorSpec> specs,
               std::span<Tensor> outputs, const KernelSite& site, Placement placement) {
  const Kernel& kernel = call.op().kernels[static_cast<int>(placement.device)];
  if (kernel.run == nullptr) Fail(Code::kNotFound, "no kernel is registered for the CPU");
  // A slow op may call Python code, whose numbers must stay as they are.
  const os::SubnormalScope subnormals(/*flush=*/!call.op().slow);
  std::optional<GpuKernelScope> on_gpu;
  if (placement.device == Device::kGpu) on_gpu.emplace();
  if (!kernel.all_types && !kernel.float16 && (HasNarrowType(inputs) || HasNarrowType(specs))) {
    return RunWidened(kernel.run, call, inputs, specs, outputs, site, placement.device);
  }
  KernelContext context(call, inputs, specs, outputs, site, placement.device);
  kernel.run(context);
}

// Copies each input that is not where the kernel will read it.
void RunWithCopies(const OpCall& call, Operands inputs, std::span<const TensorSpec> specs,
                   std::span<Tensor> outputs, KernelSite site, Placement placement) {
  // Any call of the driver may wait for the device, as when its queue or its memory is full.
  std::optional<LongWork> long_work;
  if (placement.device == Device::kGpu) long_work.emplace();
  const Kernel& on_gpu = call.op().kernels[static_cast<int>(Device::kGpu)];
  std::vector<Tensor> copies;
  std::vector<Operand> moved;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor& x = *inputs[i].value;
    const uint32_t bit = i < 32 ? 1u << i : 0;
    const bool is_for_host =
        (on_gpu.host_inputs & bit) || (on_gpu.ends_on_host && i + 1 == inputs.size());
    if (IsOpaque(x.dtype()) || (placement.leaves_data && !is_for_host)) continue;
    const Device target = is_for_host ? Device::kCpu : placement.device;
    if (x.device() == target) continue;
    if (moved.empty()) {
      moved.assign(inputs.begin(), inputs.end());
      copies.resize(inputs.size());
    }
    const bool is_kept = target == Device::kGpu && (site.constant_inputs & bit);
    copies[i] = is_kept ? BackendOf(target).CopyOfConstant(x) : x.On(target);
    moved[i] = Operand(copies[i]);
    if (!is_kept) site.expiring_inputs |= bit;
  }
  RunPlaced(call, moved.empty() ? inputs : moved, specs, outputs, site, placement);
}

}  // namespace

std::shared_ptr<void> LazyState::Get(FunctionRef<std::shared_ptr<void>()> make) {
  {
    std::lock_guard lock(mutex_);
    if (object_ != nullptr) return object_;
  }
  // Without the lock: `make` may help with other tasks, and one of those may come here too.
  const std::shared_ptr<void> made = make();
  std::lock_guard lock(mutex_);
  if (object_ == nullptr) object_ = made;
  return object_;
}

const Tensor& KernelContext::Allocate(int i) { return Allocate(i, specs_[i].shape); }

const Tensor& KernelContext::Allocate(int i, Shape shape) {
  return outputs_[i] = Tensor(specs_[i].dtype, std::move(shape), device_);
}

const Tensor& KernelContext::AllocateInPlace(int i) {
  const TensorSpec& spec = specs_[i];
  for (int j = 0; j < std::min(num_inputs(), 32); ++j) {
    const Tensor& x = input(j);
    if ((site_.expiring_inputs >> j & 1) && x.dtype() == spec.dtype &&
        x.size() == spec.shape.num_elements() && x.device() == device_ && x.is_exclusive()) {
      return outputs_[i] = x.Reshaped(spec.shape);
    }
  }
  return Allocate(i);
}

void KernelContext::set_output(int i, Tensor tensor) { outputs_[i] = std::move(tensor); }

void RunKernel(const OpCall& call, Operands inputs, std::span<const TensorSpec> specs,
               std::span<Tensor> outputs, const KernelSite& site) {
  try {
    const Op& op = call.op();
    const Placement placement = Place(call, inputs, specs, site.device);
    if (!op.has_run.load(std::memory_order_relaxed)) op.has_run = true;
    if (FindBackend(Device::kGpu) == nullptr) {
      RunPlaced(call, inputs, specs, outputs, site, placement);
    } else {
      RunWithCopies(call, inputs, specs, outputs, site, placement);
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].dtype() == DType::kString) outputs[i].OwnStrings();
      if (outputs[i].dtype() == specs[i].dtype) continue;
      Fail(Code::kInternal, "the kernel gave ", outputs[i].dtype(), " for output ", i);
    }
  } catch (Error& error) {
    error.AddContext(call.op().name);
    throw;
  }
}

bool IsHeavy(const Op& op, Operands inputs, std::span<const TensorSpec> specs) {
  constexpr int64_t kHeavyElements = 1 << 14;
  if (op.slow) return true;
  for (const Operand& input : inputs) {
    if (input.shape->num_elements() >= kHeavyElements) return true;
  }
  for (const TensorSpec& spec : specs) {
    if (spec.shape.num_elements() >= kHeavyElements) return true;
  }
  return false;
}

}  // namespace tf
