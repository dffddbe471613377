// What the tf.data service needs of the runtime. The rest of it is in python/data/service.

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/data/portable.h"
#include "tensorflow/core/data/splits.h"
#include "tensorflow/core/exchange/export.h"
#include "tensorflow/core/exchange/import.h"
#include "tensorflow/core/framework/random_streams.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf::data {
namespace {

// One pass, which one thread serializes ahead of those that take it, all without the interpreter.
class Feed {
 public:
  // Returns at the end of the pass, or after Stop.
  void Fill(const Dataset& dataset) {
    const LongWork long_work;
    Iterator next = dataset.Iterate();
    RunContext run(stop_);
    const auto streams = std::make_shared<OwnRandomStreams>();
    run.random_streams = streams.get();
    for (bool goes_on = true; goes_on;) {
      Item item;
      try {
        if (const Next element = next(run)) {
          Datum::List components;
          for (const Tensor& tensor : *element) {
            components.push_back(Datum::Bytes(SerializeTensor(tensor)));
            item.bytes += components.back().AsString().size();
          }
          item.value = std::move(components);
        }
      } catch (...) {
        const Error error = CurrentError();
        item.value = Datum::List{static_cast<int>(error.code()), Datum::Bytes(error.what())};
      }
      goes_on = Push(std::move(item));
    }
  }

  // Up to `count` items, of which it waits `seconds` for the first; None once the pass has ended.
  // An item is a list: of serialized tensors, or of an error's code and message.
  std::optional<Datum::List> Take(int64_t count, double seconds) {
    const Waiting waiting;
    std::unique_lock lock(mutex_);
    limit_ = std::max(limit_, 2 * count);
    changed_.wait_for(lock, std::chrono::milliseconds(static_cast<int64_t>(seconds * 1000)),
                      [&] { return stop_ || has_ended_ || !items_.empty(); });
    if (has_ended_ && items_.empty()) return std::nullopt;
    Datum::List taken;
    const int64_t before = bytes_;
    while (!items_.empty() && std::ssize(taken) < count && before - bytes_ < kBytesPerTake) {
      bytes_ -= items_.front().bytes;
      taken.push_back(std::move(items_.front().value));
      items_.pop_front();
    }
    changed_.notify_all();
    return taken;
  }

  void Stop() {
    std::lock_guard lock(mutex_);
    stop_ = true;
    changed_.notify_all();
  }

 private:
  static constexpr int64_t kBytesPerTake = 1 << 20;

  struct Item {
    Datum value;  // None at the end.
    int64_t bytes = 0;
  };

  // Waits until there is room for another. False if there is to be none.
  bool Push(Item item) {
    const Waiting waiting;
    std::unique_lock lock(mutex_);
    if (stop_) return false;  // Then an error or the end is only the effect of stopping.
    has_ended_ = item.value.is_none();
    bytes_ += item.bytes;
    if (!has_ended_) items_.push_back(std::move(item));
    changed_.notify_all();
    changed_.wait(lock, [&] {
      const int64_t size = std::ssize(items_);
      return stop_ || has_ended_ || size < 2 || (size < limit_ && bytes_ < 4 * kBytesPerTake);
    });
    return !stop_ && !has_ended_;
  }

  std::atomic<bool> stop_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;
  int64_t limit_ = 0;  // It grows with demand, so that no worker hoards a small dataset.
  int64_t bytes_ = 0;
  bool has_ended_ = false;
};

// `provider` is a function from the fields of a SourcePass to those of a Split.
Tensor Rebuild(const Bytes& graph_def, const std::optional<Callback>& provider) {
  const LongWork long_work;
  Graph graph;
  FunctionLibrary library;
  ImportGraphDef(*graph_def, {}, graph, library);
  const Tensor whole = FromGraph(graph);
  Dataset::From(whole);
  if (!provider) return whole;
  return WithSplits(whole, [provider = *provider](const SourcePass& pass) {
    const Datum split = provider.Call({pass.source, pass.repetition, pass.size});
    return Split{split[0].AsInt(), split[1].AsInt()};
  });
}

TFI_COMMAND(dataset_to_graph_def, "dataset", [](const Tensor& dataset) {
  const LongWork long_work;
  Graph graph;
  AddToGraph(dataset, graph);
  return Bytes(SerializeGraph(graph));
});
TFI_COMMAND(dataset_from_graph_def, "graph_def, provider", Rebuild);

TFI_COMMAND(feed_new, "", [] { return std::make_shared<Feed>(); });
TFI_COMMAND(feed_fill, "feed, dataset",
            [](Feed& feed, const Tensor& dataset) { feed.Fill(*Dataset::From(dataset)); });
TFI_COMMAND(feed_take, "feed, count, seconds",
            [](Feed& feed, int64_t count, double seconds) { return feed.Take(count, seconds); });
TFI_COMMAND(feed_stop, "feed", [](Feed& feed) { feed.Stop(); });

}  // namespace
}  // namespace tf::data
