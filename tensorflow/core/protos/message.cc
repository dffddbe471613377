#include "tensorflow/core/protos/message.h"

#include <cstdint>
#include <cstring>
#include <utility>

#include "tensorflow/core/platform/error.h"
#include "upb/mem/arena.h"
#include "upb/message/message.h"
#include "upb/wire/decode.h"
#include "upb/wire/encode.h"

namespace tf {

Arena::Arena() : arena_(Checked(upb_Arena_New())) {}

Arena::~Arena() { upb_Arena_Free(arena_); }

upb_StringView Arena::Copy(std::string_view text) {
  if (text.empty()) return {"", 0};
  void* copy = Checked(upb_Arena_Malloc(arena_, text.size()));
  return {static_cast<const char*>(std::memcpy(copy, text.data(), text.size())), text.size()};
}

void* ParseMessage(const upb_MiniTable& table, const char* name, std::string_view bytes,
                   Arena& arena) {
  Require(std::in_range<int32_t>(bytes.size()), "a ", name, " must be smaller than 2 GiB");
  upb_Message* message = Checked(upb_Message_New(&table, arena));
  const int options = kUpb_DecodeOption_AliasString | upb_DecodeOptions_MaxDepth(kMaxMessageDepth);
  const upb_DecodeStatus status =
      upb_Decode(bytes.data(), bytes.size(), message, &table, nullptr, options, arena);
  Checked(status != kUpb_DecodeStatus_OutOfMemory);
  Require(status != kUpb_DecodeStatus_MaxDepthExceeded, "the ", name, " is nested more than ",
          kMaxMessageDepth, " messages deep");
  Require(status == kUpb_DecodeStatus_Ok, "the bytes are not a ", name,
          " in binary form: they are corrupt, cut short or of another format");
  return message;
}

std::string SerializeMessage(const upb_MiniTable& table, const void* message) {
  Arena arena;
  char* bytes = nullptr;
  size_t size = 0;
  const upb_EncodeStatus status = upb_Encode(static_cast<const upb_Message*>(message), &table,
                                             kUpb_EncodeOption_Deterministic, arena, &bytes, &size);
  Checked(status != kUpb_EncodeStatus_OutOfMemory);
  Require(status == kUpb_EncodeStatus_Ok && std::in_range<int32_t>(size),
          "a protocol buffer must be smaller than 2 GiB, and nested at most ", kMaxMessageDepth,
          " messages deep");
  return std::string(std::string_view(bytes, size));
}

}  // namespace tf
