// What libtensorflow_grpc gives libtensorflow: unary calls of gRPC, as bytes. Each library has a
// C++ runtime of its own, so neither exceptions nor memory to be freed pass between them.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_GRPC_INTERFACE_H_
#define TENSORFLOW_CORE_DISTRIBUTED_GRPC_INTERFACE_H_

#include <atomic>
#include <cstddef>

namespace tf::cluster::grpc {

inline constexpr char kLibrary[] = "libtensorflow_grpc.so.1";
inline constexpr char kRelease[] = "1.83";  // Of gRPC. common.cc checks that it is the lock's.
inline constexpr int kVersion = 1;          // Of this interface.

struct Call;
struct Channel;
struct Incoming;
struct Server;

// Borrowed for the time of a function's call.
struct Text {
  const char* data;
  size_t size;
};

// The texts of PEM files. Without them there is no TLS.
struct Tls {
  const char *certificate, *private_key, *authority;
};

struct Result {
  int code;         // As TF_Code.
  bool was_raised;  // The error is the server's own, and not gRPC's.
  Text text;        // The reply, or the error's message.
};

struct Request {
  Incoming* call;
  Text path, bytes;
  const std::atomic<bool>* has_gone;
};

using Done = void (*)(void* context, const Result&) noexcept;
// Runs on a thread of its own, and must call `answer`.
using Handler = void (*)(void* context, const Request&) noexcept;

struct Functions {
  int version;

  Channel* (*dial)(const char* target, const Tls&) noexcept;
  void (*hang_up)(Channel*) noexcept;
  // `done` is called once, on a thread that all calls share. A timeout of 0 is none.
  Call* (*start)(Channel*, const char* path, Text request, double timeout_seconds, Done done,
                 void* context) noexcept;
  void (*cancel)(Call*) noexcept;
  // The call goes on, if it has not ended.
  void (*release)(Call*) noexcept;

  // Null if it cannot take the address.
  Server* (*listen)(const char* address, const Tls&, Handler, void* context, int* port) noexcept;
  void (*serve)(Server*) noexcept;
  // `text` is the reply, or with a code the error's message.
  void (*answer)(const Request&, int code, Text text) noexcept;
  // Cancels the calls, waits for their handlers, and frees the server.
  void (*stop)(Server*) noexcept;
};

}  // namespace tf::cluster::grpc

extern "C" const tf::cluster::grpc::Functions* TFI_GrpcFunctions();

#endif  // TENSORFLOW_CORE_DISTRIBUTED_GRPC_INTERFACE_H_
