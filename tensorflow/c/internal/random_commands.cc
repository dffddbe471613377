// Commands for the seeds of random ops.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/framework/random_streams.h"

namespace tf {
namespace {

TFI_COMMAND(restart_random_streams, "", RestartRandomStreams);

}  // namespace
}  // namespace tf
