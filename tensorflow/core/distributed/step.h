// One run of one part, and the tensors that reach it and leave it.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_STEP_H_
#define TENSORFLOW_CORE_DISTRIBUTED_STEP_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow/core/cluster/member.h"
#include "tensorflow/core/distributed/messages.h"
#include "tensorflow/core/distributed/monitor.h"
#include "tensorflow/core/distributed/peers.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf::cluster {

// What a coordinator's part and a server's have in common. The first failure ends it.
class Step : private Post, public std::enable_shared_from_this<Step> {
 public:
  ~Step() override;

  // Returns the fetches, once all calls have ended. Call it once.
  std::vector<Tensor> Run(const Part& part, std::span<const Tensor> feeds);

  // Takes tensors for the part, on any thread.
  void Accept(const std::vector<Item>& items);

 protected:
  using Outgoing = std::map<std::string, std::vector<Parcel>>;  // By task.

  // The cluster of `site.run` must be a Member. The site must last until Run returns.
  Step(std::shared_ptr<Peers> peers, const KernelSite& site, std::string id);

  // What Run does before it waits for tensors, at the end of each stage, and last of all.
  virtual void Begin() {}
  virtual void Route(Outgoing outgoing, bool is_last_stage);
  virtual void Finish();

  std::vector<Item> Packed(const std::vector<Parcel>& parcels) const;
  // Starts a call. `then` gets the reply, on any thread. If either fails, so does the step.
  void Call(const std::string& task, const char* method, std::string request,
            std::function<void(std::string_view reply)> then);
  // Fails if the step does. `is_done` runs under the lock of `monitor_`.
  void Wait(FunctionRef<bool()> is_done);
  void Check() { run_.Check(); }

  const std::shared_ptr<Peers> peers_;
  const std::string id_;
  Monitor monitor_;

 private:
  std::vector<Tensor> Receive(const std::vector<std::string>& names) final;
  void Send(std::vector<Parcel> parcels, bool is_last_stage) final;
  // Stops the part and its calls.
  void End(const Error& error);
  Member& member() const { return static_cast<Member&>(*run_.cluster); }

  RunContext run_;
  KernelSite site_;
  std::map<std::string, Tensor> arrived_;
  std::map<int64_t, Channel::Cancel> calls_;  // Those under way, by their numbers.
  int64_t calls_begun_ = 0;
  std::optional<Error> error_;
};

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_STEP_H_
