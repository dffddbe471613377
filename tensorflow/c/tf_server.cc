#include "tensorflow/c/tf_server.h"

#include <string>

#include "tensorflow/c/objects.h"
#include "tensorflow/core/distributed/grpc_library.h"

using tf::cluster::Address;

struct TF_Server {
  TF_Server(const tf::cluster::Membership& membership, const Address& address)
      : worker(tf::cluster::GrpcDial(), membership),
        network({address.host, membership.port != 0 ? membership.port : address.port}, worker),
        target(
            "grpc://" +
            Address{address.host, address.port != 0 ? address.port : network.port()}.ToString()) {}

  tf::cluster::Worker worker;
  tf::cluster::GrpcServer network;
  const std::string target;
};

namespace {

tf::cluster::GrpcServer& NetworkOf(TF_Server* server) {
  tf::Require(server != nullptr, "the server is null");
  return server->network;
}

}  // namespace

TF_Server* TF_NewServer(const void* proto, size_t proto_len, TF_Status* status) {
  return tf::Guarded(status, [&] {
    const auto membership = tf::cluster::Membership::Parse(tf::BytesFromC(proto, proto_len));
    return new TF_Server(membership, Address::Parse(membership.addresses.at(membership.task)));
  });
}

void TF_ServerStart(TF_Server* server, TF_Status* status) {
  tf::Guard(status, [&] { NetworkOf(server).Start(); });
}

void TF_ServerStop(TF_Server* server, TF_Status* status) {
  tf::Guard(status, [&] { NetworkOf(server).Stop(); });
}

void TF_ServerJoin(TF_Server* server, TF_Status* status) {
  tf::Guard(status, [&] { NetworkOf(server).Join(); });
}

const char* TF_ServerTarget(TF_Server* server) { return server->target.c_str(); }

void TF_DeleteServer(TF_Server* server) { delete server; }
