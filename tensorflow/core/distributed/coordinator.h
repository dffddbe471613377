// Runs graphs whose parts lie on several tasks.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_COORDINATOR_H_
#define TENSORFLOW_CORE_DISTRIBUTED_COORDINATOR_H_

#include <memory>

#include "tensorflow/core/cluster/member.h"
#include "tensorflow/core/distributed/peers.h"

namespace tf::cluster {

// This process as a task that reaches the others through `peers`. It shares the variables of
// `earlier`, unless that is null.
std::shared_ptr<Member> NewMember(std::shared_ptr<Peers> peers, const Member* earlier = nullptr);

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_COORDINATOR_H_
