#ifndef TENSORFLOW_CORE_CLUSTER_TASKS_H_
#define TENSORFLOW_CORE_CLUSTER_TASKS_H_

#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/device_name.h"

namespace tf::cluster {

// The number of the task that coordinates a run.
inline constexpr int kHere = 0;

// The tasks of a cluster, by number.
class Tasks {
 public:
  // The first name is this process's own.
  explicit Tasks(const std::vector<std::string>& names);

  int size() const { return static_cast<int>(tasks_.size()); }
  // Such as "/job:ps/replica:0/task:0".
  std::string Name(int task) const { return tasks_[task].ToString(); }

  // The task of `device`. What its name leaves open comes from `fallback` if that fits, and else
  // from the first task that does. Fails if there is none.
  int Find(std::string_view device, int fallback = kHere) const;

 private:
  std::vector<DeviceName> tasks_;
};

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_CLUSTER_TASKS_H_
