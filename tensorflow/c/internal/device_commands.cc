// Commands for devices and placement.

#include "tensorflow/c/eager/custom_devices.h"
#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/device_name.h"
#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/remote.h"

namespace tf {
namespace {

std::string DeviceOfValue(const Value& value) {
  const Handle& handle = Handle::Of(value);
  if (handle.trace() != nullptr) return handle.edge().node->device;
  if (handle.foreign()) return handle.foreign()->device_name();
  if (const RemoteVariable* remote = AsRemoteVariable(handle.tensor())) return remote->device;
  const auto* variable = dynamic_cast<const Variable*>(handle.tensor().buffer());
  return FullName(variable != nullptr ? variable->device_of_value() : handle.tensor().device());
}

// Why there is no GPU, if there is none.
std::optional<std::string> GpuFault() {
  DeviceBackend* backend = FindBackend(Device::kGpu);
  if (backend == nullptr) return "this build has no CUDA support";
  const DeviceFacts facts = backend->Facts();
  if (backend->IsUsable()) return std::nullopt;
  return facts.fault;
}

// The name, and the two parts of the compute capability.
std::tuple<std::string, int, int> DescribeGpu() {
  const DeviceFacts facts = BackendOf(Device::kGpu).Facts();
  return {facts.name, facts.capability / 10, facts.capability % 10};
}

// The ops that have a GPU kernel of their own.
std::vector<std::string> GpuOps() {
  std::vector<std::string> names;
  for (const Op* op : AllOps()) {
    const KernelFn run = op->kernels[static_cast<int>(Device::kGpu)].run;
    if (run != nullptr && run != LeaveDataInPlace) names.push_back(op->name);
  }
  return names;
}

TFI_COMMAND(merge_devices, "inner, outer", [](const std::string& inner, const std::string& outer) {
  return DeviceName::Parse(inner).Within(DeviceName::Parse(outer)).ToString();
});
TFI_COMMAND(set_device, "name", SetCurrentDevice);
TFI_COMMAND(device_of, "value", DeviceOfValue);
TFI_COMMAND(load_custom_device, "library, name", [](const Bytes& library, const std::string& name) {
  LoadCustomDevice(*library, name);
});
TFI_COMMAND(soft_placement, "", SoftPlacement);
TFI_COMMAND(set_soft_placement, "enabled", SetSoftPlacement);
TFI_COMMAND(log_placement, "", LogPlacement);
TFI_COMMAND(set_log_placement, "enabled", SetLogPlacement);
TFI_COMMAND(gpu_is_visible, "", GpuIsVisible);
TFI_COMMAND(set_gpu_visible, "visible", SetGpuVisible);
TFI_COMMAND(is_built_with_cuda, "", [] { return FindBackend(Device::kGpu) != nullptr; });
TFI_COMMAND(gpu_fault, "", GpuFault);
TFI_COMMAND(has_broken_gpu, "", [] {
  return GpuFault().has_value() && FindBackend(Device::kGpu) != nullptr &&
         BackendOf(Device::kGpu).Facts().is_there;
});
TFI_COMMAND(describe_gpu, "", DescribeGpu);
TFI_COMMAND(gpu_ops, "", GpuOps);
TFI_COMMAND(gpu_memory, "reset_peak", [](bool reset_peak) {
  const MemoryUse use = BackendOf(Device::kGpu).Memory(reset_peak);
  return std::tuple<int64_t, int64_t>(use.current, use.peak);
});
TFI_COMMAND(synchronize, "", [] {
  if (UsesGpu()) BackendOf(Device::kGpu).Synchronize();
});
TFI_COMMAND(add_package_folder, "folder",
            [](const Bytes& folder) { BackendOf(Device::kGpu).AddPackageFolder(*folder); });

}  // namespace
}  // namespace tf
