// The messages of core/protos/rpc/worker.proto, which says what their fields mean. Parse fails on
// bytes that are no such message.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_MESSAGES_H_
#define TENSORFLOW_CORE_DISTRIBUTED_MESSAGES_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/distributed/addresses.h"
#include "tensorflow/core/framework/rewrite_options.h"
#include "tensorflow/core/runtime/remote.h"

namespace tf::cluster {

inline constexpr int kProtocolVersion = 1;

// Random bytes that name a client, a step or a holding.
std::string NewId();

// A Parcel: a tensor, or else the handle of a variable.
struct Item {
  std::string name;
  Tensor tensor;
  std::shared_ptr<RemoteVariable> variable;
  std::string holding;
};

struct Description {
  static Description Parse(std::string_view bytes);
  std::string Serialize() const;

  int version;
  std::string task;
  Addresses addresses;
};

struct PartRequest {
  static PartRequest Parse(std::string_view bytes);
  std::string Serialize() const;

  std::string client, coordinator, step, holding;
  std::string_view graph;  // Into the parsed bytes, or into what the sender keeps.
  RewriteOptions options;  // Only with a graph.
  bool named_variables = false;
  std::vector<Item> items;
  std::string role;
  Addresses addresses;
};

struct PartReply {
  static PartReply Parse(std::string_view bytes);
  std::string Serialize() const;

  bool needs_graph = false;
  std::vector<Item> items;
};

struct Delivery {
  static Delivery Parse(std::string_view bytes);
  std::string Serialize() const;

  std::string step;
  std::vector<Item> items;
};

struct Renewal {
  static Renewal Parse(std::string_view bytes);
  std::string Serialize() const;

  std::string client;
  std::vector<std::string> released;
  bool is_leaving = false;
};

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_MESSAGES_H_
