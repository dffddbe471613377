// Commands for devices and placement.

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

template <bool (*get)(), void (*set)(bool)>
Datum Switch(const Datum& args) {
  if (!args.AsList().empty()) set(args[0].AsBool());
  return get();
}

Datum DeviceOfValue(const Datum& args) {
  const Value value = args[0].AsValue();
  const Handle& handle = Handle::Of(value);
  if (handle.trace() != nullptr) return handle.edge().node->device;
  if (const RemoteVariable* remote = AsRemoteVariable(handle.tensor()))
    return remote->task + "/device:CPU:0";
  const auto* variable = dynamic_cast<const Variable*>(handle.tensor().buffer());
  return FullName(variable != nullptr ? DeviceOf(*variable) : handle.tensor().device());
}

// The name and the compute capability, or else why there is no GPU.
Datum DescribeGpu(const Datum&) {
  DeviceBackend* backend = FindBackend(Device::kGpu);
  if (backend == nullptr) return "this build has no CUDA support";
  const DeviceFacts facts = backend->Facts();
  if (!backend->IsUsable()) return facts.fault;
  return Datum::List{facts.name, facts.capability / 10, facts.capability % 10};
}

// The ops that have a GPU kernel of their own.
Datum GpuOps(const Datum&) {
  Datum::List names;
  for (const Op* op : AllOps()) {
    const KernelFn run = op->kernels[static_cast<int>(Device::kGpu)].run;
    if (run != nullptr && run != LeaveDataInPlace) names.push_back(op->name);
  }
  return names;
}

TFI_COMMAND(merge_devices, [](const Datum& args) -> Datum {
  const DeviceName outer = DeviceName::Parse(args[1].AsString());
  return DeviceName::Parse(args[0].AsString()).Within(outer).ToString();
});
TFI_COMMAND(set_device, [](const Datum& args) -> Datum {
  SetCurrentDevice(args[0].AsString());
  return {};
});
TFI_COMMAND(device_of, DeviceOfValue);
TFI_COMMAND(soft_placement, Switch<SoftPlacement, SetSoftPlacement>);
TFI_COMMAND(log_placement, Switch<LogPlacement, SetLogPlacement>);
TFI_COMMAND(gpu_is_visible, Switch<GpuIsVisible, SetGpuVisible>);
TFI_COMMAND(is_built_with_cuda,
            [](const Datum&) -> Datum { return FindBackend(Device::kGpu) != nullptr; });
TFI_COMMAND(describe_gpu, DescribeGpu);
TFI_COMMAND(gpu_ops, GpuOps);
TFI_COMMAND(gpu_memory, [](const Datum& args) -> Datum {
  const MemoryUse use = BackendOf(Device::kGpu).Memory(/*reset_peak=*/args[0].AsBool());
  return Ints{use.current, use.peak};
});
TFI_COMMAND(synchronize, [](const Datum&) -> Datum {
  if (UsesGpu()) BackendOf(Device::kGpu).Synchronize();
  return {};
});
TFI_COMMAND(add_package_folder, [](const Datum& args) -> Datum {
  BackendOf(Device::kGpu).AddPackageFolder(args[0].AsString());
  return {};
});

}  // namespace
}  // namespace tf
