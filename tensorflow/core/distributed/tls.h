// Mutual TLS for programs in C. Python reads the same variables in python/rpc/tls.py.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_TLS_H_
#define TENSORFLOW_CORE_DISTRIBUTED_TLS_H_

#include <optional>
#include <string>

namespace tf::cluster {

// The contents of three PEM files.
struct Tls {
  std::string certificate, private_key, authority;
};

// Nothing if none of the variables TF_TLS_* is set. Fails if only some are, or a file will not do.
std::optional<Tls> TlsFromEnvironment();

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_TLS_H_
