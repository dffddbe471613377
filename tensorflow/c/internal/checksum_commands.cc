#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/platform/crc32c.h"

namespace tf {
namespace {

TFI_COMMAND(masked_crc32c,
            [](const Datum& args) -> Datum { return int64_t{MaskedCrc32c(args[0].AsString())}; });

}  // namespace
}  // namespace tf
