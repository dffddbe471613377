// The tasks of a cluster, and where they listen.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_ADDRESSES_H_
#define TENSORFLOW_CORE_DISTRIBUTED_ADDRESSES_H_

#include <map>
#include <string>
#include <string_view>

#include "tensorflow/core/protos/message.h"

struct tensorflow_ClusterDef;

namespace tf::cluster {

struct Address {
  // Takes "HOST:PORT" or "grpc://HOST:PORT", and fails on anything else. IPv6 keeps its brackets.
  static Address Parse(std::string_view text);
  std::string ToString() const;

  std::string host;
  int port;
};

// Such as "/job:ps/replica:0/task:0". Fails if the job's name or the index cannot be.
std::string TaskName(std::string_view job, int64_t index);

// "HOST:PORT", by the name of the task.
using Addresses = std::map<std::string, std::string>;

// Checks each name and address.
Addresses AddressesFromProto(const tensorflow_ClusterDef* cluster);
tensorflow_ClusterDef* AddressesToProto(const Addresses& addresses, Arena& arena);

// What a ServerDef says.
struct Membership {
  // Fails unless the protocol is gRPC, and the task is one of the cluster.
  static Membership Parse(std::string_view server_def);

  std::string task;
  Addresses addresses;
  int port;            // To listen on in place of the address's, unless it is 0.
  std::string config;  // A ConfigProto.
  // The name of a field in that which only a session can honour, or null.
  const char* option_of_sessions;
};

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_ADDRESSES_H_
