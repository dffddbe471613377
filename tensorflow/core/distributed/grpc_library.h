// The network of programs in C. gRPC needs a newer C++ runtime than this library may, so it lies
// behind a library of its own, which is loaded when one of these is first used.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_GRPC_LIBRARY_H_
#define TENSORFLOW_CORE_DISTRIBUTED_GRPC_LIBRARY_H_

#include <string>

#include "tensorflow/core/distributed/channel.h"
#include "tensorflow/core/distributed/worker.h"

namespace tf::cluster {

namespace grpc {
struct Server;
}

// Its channels use TLS if the variables TF_TLS_* ask for that now. Fails with kFailedPrecondition
// if the library cannot be loaded.
Dial GrpcDial();

// Serves a worker, which must outlive it. Thread-safe.
class GrpcServer {
 public:
  // Takes the port at once; 0 takes a free one.
  GrpcServer(const Address& address, Worker& worker);
  ~GrpcServer();
  GrpcServer(const GrpcServer&) = delete;
  GrpcServer& operator=(const GrpcServer&) = delete;

  int port() const { return port_; }
  // Fails with kFailedPrecondition after Stop.
  void Start();
  // Cancels the calls under way, waits for their end, and frees the port.
  void Stop();
  // Waits for as long as it serves.
  void Join();

 private:
  enum class State { kNew, kServing, kStopping, kStopped };

  grpc::Server* server_;
  int port_ = 0;
  Monitor monitor_;
  State state_ = State::kNew;
};

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_GRPC_LIBRARY_H_
