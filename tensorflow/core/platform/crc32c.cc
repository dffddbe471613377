#include "tensorflow/core/platform/crc32c.h"

#include <array>
#include <cstring>

namespace tf {
namespace {

// kTables[n][b] is the effect of byte b with n zero bytes after it.
constexpr auto kTables = [] {
  constexpr uint32_t kPolynomial = 0x82f63b78;
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? kPolynomial : 0);
      table[byte] = crc;
    }
  }
  return tables;
}();

uint64_t TakeWord(std::string_view& bytes) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word;
  std::memcpy(&word, bytes.data(), sizeof word);
  bytes.remove_prefix(sizeof word);
  return word;
}

uint32_t Finish(uint32_t crc, std::string_view rest) {
  for (const unsigned char byte : rest) crc = crc >> 8 ^ kTables[0][(crc ^ byte) & 0xff];
  return ~crc;
}

#ifdef __x86_64__
[[gnu::target("sse4.2")]] uint32_t HardwareCrc32c(std::string_view bytes) {
  uint64_t crc = ~0u;
  while (bytes.size() >= 8) crc = __builtin_ia32_crc32di(crc, TakeWord(bytes));
  return Finish(static_cast<uint32_t>(crc), bytes);
}
#endif

}  // namespace

uint32_t PortableCrc32c(std::string_view bytes) {
  uint32_t crc = ~0u;
  while (bytes.size() >= 8) {
    const uint64_t word = TakeWord(bytes) ^ crc;
    crc = 0;
    for (int i = 0; i < 8; ++i) crc ^= kTables[7 - i][word >> 8 * i & 0xff];
  }
  return Finish(crc, bytes);
}

uint32_t Crc32c(std::string_view bytes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2")) return HardwareCrc32c(bytes);
#endif
  return PortableCrc32c(bytes);
}

}  // namespace tf
