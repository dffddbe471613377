// A session's options and reports, from and to serialized messages. docs/framework/graphdef.md says
// what each field does. One that this library cannot honour fails with kUnimplemented.

#ifndef TENSORFLOW_CORE_EXCHANGE_CONFIG_H_
#define TENSORFLOW_CORE_EXCHANGE_CONFIG_H_

#include <string>
#include <string_view>

#include "tensorflow/core/runtime/session.h"

namespace tf {

// Reads a ConfigProto, and applies what concerns the whole process, such as the number of threads.
SessionOptions SessionOptionsFromProto(std::string_view bytes);

// Fails as the above would on the message itself, and applies nothing.
void CheckConfigProto(std::string_view bytes);

RunOptions RunOptionsFromProto(std::string_view bytes);

std::string RunMetadataToProto(const RunMetadata& metadata);

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_CONFIG_H_
