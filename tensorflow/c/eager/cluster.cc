// An eager context as a task of a cluster.

#include <utility>

#include "tensorflow/c/eager/objects.h"
#include "tensorflow/core/distributed/coordinator.h"
#include "tensorflow/core/distributed/grpc_library.h"

namespace tf {
namespace {

// `earlier` is the place that this one replaces, or null.
void TakeSeat(TFE_Context* ctx, std::string_view server_def, const Seat* earlier) {
  const auto membership = cluster::Membership::Parse(server_def);
  const bool is_update = earlier != nullptr;
  if (is_update) {
    Require(membership.task == earlier->peers->task(), "the context must stay ",
            earlier->peers->task(), ". To change that, call TFE_ContextSetServerDef");
  }
  const auto peers = std::make_shared<cluster::Peers>(cluster::GrpcDial(), membership.task,
                                                      membership.addresses, is_update);
  Seat seat = {peers, cluster::NewMember(peers, is_update ? earlier->member.get() : nullptr)};
  const std::lock_guard lock(ctx->seat_mutex);
  std::swap(ctx->own_seat, seat);
}

Seat SeatIn(TFE_Context* ctx) {
  const Seat seat = ctx->seat();
  Require(seat.peers != nullptr, "the context has no cluster. Call TFE_ContextSetServerDef first");
  return seat;
}

}  // namespace
}  // namespace tf

void TFE_ContextSetServerDef(TFE_Context* ctx, int, const void* proto, size_t proto_len,
                             TF_Status* status) {
  tf::Guard(status, [&] { tf::TakeSeat(ctx, tf::BytesFromC(proto, proto_len), nullptr); });
}

void TFE_ContextUpdateServerDef(TFE_Context* ctx, int, const void* proto, size_t proto_len,
                                TF_Status* status) {
  tf::Guard(status, [&] {
    const tf::Seat earlier = tf::SeatIn(ctx);
    tf::TakeSeat(ctx, tf::BytesFromC(proto, proto_len), &earlier);
  });
}

bool TFE_ContextCheckAlive(TFE_Context* ctx, const char* worker_name, TF_Status* status) {
  return tf::Guarded(status, [&] {
    const tf::DeviceName name = tf::DeviceName::Parse(worker_name);
    return tf::SeatIn(ctx).peers->IsAlive(tf::cluster::TaskName(name.job, name.task));
  });
}
