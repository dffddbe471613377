#include "tensorflow/c/eager/custom_devices.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "tensorflow/c/eager/objects.h"
#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/device_name.h"
#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/platform/os_files.h"

namespace tf {

struct CustomDevice {
  ~CustomDevice() {
    if (methods.delete_device != nullptr) methods.delete_device(info);
  }

  // Calls a function of the device, and throws the error that it sets.
  void Call(FunctionRef<void(TF_Status*)> function) const {
    TF_Status status;
    function(&status);
    if (status.code == TF_OK) return;
    throw Error(static_cast<Code>(status.code), Join({"on ", name, ": ", status.message}),
                status.cause, status.origin);
  }

  // The same for one that copies `value`.
  Value Copy(const Value& value,
             FunctionRef<TFE_TensorHandle*(TFE_TensorHandle*, TF_Status*)> function) const {
    const LongWork long_work;
    TFE_TensorHandle original{value};
    std::unique_ptr<TFE_TensorHandle> copy;
    Call([&](TF_Status* status) { copy.reset(function(&original, status)); });
    Demand(copy != nullptr, "gave no copy, and no error");
    const Operand a = value->operand(), b = copy->value->operand();
    Demand(a.dtype == b.dtype && *a.shape == *b.shape, "gave a copy of another type or shape");
    return copy->value;
  }

  void Demand(bool holds, std::string_view otherwise) const {
    if (!holds) Fail(Code::kInternal, "the custom device ", name, " ", otherwise);
  }

  TFE_Context* context;
  TFE_CustomDevice methods;
  void* info;
  std::string name;
};

namespace {

class CustomTensor final : public ForeignTensor {
 public:
  CustomTensor(TensorSpec spec, std::shared_ptr<const CustomDevice> on, std::shared_ptr<void> owned)
      : ForeignTensor(std::move(spec), on->name), device(std::move(on)), data(std::move(owned)) {}

  // Null unless the value is one.
  static const CustomTensor* Of(const Value& value) {
    return static_cast<const CustomTensor*>(Handle::Of(value).foreign());
  }

  const std::shared_ptr<const CustomDevice> device;
  const std::shared_ptr<void> data;

 private:
  Tensor Fetch(const Value& self) const override {
    const Value copy = device->Copy(self, [&](TFE_TensorHandle* handle, TF_Status* status) {
      return device->methods.copy_tensor_from_device(
          device->context, handle, FullName(Device::kCpu).c_str(), status, device->info);
    });
    device->Demand(Of(copy) == nullptr, "gave a copy for the CPU that is on a custom device");
    return Handle::Of(copy).tensor();
  }
};

std::string WholeName(std::string_view name) {
  return DeviceName::Parse(name).Within({"localhost", 0, 0, "", 0}).ToString();
}

void CheckVersion(int version, const char* what) {
  Require(version == TFE_CUSTOM_DEVICE_VERSION, "the version of ", what, " is ", version, ", not ",
          TFE_CUSTOM_DEVICE_VERSION, ". Set it, and compile with this library's headers");
}

// The custom device that holds some of the inputs, or null.
std::shared_ptr<const CustomDevice> DeviceOfInputs(const OpCall& call,
                                                   std::span<const Value> inputs) {
  std::shared_ptr<const CustomDevice> found;
  for (const Value& input : inputs) {
    const CustomTensor* tensor = CustomTensor::Of(input);
    if (tensor == nullptr) continue;
    if (found == nullptr) found = tensor->device;
    Require(found == tensor->device, call.op().name, " has inputs on ", found->name, " and on ",
            tensor->device->name, ". Ask for one of them, or copy an input");
  }
  return found;
}

// Whether an op that asked for `requested` follows its inputs to their device.
bool FollowsInputs(const CustomDevice& device, const TFE_Op& op, std::string_view requested) {
  if (device.methods.shall_pin_to_this_device != nullptr) {
    bool follows = false;
    device.Call([&](TF_Status* s) { follows = device.methods.shall_pin_to_this_device(&op, s); });
    return follows;
  }
  return requested.empty() || std::ranges::any_of(op.inputs, [](const TFE_TensorHandle& input) {
           return CustomTensor::Of(input.value) && input.value->operand().dtype == DType::kResource;
         });
}

Values Execute(const CustomDevice& device, const TFE_Op& op, const OpCall& call) {
  const std::vector<TensorSpec> specs = call.InferOutputs(op.operands(), /*for_graph=*/true);
  std::vector<TFE_TensorHandle*> handles(specs.size());
  int count = std::ssize(specs);
  const LongWork long_work;
  device.Call([&](TF_Status* status) {
    device.methods.execute(&op, &count, handles.data(), status, device.info);
  });
  Values outputs;
  for (TFE_TensorHandle* handle : handles) {
    if (handle != nullptr)
      outputs.push_back(Handle::Renewed(std::unique_ptr<TFE_TensorHandle>(handle)->value));
  }
  const auto fits = [](const Value& output, const TensorSpec& spec) {
    const Operand operand = output->operand();
    return operand.dtype == spec.dtype && operand.shape->CompatibleWith(spec.shape);
  };
  device.Demand(count == std::ssize(specs) && std::ranges::equal(outputs, specs, fits),
                Join({"gave outputs for ", op.name, " of the wrong number, type or shape"}));
  return outputs;
}

}  // namespace

void CustomDevices::Add(std::shared_ptr<const CustomDevice> device) {
  const std::lock_guard lock(mutex_);
  if (!devices_.try_emplace(device->name, device).second)
    Fail(Code::kAlreadyExists, "the custom device ", device->name, " is registered already");
  has_any_ = true;
}

std::shared_ptr<const CustomDevice> CustomDevices::Find(std::string_view name) const {
  if (!has_any_ || name.empty()) return nullptr;
  const std::string whole = WholeName(name);
  const std::lock_guard lock(mutex_);
  const auto found = devices_.find(whole);
  return found != devices_.end() ? found->second : nullptr;
}

std::optional<Values> CustomDevices::Run(std::string_view name, const OpCall& call,
                                         std::span<const Value> inputs,
                                         std::string_view requested) const {
  const std::shared_ptr<const CustomDevice> asked = Find(requested);
  const auto device = asked != nullptr ? asked : DeviceOfInputs(call, inputs);
  if (device == nullptr) return std::nullopt;
  TFE_Op op{context_, std::string(name), asked != nullptr ? asked->name : ""};
  op.builder.Start(call);
  for (const Value& input : inputs) op.inputs.push_back({input});
  if (asked == nullptr && !FollowsInputs(*device, op, requested)) return std::nullopt;
  return Execute(*device, op, call);
}

Value CustomDevices::CopyTo(std::string_view name, const Value& value) const {
  const std::shared_ptr<const CustomDevice> device = Find(name);
  if (device == nullptr) return nullptr;
  // A device need not know the tensors of another.
  const CustomTensor* custom = CustomTensor::Of(value);
  if (custom != nullptr && custom->device == device) return value;
  const Value plain = custom != nullptr ? Handle::Eager(Handle::Of(value).tensor()) : value;
  return device->Copy(plain, [&](TFE_TensorHandle* handle, TF_Status* status) {
    return device->methods.copy_tensor_to_device(context_, handle, status, device->info);
  });
}

void LoadCustomDevice(const std::string& library, const std::string& name) {
  // It is never deleted, since tensors may outlive anything.
  static auto* const context = new TFE_Context{TFE_DEVICE_PLACEMENT_SILENT};
  try {
    const os::AnyFunction init = os::LoadFunction(library, "TFE_InitCustomDevice");
    if (init == nullptr) Fail(Code::kNotFound, "it exports no C function TFE_InitCustomDevice");
    TF_Status status;
    const std::string whole = WholeName(name);
    reinterpret_cast<decltype(&TFE_InitCustomDevice)>(init)(context, whole.c_str(), &status);
    if (status.code != TF_OK) Fail(static_cast<Code>(status.code), status.message);
    Require(context->custom_devices.Find(whole) != nullptr, "it did not register ", whole);
  } catch (Error& error) {
    error.AddContext(Join({"the custom device in ", library, " is refused"}));
    throw;
  }
  SetForeignDevices(&context->custom_devices);
}

}  // namespace tf

void TFE_RegisterCustomDevice(TFE_Context* ctx, TFE_CustomDevice methods, const char* device_name,
                              void* device_info, TF_Status* status) {
  tf::Guard(status, [&] {
    tf::CheckVersion(methods.version, "TFE_CustomDevice");
    const std::shared_ptr<tf::CustomDevice> device(new tf::CustomDevice{ctx, methods, device_info});
    tf::Require(methods.copy_tensor_to_device && methods.copy_tensor_from_device &&
                    methods.execute && methods.delete_device,
                "a custom device needs both functions that copy, `execute` and `delete_device`");
    const tf::DeviceName name = tf::DeviceName::Parse(device_name);
    device->name = name.ToString();
    tf::Require(
        !name.type.empty() && device->name == tf::WholeName(device_name), "'", device_name,
        "' is not a whole name. Write it like /job:localhost/replica:0/task:0/device:MINE:0");
    if (name.type == "CPU" || name.type == "GPU")
      tf::Fail(tf::Code::kAlreadyExists, device->name, " names a physical device");
    ctx->custom_devices.Add(device);
  });
}

bool TFE_IsCustomDevice(TFE_Context* ctx, const char* device_name) {
  return tf::Guarded(nullptr, [&] { return ctx->custom_devices.Find(device_name) != nullptr; });
}

TFE_TensorHandle* TFE_NewCustomDeviceTensorHandle(TFE_Context* ctx, const char* device_name,
                                                  TF_DataType dtype, void* data,
                                                  TFE_CustomDeviceTensorHandle methods,
                                                  TF_Status* status) {
  return tf::Guarded(status, [&] {
    tf::CheckVersion(methods.version, "TFE_CustomDeviceTensorHandle");
    tf::Require(methods.deallocator != nullptr, "a custom device's handle needs a `deallocator`");
    const std::shared_ptr<void> owned(data, methods.deallocator);
    tf::Require(methods.num_dims && methods.dim,
                "a custom device's handle needs `num_dims` and `dim`");
    const auto device = ctx->custom_devices.Find(device_name);
    tf::Require(device != nullptr, "'", device_name, "' is not a custom device of this context");
    int rank = 0;
    device->Call([&](TF_Status* s) { rank = methods.num_dims(data, s); });
    tf::Ints dims;
    for (int i = 0; i < rank; ++i)
      device->Call([&](TF_Status* s) { dims.push_back(methods.dim(data, i, s)); });
    const tf::TensorSpec spec = {tf::DTypeFromNumber(dtype), tf::ShapeFromC(dims.data(), rank)};
    device->Demand(spec.shape.fully_defined(), "gave a negative rank or size");
    return new TFE_TensorHandle{
        tf::Handle::Foreign(std::make_shared<tf::CustomTensor>(spec, device, owned))};
  });
}

void* TFE_TensorHandleDevicePointer(TFE_TensorHandle* h, TF_Status* status) {
  return tf::Guarded(status, [&]() -> void* {
    if (const auto* custom = tf::CustomTensor::Of(tf::ValueOf(h))) return custom->data.get();
    const tf::Tensor& tensor = tf::Handle::Of(h->value).tensor();
    tf::Require(!IsOpaque(tensor.dtype()) && tensor.dtype() != tf::DType::kString, "a ",
                tensor.dtype(), " tensor has no plain data");
    if (tensor.device() != tf::Device::kCpu) BackendOf(tensor.device()).Synchronize();
    return tensor.data();
  });
}
