// Ops of TensorFlow 1 that the runtime lacks, in terms of those that it has.

#ifndef TENSORFLOW_CORE_EXCHANGE_OLD_OPS_H_
#define TENSORFLOW_CORE_EXCHANGE_OLD_OPS_H_

#include <vector>

#include "tensorflow/core/exchange/import.h"

namespace tf {

bool IsOldOp(std::string_view op);

// Turns reference variables into resources and TensorArrays into lists, and gives Gather and
// ParseExample their newer forms. Each node's name stays, with the same values.
//
// If `options` map a reference variable's output to a resource, that resource is the variable.
std::vector<const NodeDef*> ReplaceOldOps(NodeDefs defs, const ImportOptions& options,
                                          Arena& arena);

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_OLD_OPS_H_
