// The upkeep of the parts and variables that other tasks hold for this process. One thread passes
// releases on, and renews the leases.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_LEASES_H_
#define TENSORFLOW_CORE_DISTRIBUTED_LEASES_H_

#include <chrono>
#include <memory>
#include <string>

#include "tensorflow/core/distributed/peers.h"

namespace tf::cluster {

// A server drops what it holds for a client that has been silent for this long.
inline constexpr std::chrono::seconds kLeaseTime{600};

// As long as the result lives, `task` keeps what it holds under the name `holding`. Any thread may
// drop the result, whatever locks it holds.
std::shared_ptr<void> NewLease(std::shared_ptr<Peers> peers, std::string task, std::string holding);

// Renews its leases on the tasks that it has met, for as long as it lives.
void KeepLeasesOf(const std::shared_ptr<Peers>& peers);

// Tells all those tasks that this process is ending.
void EndAllLeases();

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_LEASES_H_
