#include "tensorflow/core/framework/placement.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <utility>

#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/device_name.h"
#include "tensorflow/core/framework/variable.h"

namespace tf {
namespace {

// Up to this size, integers are taken for shapes, axes and counters, which the host reads.
constexpr int64_t kSmallSize = 64;

std::atomic<bool> gpu_is_visible = true, visibility_is_fixed = false;
std::atomic<bool> soft_placement = true, log_placement = false;
thread_local bool in_gpu_kernel = false;

enum class Wish { kAny, kCpu, kGpu, kAbsent };

Wish ReadWish(std::string_view requested) {
  const DeviceName name = DeviceName::Parse(requested);
  Require((name.job.empty() || name.job == "localhost") && name.replica <= 0 && name.task <= 0,
          "unknown device ", requested, ": this process is /job:localhost/replica:0/task:0. ",
          "To reach others, call tf.config.experimental_connect_to_cluster, or give the session ",
          "a target");
  if (name.index > 0) return Wish::kAbsent;
  if (name.type.empty()) return Wish::kAny;
  return name.type == "CPU" ? Wish::kCpu : name.type == "GPU" ? Wish::kGpu : Wish::kAbsent;
}

void RequireSoft(std::string_view requested, std::string_view reason) {
  Require(soft_placement, "Could not satisfy device specification '", requested, "': ", reason,
          ", and soft placement is off");
}

// What `requested` comes to on this machine. Never kAbsent.
Wish WishFor(std::string_view requested) {
  Wish wish = Wish::kAny;
  if (!requested.empty()) {
    thread_local std::string last_name;
    thread_local Wish last_wish;
    if (requested != last_name) {
      last_wish = ReadWish(requested);
      last_name = requested;
    }
    wish = last_wish;
  }
  if (wish == Wish::kAbsent || (wish == Wish::kGpu && !UsesGpu())) {
    RequireSoft(requested, "there is no such device");
    wish = Wish::kAny;
  }
  return wish == Wish::kAny && !UsesGpu() ? Wish::kCpu : wish;
}

bool IsSmallInteger(DType dtype, const Shape& shape) {
  return (IsInteger(dtype) || dtype == DType::kBool) && shape.num_elements() <= kSmallSize;
}

const Variable* VariableOf(Operands inputs) {
  if (inputs.empty() || inputs[0].dtype != DType::kResource) return nullptr;
  return dynamic_cast<const Variable*>(inputs[0].value->buffer());
}

bool IsBookkeeping(Operands inputs, std::span<const TensorSpec> specs) {
  const Variable* variable = VariableOf(inputs);
  if (variable != nullptr && !IsSmallInteger(variable->dtype(), variable->shape())) return false;
  const auto on_host = [](const Operand& x) {
    return IsSmallInteger(x.dtype, *x.shape) && x.value->device() == Device::kCpu;
  };
  return std::ranges::all_of(inputs.subspan(variable != nullptr), on_host) &&
         std::ranges::all_of(specs, [](const auto& x) { return IsSmallInteger(x.dtype, x.shape); });
}

bool GpuComputesIn(DType dtype) {
  return dtype == DType::kFloat16 || (ComputeType(dtype) == dtype && !IsComplex(dtype));
}

bool Takes(const Kernel& kernel, DType dtype) {
  if (dtype == DType::kString || dtype == DType::kVariant || IsComplex(dtype)) return false;
  return kernel.all_types || GpuComputesIn(dtype);
}

// Why the GPU cannot run this call; null if it can.
const char* Obstacle(const Kernel& kernel, const OpCall& call, Operands inputs,
                     std::span<const TensorSpec> specs) {
  if (kernel.run == nullptr) return "the op has no GPU kernel";
  const auto takes = [&](const auto& x) { return Takes(kernel, x.dtype); };
  if (!std::ranges::all_of(inputs, takes) || !std::ranges::all_of(specs, takes) ||
      (kernel.accepts != nullptr && !kernel.accepts(call, inputs))) {
    return "its GPU kernel does not take these types, shapes or attrs";
  }
  const Variable* variable = VariableOf(inputs);
  if (variable != nullptr && variable->is_initialized() &&
      variable->device_of_value() == Device::kCpu) {
    return "the variable lives on the CPU";
  }
  return nullptr;
}

Placement Logged(const Op& op, Placement placement, std::string_view remark = "") {
  if (log_placement.load(std::memory_order_relaxed)) {
    const std::string line =
        Join({"Executing op ", op.name, " in device ", FullName(placement.device),
              remark.empty() ? "" : " (", remark, remark.empty() ? "\n" : ")\n"});
    std::fputs(line.c_str(), stderr);
  }
  return placement;
}

}  // namespace

bool UsesGpu() {
  DeviceBackend* backend = FindBackend(Device::kGpu);
  if (backend == nullptr) return false;
  if (!visibility_is_fixed.load(std::memory_order_relaxed)) visibility_is_fixed = true;
  return gpu_is_visible && backend->IsUsable();
}

void SetGpuVisible(bool visible) {
  if (visible != gpu_is_visible && visibility_is_fixed) {
    Fail(Code::kFailedPrecondition, "visible devices cannot be changed after an op has run");
  }
  gpu_is_visible = visible;
}

bool GpuIsVisible() { return gpu_is_visible; }
void SetSoftPlacement(bool on) { soft_placement = on; }
bool SoftPlacement() { return soft_placement; }
void SetLogPlacement(bool on) { log_placement = on; }
bool LogPlacement() { return log_placement; }

std::string FullName(Device device) {
  return DeviceName{"localhost", 0, 0, device == Device::kCpu ? "CPU" : "GPU", 0}.ToString();
}

Placement Place(const OpCall& call, Operands inputs, std::span<const TensorSpec> specs,
                std::string_view requested) {
  const Op& op = call.op();
  // A call's task is that of the nodes in its functions, wherever the call itself runs.
  const auto is_function = [](const AttrDef& attr) {
    return attr.kind == AttrKind::kFunction || attr.kind == AttrKind::kFunctions;
  };
  if (op.slow && NamesTask(requested) && std::ranges::any_of(op.attrs, is_function))
    return Place(call, inputs, specs, DeviceName::Parse(requested).Local().ToString());
  const Wish wish = WishFor(requested);
  if (wish == Wish::kCpu) return Logged(op, {});
  const Kernel& kernel = op.kernels[static_cast<int>(Device::kGpu)];
  const bool is_copy_unasked = wish == Wish::kAny && op.name == "Identity";
  if (kernel.run == LeaveDataInPlace || is_copy_unasked)
    return Logged(op, {.leaves_data = true}, "moves no data");
  if (IsBookkeeping(inputs, specs)) return Logged(op, {}, "small integers");
  const char* obstacle = Obstacle(kernel, call, inputs, specs);
  if (obstacle == nullptr) return Logged(op, {.device = Device::kGpu});
  if (wish == Wish::kGpu) RequireSoft(requested, obstacle);
  return Logged(op, {}, obstacle);
}

Tensor PlaceValue(const Tensor& value, std::string_view requested) {
  const bool stays = WishFor(requested) == Wish::kCpu || !GpuComputesIn(value.dtype()) ||
                     IsSmallInteger(value.dtype(), value.shape());
  return value.On(stays ? Device::kCpu : Device::kGpu);
}

void LeaveDataInPlace(KernelContext& context) {
  context.call().op().kernels[static_cast<int>(Device::kCpu)].run(context);
}

GpuKernelScope::GpuKernelScope() : was_active_(std::exchange(in_gpu_kernel, true)) {}
GpuKernelScope::~GpuKernelScope() { in_gpu_kernel = was_active_; }
bool GpuKernelScope::IsActive() { return in_gpu_kernel; }

}  // namespace tf
