#include "tensorflow/core/framework/random_streams.h"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <tuple>
#include <utility>

namespace tf {
namespace {

struct Position {
  uint64_t epoch = 0;
  uint64_t blocks = 0;
  bool restarts = true;
};

struct Streams {
  std::mutex mutex;  // It also guards the positions of nodes.
  uint64_t epoch = 0;
  std::map<std::tuple<const Op*, DType, int64_t, int64_t>, Position> eager;
};

Streams& AllStreams() {
  static Streams* streams = new Streams;
  return *streams;
}

// From the system each time, so that a forked child does not repeat its parent's numbers.
RandomPlace UnpredictablePlace() {
  thread_local std::random_device device;
  const auto word = [&] { return uint64_t{device()} << 32 | device(); };
  return {.key = word(), .high = word()};
}

}  // namespace

RandomPlace StartOfStream(int64_t seed, int64_t seed2) {
  if (seed == 0 && seed2 == 0) return UnpredictablePlace();
  return {.key = static_cast<uint64_t>(seed), .high = static_cast<uint64_t>(seed2)};
}

RandomPlace ReserveRandomBlocks(KernelContext& c, uint64_t blocks) {
  const int64_t seed = c.attr("seed").AsInt(), seed2 = c.attr("seed2").AsInt();
  RandomPlace place = StartOfStream(seed, seed2);
  if (seed == 0 && seed2 == 0) return place;
  const bool is_node = c.site().state != nullptr;
  if (!is_node && c.attr("_once").AsBool()) return place;
  const auto own = c.State<Position>([] { return std::make_shared<Position>(); });
  Streams& streams = AllStreams();
  const std::lock_guard lock(streams.mutex);
  Position& position =
      is_node ? *own : streams.eager[{&c.call().op(), c.output_spec(0).dtype, seed, seed2}];
  if (position.restarts && position.epoch != streams.epoch) position = {streams.epoch, 0};
  place.Skip(std::exchange(position.blocks, position.blocks + blocks));
  return place;
}

void RestartRandomStreams() {
  Streams& streams = AllStreams();
  const std::lock_guard lock(streams.mutex);
  streams.eager.clear();
  ++streams.epoch;
}

LazyState* OwnRandomStreams::StateFor(const OpCall& call, LazyState* node_state) {
  const Op& op = call.op();
  if (op.effect != Effect::kVaries || std::ranges::count(op.attrs, "seed2", &AttrDef::name) == 0)
    return node_state;
  const std::lock_guard lock(mutex_);
  LazyState& state = states_[node_state];
  state.Get([]() -> std::shared_ptr<void> {
    return std::make_shared<Position>(Position{.restarts = false});
  });
  return &state;
}

OwnRandomStreams* OwnRandomStreams::OfInput(int number) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<OwnRandomStreams>& streams = inputs_[number];
  if (streams == nullptr) streams = std::make_shared<OwnRandomStreams>();
  return streams.get();
}

}  // namespace tf
