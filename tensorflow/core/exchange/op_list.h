// The definitions of ops, as serialized messages.

#ifndef TENSORFLOW_CORE_EXCHANGE_OP_LIST_H_
#define TENSORFLOW_CORE_EXCHANGE_OP_LIST_H_

#include <string>

#include "tensorflow/core/framework/op_def.h"

namespace tf {

std::string SerializeOpDef(const OpDef& op);

// An OpList of all registered ops, less those whose names start with an underscore.
std::string SerializeAllOps();

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_OP_LIST_H_
