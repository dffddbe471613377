// The Castagnoli checksum, which checkpoints and TFRecord files use.

#ifndef TENSORFLOW_CORE_PLATFORM_CRC32C_H_
#define TENSORFLOW_CORE_PLATFORM_CRC32C_H_

#include <bit>
#include <cstdint>
#include <string_view>

namespace tf {

uint32_t Crc32c(std::string_view bytes);

// The same without the CPU's instruction for it.
uint32_t PortableCrc32c(std::string_view bytes);

// Files store checksums in this form, so that data with checksums in it can be summed in turn.
inline uint32_t MaskedCrc32c(std::string_view bytes) {
  return std::rotr(Crc32c(bytes), 15) + 0xa282ead8;
}

}  // namespace tf

#endif  // TENSORFLOW_CORE_PLATFORM_CRC32C_H_
