#ifndef TENSORFLOW_CORE_FRAMEWORK_DEVICE_NAME_H_
#define TENSORFLOW_CORE_FRAMEWORK_DEVICE_NAME_H_

#include <string>
#include <string_view>

namespace tf {

// A name such as "/job:worker/replica:0/task:1/device:GPU:0". Any part may be left open.
struct DeviceName {
  static constexpr int kAny = -1;

  // Takes the parts in any order, and the short forms "/gpu:0" and "CPU". Fails on anything else.
  static DeviceName Parse(std::string_view text);

  // This name, with its open parts taken from `outer`.
  DeviceName Within(const DeviceName& outer) const;
  // The same with no job, replica or task.
  DeviceName Local() const { return {.type = type, .index = index}; }
  // The long form of the parts that are set.
  std::string ToString() const;

  std::string job;
  int replica = kAny;
  int task = kAny;
  std::string type;  // Such as "CPU" or "GPU".
  int index = kAny;
};

// Whether a device's name has a job or a task. It does not check the rest.
bool NamesTask(std::string_view device);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_DEVICE_NAME_H_
