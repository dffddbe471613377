// How a task calls another. This folder holds the protocol of core/protos/rpc/worker.proto, and
// sees only bytes of the network: Python carries those with grpcio, and C with grpc_library.h.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_CHANNEL_H_
#define TENSORFLOW_CORE_DISTRIBUTED_CHANNEL_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tensorflow/core/platform/error.h"

namespace tf::cluster {

struct Outcome {
  std::string_view reply;  // Valid only while `done` runs.
  std::optional<Error> error;
  bool is_unreachable = false;  // The error is that the server gave no answer.
};

// Thread-safe. A channel may need the interpreter's lock, so hold no other while you call it, or
// while you destroy it or what it returns.
class Channel {
 public:
  using Cancel = std::function<void()>;
  using Done = std::function<void(const Outcome&)>;

  virtual ~Channel() = default;

  // Sends the request. Unless that fails at once, `done` is called one time, on any thread, and
  // perhaps before this returns. A dead server ends a call too. With `timeout_seconds`, which is 0
  // for none, this may wait for the reply.
  virtual Cancel Start(const char* method, std::string request, double timeout_seconds,
                       Done done) = 0;
};

// Makes a channel, which connects when it is used. `peer` is what errors call the server.
using Dial =
    std::function<std::shared_ptr<Channel>(const std::string& address, const std::string& peer)>;

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_CHANNEL_H_
