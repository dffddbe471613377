// What the tf.data service needs of the runtime. The rest of it is in python/data/service.

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/data/portable.h"
#include "tensorflow/core/exchange/export.h"
#include "tensorflow/core/exchange/import.h"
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
    const Iterator next = dataset.Iterate();
    RunContext run(stop_);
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
  Datum Take(int64_t count, double seconds) {
    const Waiting waiting;
    std::unique_lock lock(mutex_);
    limit_ = std::max(limit_, 2 * count);
    changed_.wait_for(lock, std::chrono::milliseconds(static_cast<int64_t>(seconds * 1000)),
                      [&] { return stop_ || has_ended_ || !items_.empty(); });
    if (has_ended_ && items_.empty()) return {};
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

// Takes a GraphDef, and None or a function from the fields of a SourcePass to those of a Split.
Datum Rebuild(const Datum& args) {
  const LongWork long_work;
  Graph graph;
  FunctionLibrary library;
  ImportGraphDef(args[0].AsString(), {}, graph, library);
  const Tensor whole = FromGraph(graph);
  Dataset::From(whole);
  if (args[1].is_none()) return Handle::Eager(whole);
  return Handle::Eager(
      WithSplits(whole, [provider = args[1]](const SourcePass& pass) -> std::optional<Split> {
        const Datum split =
            provider.Call({pass.source, pass.repetition, pass.size, pass.is_zipped});
        if (split.is_none()) return std::nullopt;
        return Split{split[0].AsInt(), split[1].AsInt()};
      }));
}

TFI_COMMAND(dataset_to_graph_def, [](const Datum& args) {
  const LongWork long_work;
  Graph graph;
  AddToGraph(Handle::Of(args[0].AsValue()).tensor(), graph);
  return Datum::Bytes(SerializeGraph(graph));
});
TFI_COMMAND(dataset_from_graph_def, Rebuild);

TFI_COMMAND(feed_new, [](const Datum&) { return Datum::Object(std::make_shared<Feed>()); });
TFI_COMMAND(feed_fill, [](const Datum& args) -> Datum {
  args[0].AsObject<Feed>()->Fill(*Dataset::From(Handle::Of(args[1].AsValue()).tensor()));
  return {};
});
TFI_COMMAND(feed_take, [](const Datum& args) {
  return args[0].AsObject<Feed>()->Take(args[1].AsInt(), args[2].AsFloat());
});
TFI_COMMAND(feed_stop, [](const Datum& args) -> Datum {
  args[0].AsObject<Feed>()->Stop();
  return {};
});

}  // namespace
}  // namespace tf::data
