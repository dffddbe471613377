#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/platform/crc32c.h"

namespace tf {
namespace {

TFI_COMMAND(masked_crc32c, "data", [](const Bytes& data) { return int64_t{MaskedCrc32c(*data)}; });

}  // namespace
}  // namespace tf
