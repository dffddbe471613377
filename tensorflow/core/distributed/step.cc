#include "tensorflow/core/distributed/step.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/distributed/leases.h"

namespace tf::cluster {

Step::Step(std::shared_ptr<Peers> peers, const KernelSite& site, std::string id)
    : peers_(std::move(peers)), id_(std::move(id)), run_(*site.run), site_(site) {
  run_.cluster = site.run->cluster;
  site_.run = &run_;
}

Step::~Step() = default;

std::vector<Tensor> Step::Run(const Part& part, std::span<const Tensor> feeds) {
  const LongWork long_work;
  run_.rewrite = &part.options;
  try {
    std::vector<Tensor> fetches = part.Run(feeds, this, site_);
    Finish();
    return fetches;
  } catch (...) {
    // If a call failed first, this is only the cancellation that End brought about.
    const Error error = CurrentError();
    End(error);
    throw error.code() == Code::kCancelled ? *error_ : error;
  }
}

void Step::End(const Error& error) {
  std::vector<Channel::Cancel> cancels;
  monitor_.Change([&] {
    if (error_) return;
    error_ = error;
    run_.Abort(Error(Code::kCancelled, "the run was cancelled"));
    for (auto& [number, cancel] : calls_) cancels.push_back(std::exchange(cancel, nullptr));
  });
  for (const Channel::Cancel& cancel : cancels) {
    if (cancel) cancel();
  }
}

void Step::Accept(const std::vector<Item>& items) {
  std::map<std::string, Tensor> values;
  for (const auto& [name, tensor, variable, holding] : items) {
    if (variable != nullptr && !holding.empty())
      variable->lease = NewLease(peers_, variable->task, holding);
    values[name] = variable != nullptr ? member().Resolve(variable) : tensor;
  }
  monitor_.Change([&] { arrived_.merge(values); });
}

void Step::Wait(FunctionRef<bool()> is_done) {
  monitor_.Wait([&] { return error_ || is_done(); }, [&] { Check(); });
  Check();
}

std::vector<Tensor> Step::Receive(const std::vector<std::string>& names) {
  Begin();
  std::vector<Tensor> values;
  Wait([&] {
    while (values.size() < names.size() && arrived_.contains(names[values.size()]))
      values.push_back(std::move(arrived_.extract(names[values.size()]).mapped()));
    return values.size() == names.size();
  });
  return values;
}

void Step::Send(std::vector<Parcel> parcels, bool is_last_stage) {
  Outgoing outgoing;
  for (Parcel& parcel : parcels) outgoing[parcel.task].push_back(std::move(parcel));
  Route(std::move(outgoing), is_last_stage);
}

void Step::Route(Outgoing outgoing, bool) {
  for (const auto& [task, parcels] : outgoing)
    Call(task, "Deliver", Delivery{id_, Packed(parcels)}.Serialize(), [](std::string_view) {});
}

void Step::Finish() {
  Wait([&] { return calls_.empty(); });
}

std::vector<Item> Step::Packed(const std::vector<Parcel>& parcels) const {
  std::vector<Item> items;
  for (const auto& [task, name, value] : parcels) {
    const bool is_plain = !IsOpaque(value.dtype());
    items.push_back(is_plain ? Item{name, value} : Item{name, {}, member().Refer(value)});
  }
  return items;
}

void Step::Call(const std::string& task, const char* method, std::string request,
                std::function<void(std::string_view)> then) {
  int64_t number = 0;
  monitor_.Change([&] { calls_[number = calls_begun_++]; });
  const auto done = [this, self = shared_from_this(), number, then](const Outcome& outcome) {
    try {
      if (outcome.error) throw *outcome.error;
      then(outcome.reply);
    } catch (...) {
      End(CurrentError());
    }
    decltype(calls_)::node_type ended;  // It is freed without the lock.
    monitor_.Change([&] { ended = calls_.extract(number); });
  };
  Channel::Cancel cancel = peers_->ChannelTo(task)->Start(method, std::move(request), 0, done);
  bool is_too_late = false;
  monitor_.Change([&] {
    const auto call = calls_.find(number);
    is_too_late = error_ && call != calls_.end();
    if (!error_ && call != calls_.end()) std::swap(call->second, cancel);
  });
  if (is_too_late) cancel();
}

}  // namespace tf::cluster
