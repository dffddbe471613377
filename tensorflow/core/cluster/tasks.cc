#include "tensorflow/core/cluster/tasks.h"

#include "tensorflow/core/platform/error.h"

namespace tf::cluster {

Tasks::Tasks(const std::vector<std::string>& names) {
  Require(!names.empty(), "a cluster needs a task");
  for (const std::string& name : names) tasks_.push_back(DeviceName::Parse(name));
}

int Tasks::Find(std::string_view device, int fallback) const {
  const DeviceName name = DeviceName::Parse(device);
  const std::string& job = name.job.empty() ? tasks_[fallback].job : name.job;
  const auto fits = [&](const DeviceName& task) {
    return task.job == job && name.replica <= 0 &&
           (name.task == DeviceName::kAny || name.task == task.task);
  };
  if (fits(tasks_[fallback])) return fallback;
  std::string known;
  for (int task = 0; task < size(); ++task) {
    if (fits(tasks_[task])) return task;
  }
  if (job == "localhost" && name.replica <= 0 && name.task <= 0) return kHere;
  constexpr int kMaxListed = 20;
  for (int task = 0; task < size() && task < kMaxListed; ++task)
    known += Join({task == 0 ? "" : ", ", Name(task)});
  Fail(Code::kInvalidArgument, "unknown device ", device, ": the tasks of the cluster are ", known,
       size() > kMaxListed ? " and more" : "");
}

}  // namespace tf::cluster
