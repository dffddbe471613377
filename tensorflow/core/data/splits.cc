#include "tensorflow/core/data/splits.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <mutex>
#include <utility>

#include "tensorflow/core/data/portable.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf::data {
namespace {

// The positions of the inputs that are earlier stages, and not what a function captured.
std::vector<int> Upstream(const OpCall& call) {
  std::vector<int> positions;
  int position = 0;
  for (const ArgDef& arg : call.op().inputs) {
    for (int64_t i = call.Length(arg); i > 0; --i, ++position) {
      if (arg.dtype == DType::kVariant) positions.push_back(position);
    }
  }
  return positions;
}

bool IsReplicated(const OpCall& call) {
  for (const Attr& attr : call.attrs()) {
    if (attr.name == "replicate_on_split") return attr.value.AsBool();
  }
  return false;
}

// Whether its n-th element comes from the n-th element of each input.
bool KeepsPositions(const OpCall& call) {
  const std::string& op = call.op().name;
  if (op == "ParallelMapDatasetV2") return call.attr("deterministic").AsString() != "false";
  return op == "MapDataset" || op == "PrefetchDataset" || op == "ZipDataset";
}

// One pass of sources that are zipped, or of a single one. All get the same splits. Thread-safe.
class SharedSplits {
 public:
  SharedSplits(SplitProvider provider, SourcePass pass, int members)
      : provider_(std::move(provider)), pass_(pass), unread_(members) {}

  Split NextFor(int member) {
    // The holder may be waiting for the dispatcher.
    std::unique_lock lock(mutex_, std::defer_lock);
    {
      const Waiting waiting;
      lock.lock();
    }
    if (unread_[member].empty()) {
      const Split split = provider_(pass_);
      const bool is_within = 0 <= split.begin && split.begin < split.end &&
                             (pass_.size == kInfinite || split.end <= pass_.size);
      Require(split.begin == split.end || is_within, "the split [", split.begin, ", ", split.end,
              ") is not part of the source");
      for (std::deque<Split>& splits : unread_) splits.push_back(split);
    }
    const Split split = unread_[member].front();
    unread_[member].pop_front();
    return split;
  }

 private:
  const SplitProvider provider_;
  const SourcePass pass_;
  std::mutex mutex_;
  std::vector<std::deque<Split>> unread_;  // By member.
};

// The sources that count as one. A zip starts their passes in order, so the first begins the next
// repetition for all.
struct Group {
  SourcePass next;
  int members = 0;
  std::shared_ptr<SharedSplits> latest;
};

class SplitPass final : public Pass {
 public:
  SplitPass(DatasetPtr whole, std::shared_ptr<SharedSplits> splits, int member)
      : whole_(std::move(whole)), splits_(std::move(splits)), member_(member) {}

  Next Get(RunContext& run) override {
    if (left_.begin == left_.end) {
      run.Check();
      left_ = splits_->NextFor(member_);
      if (left_.begin == left_.end) return std::nullopt;
    }
    return whole_->at(left_.begin++);
  }

  void Keep(State&) override { RefuseHostState(); }

 private:
  const DatasetPtr whole_;
  const std::shared_ptr<SharedSplits> splits_;
  const int member_;
  Split left_;
};

class Splitter {
 public:
  explicit Splitter(const SplitProvider& provider) : provider_(provider) {}

  // A dataset that is used twice is split twice. `zipped` is null outside the inputs of a zip.
  Tensor Visit(const Tensor& variant, std::shared_ptr<Group> zipped) {
    constexpr int kMostStages = 100'000;
    Require(++stages_ <= kMostStages, "a pipeline that is split may have ", kMostStages,
            " stages at most, counting each use of a dataset");
    const auto dataset = Dataset::From(variant);
    const OpCall& call = dataset->call();
    const std::string& op = call.op().name;
    if (dataset->cardinality() == 0 || IsReplicated(call)) return variant;
    if (dataset->at) return SplitSource(dataset, zipped != nullptr ? zipped : NewGroup());
    const std::vector<int> upstream = Upstream(call);
    if (upstream.empty()) {
      Fail(Code::kUnimplemented, op, " cannot be split for distributed_epoch. Start from ",
           "from_tensor_slices, and flat_map its elements to this source");
    }
    std::vector<Tensor> inputs = dataset->inputs();
    if (op == "CacheDataset" && !inputs[1].string().empty()) {
      Fail(Code::kUnimplemented, "a cache with a `filename` is not supported under ",
           "distributed_epoch, where it would hold one worker's part. Cache after `distribute`");
    }
    if (zipped != nullptr && !KeepsPositions(call)) {
      Fail(Code::kUnimplemented, "under distributed_epoch, a zip whose input has a ", op,
           " would pair the wrong elements. Before a zip there may be only `map` and `prefetch`: ",
           "apply the other stages after it, or use parallel_epochs");
    }
    const auto is_split = [&](int i) { return !IsReplicated(Dataset::From(inputs[i])->call()); };
    if (zipped == nullptr && op == "ZipDataset" && std::ranges::count_if(upstream, is_split) > 1)
      zipped = NewGroup();
    const int uncached_before = uncached_;
    for (const int i : upstream) inputs[i] = Visit(inputs[i], zipped);
    if (op == "CacheDataset") uncached_ = uncached_before;
    // An endless repeat stops at an empty pass, but here others may have taken all of that one.
    if (op == "RepeatDataset" && inputs[1].ToInt() < 0 && uncached_ > uncached_before) {
      inputs[1] =
          Tensor::FromInts(DType::kInt64, {std::numeric_limits<int64_t>::max()}).Reshaped(Shape());
    }
    return RunOnCpu(call, inputs)[0];
  }

 private:
  // It has the number of its first source. A dispatcher's journal holds these numbers.
  std::shared_ptr<Group> NewGroup() {
    return std::make_shared<Group>(Group{{sources_, 0, kInfinite}});
  }

  Tensor SplitSource(const DatasetPtr& whole, const std::shared_ptr<Group>& group) {
    ++sources_;
    ++uncached_;
    // A zip ends with its shortest input.
    if (const int64_t own = whole->cardinality(); own != kInfinite)
      group->next.size = group->next.size == kInfinite ? own : std::min(group->next.size, own);
    const auto iterate = [whole, group, member = group->members++, provider = provider_] {
      if (member == 0) {
        group->latest = std::make_shared<SharedSplits>(provider, group->next, group->members);
        ++group->next.repetition;
      }
      return Start<SplitPass>(whole, group->latest, member);
    };
    const std::vector<Operand> inputs(whole->inputs().begin(), whole->inputs().end());
    const KernelSite site;
    const KernelContext c(whole->call(), inputs, {}, {}, site, Device::kCpu);
    return {DType::kVariant, Shape(), std::make_shared<Dataset>(c, kUnknownCardinality, iterate)};
  }

  const SplitProvider& provider_;
  int stages_ = 0;
  int sources_ = 0;
  int uncached_ = 0;  // The sources so far that no cache hides.
};

}  // namespace

Tensor WithSplits(const Tensor& variant, const SplitProvider& provider) {
  return Splitter(provider).Visit(variant, nullptr);
}

}  // namespace tf::data
