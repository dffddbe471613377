#include "tensorflow/core/distributed/worker.h"

#include <deque>
#include <vector>

#include "tensorflow/core/distributed/coordinator.h"
#include "tensorflow/core/distributed/leases.h"
#include "tensorflow/core/distributed/step.h"
#include "tensorflow/core/exchange/config.h"
#include "tensorflow/core/exchange/import.h"

namespace tf::cluster {
namespace {

using Clock = std::chrono::steady_clock;

void CheckCaller(const std::atomic<bool>& has_gone) {
  if (has_gone) Fail(Code::kCancelled, "the caller has gone");
}

std::shared_ptr<Part> LoadPart(const PartRequest& request) {
  Graph graph;
  FunctionLibrary library;
  ImportGraphDef(request.graph, {}, graph, library);
  return std::make_shared<Part>(graph, request.options);
}

// Runs `body`, and puts the task's name before its error.
void OnTask(const std::string& task, FunctionRef<void()> body) {
  try {
    body();
  } catch (Error& error) {
    error.AddContext("on " + task);
    throw;
  }
}

}  // namespace

// The parts and variables of one client, by their names. Thread-safe.
class Worker::Holdings {
 public:
  struct Held {
    std::shared_ptr<Part> part;
    Tensor variable;
  };

  void Keep(const std::string& name, const Held& held) {
    const std::lock_guard lock(mutex_);
    held_.try_emplace(name, held);
  }

  // Null if there is none.
  std::shared_ptr<Part> FindPart(const std::string& name) {
    const std::lock_guard lock(mutex_);
    const auto found = held_.find(name);
    return found != held_.end() ? found->second.part : nullptr;
  }

  void Release(const Renewal& renewal) {
    std::map<std::string, Held> released;  // They are freed without the lock.
    const std::lock_guard lock(mutex_);
    if (renewal.is_leaving) released.swap(held_);
    for (const std::string& name : renewal.released) released.insert(held_.extract(name));
  }

  int64_t size() {
    const std::lock_guard lock(mutex_);
    return std::ssize(held_);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Held> held_;
};

// A server's part of a step. It never calls the coordinator, which may be no server.
class Worker::Work final : public Step {
 public:
  Work(std::shared_ptr<Peers> peers, const KernelSite& site, const PartRequest& request,
       std::shared_ptr<Holdings> holdings)
      : Step(std::move(peers), site, request.step),
        coordinator_(request.coordinator),
        holdings_(std::move(holdings)) {}

  const std::string& task() const { return peers_->task(); }
  // What the last stage has for the coordinator, once Run has returned.
  const std::vector<Item>& last_reply() const { return last_reply_; }

  // The same of the next stage before that, as soon as it has ended.
  std::vector<Item> TakeEarlyReply(const std::atomic<bool>& has_gone) {
    std::vector<Item> items;
    const auto take = [&] {
      if (early_replies_.empty()) return false;
      items = std::move(early_replies_.front());
      early_replies_.pop_front();
      return true;
    };
    monitor_.Wait(take, [&] { CheckCaller(has_gone); });
    return items;
  }

 private:
  void Route(Outgoing outgoing, bool is_last_stage) override {
    const std::vector<Parcel> parcels = std::move(outgoing[coordinator_]);
    outgoing.erase(coordinator_);
    Step::Route(std::move(outgoing), is_last_stage);
    std::vector<Item> items = Packed(parcels);
    for (size_t i = 0; i < items.size(); ++i) {
      if (items[i].variable == nullptr || items[i].variable->task != task()) continue;
      items[i].holding = NewId();
      holdings_->Keep(items[i].holding, {.variable = parcels[i].value});
    }
    if (is_last_stage) {
      last_reply_ = std::move(items);
    } else if (!items.empty()) {
      monitor_.Change([&] { early_replies_.push_back(std::move(items)); });
    }
  }

  void Finish() override {
    Step::Finish();
    Wait([&] { return early_replies_.empty(); });
  }

  const std::string coordinator_;
  const std::shared_ptr<Holdings> holdings_;
  std::deque<std::vector<Item>> early_replies_;
  std::vector<Item> last_reply_;
};

Worker::Worker(Dial dial, const Membership& membership)
    : dial_(std::move(dial)),
      description_{kProtocolVersion, membership.task, membership.addresses},
      variables_(std::make_shared<VariableStore>()) {
  if (membership.option_of_sessions != nullptr) {
    Fail(Code::kUnimplemented, "a server does not take config.", membership.option_of_sessions,
         ". Give it to each session");
  }
  SessionOptionsFromProto(membership.config);
  own_role_.peers = std::make_shared<Peers>(dial_, membership.task, membership.addresses);
  own_role_.member = NewMember(own_role_.peers);
}

Worker::~Worker() = default;

std::string Worker::Serve(std::string_view method, std::string_view request,
                          const std::atomic<bool>& has_gone) {
  const LongWork long_work;
  if (method == "Describe") return description_.Serialize();
  if (method == "RunPart") return RunPart(PartRequest::Parse(request), has_gone).Serialize();
  if (method == "Collect") {
    const std::shared_ptr<Work> work = WorkOn(Delivery::Parse(request).step, has_gone);
    return Delivery{.items = work->TakeEarlyReply(has_gone)}.Serialize();
  }
  if (method == "Deliver") {
    const Delivery delivery = Delivery::Parse(request);
    const std::shared_ptr<Work> work = WorkOn(delivery.step, has_gone);
    OnTask(work->task(), [&] { work->Accept(delivery.items); });
  } else if (method == "Renew") {
    const Renewal renewal = Renewal::Parse(request);
    HoldingsOf(renewal.client)->Release(renewal);
  } else if (method == "Reset") {
    auto replaced = std::make_shared<VariableStore>();  // It is freed without the lock.
    const std::lock_guard lock(mutex_);
    variables_.swap(replaced);
  } else {
    Fail(Code::kUnimplemented, "a worker has no method '", method, "'");
  }
  return "";
}

PartReply Worker::RunPart(const PartRequest& request, const std::atomic<bool>& has_gone) {
  const std::shared_ptr<Holdings> holdings = HoldingsOf(request.client);
  std::shared_ptr<Part> part = holdings->FindPart(request.holding);
  if (part == nullptr && request.graph.empty()) return {.needs_graph = true};
  std::shared_ptr<VariableStore> variables;
  if (request.named_variables) {
    const std::lock_guard lock(mutex_);
    variables = variables_;
  }
  const Role role = RoleFor(request);
  RunContext run(has_gone);
  run.cluster = role.member;
  const auto work = std::make_shared<Work>(
      role.peers, KernelSite{.variables = variables.get(), .run = &run}, request, holdings);

  OnTask(work->task(), [&] {
    bool is_new = false;
    monitor_.Change([&] { is_new = steps_.try_emplace(request.step, work).second; });
    if (!is_new) Fail(Code::kAlreadyExists, "this step is running already");
    const auto unlist = [&](Work*) { monitor_.Change([&] { steps_.erase(request.step); }); };
    const std::unique_ptr<Work, decltype(unlist)> listed(work.get(), unlist);
    if (part == nullptr) {
      part = LoadPart(request);
      holdings->Keep(request.holding, {.part = part});
    }
    work->Accept(request.items);
    work->Run(*part, {});
  });
  return {.items = work->last_reply()};
}

std::shared_ptr<Worker::Work> Worker::WorkOn(const std::string& step,
                                             const std::atomic<bool>& has_gone) {
  std::shared_ptr<Work> work;
  const auto find = [&] {
    if (const auto found = steps_.find(step); found != steps_.end()) work = found->second;
    return work != nullptr;
  };
  monitor_.Wait(find, [&] { CheckCaller(has_gone); });
  return work;
}

Worker::Role Worker::RoleFor(const PartRequest& request) {
  if (request.role.empty()) return own_role_;
  const std::pair key(request.role, request.addresses);
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = roles_.find(key); found != roles_.end()) return found->second;
  }
  // What it was told, it tells the tasks whose parts it coordinates in turn.
  const auto peers = std::make_shared<Peers>(dial_, request.role, request.addresses, true);
  const Role made = {peers, NewMember(peers, own_role_.member.get())};
  const std::lock_guard lock(mutex_);
  return roles_.try_emplace(key, made).first->second;
}

std::shared_ptr<Worker::Holdings> Worker::HoldingsOf(const std::string& id) {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  Client& client = clients_[id];
  client.last_call = now;
  if (client.holdings == nullptr) client.holdings = std::make_shared<Holdings>();
  const std::shared_ptr<Holdings> holdings = client.holdings;
  if (now - last_sweep_ > kLeaseTime / 10) {
    last_sweep_ = now;
    lock.unlock();
    EndLeases(kLeaseTime);
  }
  return holdings;
}

int64_t Worker::EndLeases(std::chrono::seconds silence) {
  std::vector<std::shared_ptr<Holdings>> ended;  // They are freed without the lock.
  int64_t held = 0;
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  std::erase_if(clients_, [&](const auto& entry) {
    const Client& client = entry.second;
    const bool is_silent = now - client.last_call > silence;
    is_silent ? ended.push_back(client.holdings) : void(held += client.holdings->size());
    return is_silent;
  });
  return held;
}

int64_t Worker::RunningSteps() {
  int64_t count = 0;
  monitor_.Change([&] { count = steps_.size(); });
  return count;
}

}  // namespace tf::cluster
