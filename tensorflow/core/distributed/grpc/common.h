// What client.cc and server.cc share. They use gRPC's C core, since its C++ classes would tie this
// library to the C++ runtime that gRPC was built with.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_GRPC_COMMON_H_
#define TENSORFLOW_CORE_DISTRIBUTED_GRPC_COMMON_H_

#include <grpc/credentials.h>
#include <grpc/grpc.h>

#include <functional>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow/core/distributed/grpc/interface.h"

namespace tf::cluster::grpc {

// These have the values that python/rpc/transport.py has, and explains.
inline constexpr int kSilenceMs = 5000;
inline constexpr char kRaised[] = "tfci-raised";

// The options of both ends, and `more`.
class Options {
 public:
  Options(std::initializer_list<std::pair<const char*, int>> more);
  const grpc_channel_args* get() const { return &args_; }

 private:
  std::vector<grpc_arg> list_;
  grpc_channel_args args_;
};

// What to do once an operation has ended, given whether it succeeded.
using Then = std::function<void(bool)>;
// For an operation on a queue that Drain runs.
inline void* Tag(Then then) { return new Then(std::move(then)); }
// Runs the queue's tags until it has been shut down.
void Drain(grpc_completion_queue* queue);

void StartBatch(grpc_call* call, std::initializer_list<grpc_op> ops, Then then);

grpc_byte_buffer* NewBuffer(Text bytes);
// Takes a buffer, which may be null, and returns its bytes in one piece.
grpc_slice TakeBytes(grpc_byte_buffer* buffer);
Text TextOf(const grpc_slice& slice);

// The members of Functions.
Channel* Dial(const char* target, const Tls& tls) noexcept;
void HangUp(Channel* channel) noexcept;
Call* Start(Channel* channel, const char* path, Text request, double timeout_seconds, Done done,
            void* context) noexcept;
void Cancel(Call* call) noexcept;
void Release(Call* call) noexcept;
Server* Listen(const char* address, const Tls& tls, Handler handler, void* context,
               int* port) noexcept;
void Serve(Server* server) noexcept;
void Answer(const Request& request, int code, Text text) noexcept;
void Stop(Server* server) noexcept;

}  // namespace tf::cluster::grpc

#endif  // TENSORFLOW_CORE_DISTRIBUTED_GRPC_COMMON_H_
