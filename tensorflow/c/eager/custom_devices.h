// The custom devices of an eager context. docs/framework/custom-devices.md has the rules.

#ifndef TENSORFLOW_C_EAGER_CUSTOM_DEVICES_H_
#define TENSORFLOW_C_EAGER_CUSTOM_DEVICES_H_

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "tensorflow/c/eager/c_api_experimental.h"
#include "tensorflow/core/runtime/dispatch.h"

namespace tf {

struct CustomDevice;

// Thread-safe.
class CustomDevices final : public ForeignDevices {
 public:
  explicit CustomDevices(TFE_Context* context) : context_(context) {}

  void Add(std::shared_ptr<const CustomDevice> device);
  // Null unless the name, whose job and index may be left open, is that of one.
  std::shared_ptr<const CustomDevice> Find(std::string_view name) const;

  // `name` is the op's, or that of the function that it calls.
  std::optional<Values> Run(std::string_view name, const OpCall& call,
                            std::span<const Value> inputs, std::string_view device) const;
  std::optional<Values> Run(const OpCall& call, std::span<const Value> inputs,
                            std::string_view device) const override {
    return Run(call.op().name, call, inputs, device);
  }
  Value CopyTo(std::string_view device, const Value& value) const override;

 private:
  TFE_Context* const context_;
  std::atomic<bool> has_any_ = false;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const CustomDevice>> devices_;
};

// Has the library register a device under that name, for the eager ops of the host language.
void LoadCustomDevice(const std::string& library, const std::string& name);

}  // namespace tf

#endif  // TENSORFLOW_C_EAGER_CUSTOM_DEVICES_H_
