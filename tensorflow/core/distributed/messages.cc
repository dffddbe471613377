#include "tensorflow/core/distributed/messages.h"

#include <algorithm>
#include <deque>

#include "tensorflow/core/exchange/values.h"
#include "tensorflow/core/framework/random_streams.h"
#include "tensorflow/core/protos/rpc/worker.upb.h"

// upb's names for this package are long.
#define RPC(name) tfci_rpc_cluster_##name
#define TABLE(Name) tfci__rpc__cluster__##Name##_msg_init
#define PARSE(Name, bytes, arena) \
  static_cast<const RPC(Name)*>(ParseMessage(TABLE(Name), #Name, bytes, arena))

namespace tf::cluster {
namespace {

// Requests name the switches by their places here, so add new ones at the end.
constexpr bool RewriteOptions::* kSwitches[] = {
    &RewriteOptions::enabled,
    &RewriteOptions::constant_folding,
    &RewriteOptions::shape_optimization,
    &RewriteOptions::common_subgraph_elimination,
    &RewriteOptions::arithmetic_optimization,
    &RewriteOptions::dependency_optimization,
    &RewriteOptions::function_optimization,
    &RewriteOptions::remapping,
    &RewriteOptions::model_pruning,
};

std::string Text(upb_StringView text) { return std::string(View(text)); }

RewriteOptions ReadOptions(std::span<const int32_t> numbers) {
  Require(numbers.size() == std::size(kSwitches) + 1, "the optimizer's options are not whole");
  RewriteOptions options{.min_graph_nodes = numbers[0]};
  for (size_t i = 0; i < std::size(kSwitches); ++i) options.*kSwitches[i] = numbers[i + 1];
  return options;
}

Item ReadItem(const RPC(Parcel) * parcel) {
  Item item{Text(RPC(Parcel_name)(parcel))};
  const RPC(Variable)* proto = RPC(Parcel_variable)(parcel);
  if (proto == nullptr) {
    item.tensor = ParseTensor(View(RPC(Parcel_tensor)(parcel)));
    return item;
  }
  Ints sizes;
  for (const int64_t size : Items(RPC(Variable_sizes), proto))
    sizes.push_back(std::max(size, kUnknownDim));
  item.variable = std::make_shared<RemoteVariable>();
  item.variable->task = Text(RPC(Variable_task)(proto));
  item.variable->id = RPC(Variable_id)(proto);
  item.variable->held = {DTypeFromNumber(RPC(Variable_dtype)(proto)),
                         RPC(Variable_has_rank)(proto) ? Shape(sizes) : Shape::Unknown()};
  item.holding = Text(RPC(Variable_holding)(proto));
  return item;
}

std::vector<Item> ReadItems(std::span<const RPC(Parcel) * const> parcels) {
  std::vector<Item> items;
  for (const RPC(Parcel)* parcel : parcels) items.push_back(ReadItem(parcel));
  return items;
}

// Keeps what a message borrows until it is written.
class Writer {
 public:
  template <typename Message>
  void Add(const std::vector<Item>& items, RPC(Parcel) * (*add)(Message*, upb_Arena*),
           Message* message) {
    for (const Item& item : items) Fill(Checked(add(message, arena)), item);
  }

  std::string Finish(const upb_MiniTable& table, const void* message) const {
    try {
      return SerializeMessage(table, message);
    } catch (const Error&) {
      Fail(Code::kResourceExhausted,
           "a message between processes holds 2 GB at most. Split its tensors.");
    }
  }

  Arena arena;

 private:
  void Fill(RPC(Parcel) * parcel, const Item& item) {
    RPC(Parcel_set_name)(parcel, Borrow(item.name));
    if (item.variable == nullptr) {
      RPC(Parcel_set_tensor)(parcel, Borrow(tensors_.emplace_back(SerializeTensor(item.tensor))));
      return;
    }
    const Contents& held = item.variable->held;
    RPC(Variable)* proto = Checked(RPC(Parcel_mutable_variable)(parcel, arena));
    RPC(Variable_set_task)(proto, Borrow(item.variable->task));
    RPC(Variable_set_id)(proto, item.variable->id);
    RPC(Variable_set_dtype)(proto, static_cast<int>(held.dtype));
    RPC(Variable_set_has_rank)(proto, held.shape.has_rank());
    for (const int64_t size : held.shape.dims())
      Checked(RPC(Variable_add_sizes)(proto, size, arena));
    RPC(Variable_set_holding)(proto, Borrow(item.holding));
  }

  std::deque<std::string> tensors_;
};

}  // namespace

std::string NewId() {
  const RandomPlace unpredictable = StartOfStream(0, 0);
  const uint64_t words[] = {unpredictable.key, unpredictable.high};
  return {reinterpret_cast<const char*>(words), sizeof words};
}

Description Description::Parse(std::string_view bytes) {
  Arena arena;
  const auto* proto = PARSE(Description, bytes, arena);
  return {RPC(Description_version)(proto), Text(RPC(Description_task)(proto)),
          AddressesFromProto(RPC(Description_cluster)(proto))};
}

std::string Description::Serialize() const {
  Writer writer;
  auto* proto = Checked(RPC(Description_new)(writer.arena));
  RPC(Description_set_version)(proto, version);
  RPC(Description_set_task)(proto, Borrow(task));
  RPC(Description_set_cluster)(proto, AddressesToProto(addresses, writer.arena));
  return writer.Finish(TABLE(Description), proto);
}

PartRequest PartRequest::Parse(std::string_view bytes) {
  Arena arena;
  const auto* proto = PARSE(PartRequest, bytes, arena);
  PartRequest request = {.client = Text(RPC(PartRequest_client)(proto)),
                         .coordinator = Text(RPC(PartRequest_coordinator)(proto)),
                         .step = Text(RPC(PartRequest_step)(proto)),
                         .holding = Text(RPC(PartRequest_holding)(proto)),
                         .graph = View(RPC(PartRequest_graph)(proto)),
                         .named_variables = RPC(PartRequest_named_variables)(proto),
                         .items = ReadItems(Items(RPC(PartRequest_parcels), proto)),
                         .role = Text(RPC(PartRequest_role)(proto))};
  if (!request.graph.empty())
    request.options = ReadOptions(Items(RPC(PartRequest_optimizer_options), proto));
  upb_StringView task, address;
  for (size_t at = kUpb_Map_Begin; RPC(PartRequest_addresses_next)(proto, &task, &address, &at);)
    request.addresses[Text(task)] = Text(address);
  return request;
}

std::string PartRequest::Serialize() const {
  Writer writer;
  Arena& arena = writer.arena;
  auto* proto = Checked(RPC(PartRequest_new)(arena));
  RPC(PartRequest_set_client)(proto, Borrow(client));
  RPC(PartRequest_set_coordinator)(proto, Borrow(coordinator));
  RPC(PartRequest_set_step)(proto, Borrow(step));
  RPC(PartRequest_set_holding)(proto, Borrow(holding));
  RPC(PartRequest_set_named_variables)(proto, named_variables);
  RPC(PartRequest_set_role)(proto, Borrow(role));
  if (!graph.empty()) {
    RPC(PartRequest_set_graph)(proto, Borrow(graph));
    Checked(RPC(PartRequest_add_optimizer_options)(proto, options.min_graph_nodes, arena));
    for (const auto flag : kSwitches)
      Checked(RPC(PartRequest_add_optimizer_options)(proto, options.*flag, arena));
  }
  for (const auto& [task, address] : addresses)
    Checked(RPC(PartRequest_addresses_set)(proto, Borrow(task), Borrow(address), arena));
  writer.Add(items, RPC(PartRequest_add_parcels), proto);
  return writer.Finish(TABLE(PartRequest), proto);
}

PartReply PartReply::Parse(std::string_view bytes) {
  Arena arena;
  const auto* proto = PARSE(PartReply, bytes, arena);
  return {RPC(PartReply_needs_graph)(proto), ReadItems(Items(RPC(PartReply_parcels), proto))};
}

std::string PartReply::Serialize() const {
  Writer writer;
  auto* proto = Checked(RPC(PartReply_new)(writer.arena));
  RPC(PartReply_set_needs_graph)(proto, needs_graph);
  writer.Add(items, RPC(PartReply_add_parcels), proto);
  return writer.Finish(TABLE(PartReply), proto);
}

Delivery Delivery::Parse(std::string_view bytes) {
  Arena arena;
  const auto* proto = PARSE(Delivery, bytes, arena);
  return {Text(RPC(Delivery_step)(proto)), ReadItems(Items(RPC(Delivery_parcels), proto))};
}

std::string Delivery::Serialize() const {
  Writer writer;
  auto* proto = Checked(RPC(Delivery_new)(writer.arena));
  RPC(Delivery_set_step)(proto, Borrow(step));
  writer.Add(items, RPC(Delivery_add_parcels), proto);
  return writer.Finish(TABLE(Delivery), proto);
}

Renewal Renewal::Parse(std::string_view bytes) {
  Arena arena;
  const auto* proto = PARSE(Renewal, bytes, arena);
  Renewal renewal = {Text(RPC(Renewal_client)(proto)), {}, RPC(Renewal_is_leaving)(proto)};
  for (const upb_StringView holding : Items(RPC(Renewal_released), proto))
    renewal.released.push_back(Text(holding));
  return renewal;
}

std::string Renewal::Serialize() const {
  Writer writer;
  auto* proto = Checked(RPC(Renewal_new)(writer.arena));
  RPC(Renewal_set_client)(proto, Borrow(client));
  RPC(Renewal_set_is_leaving)(proto, is_leaving);
  for (const std::string& holding : released)
    Checked(RPC(Renewal_add_released)(proto, Borrow(holding), writer.arena));
  return writer.Finish(TABLE(Renewal), proto);
}

}  // namespace tf::cluster
