// Reading and writing protocol buffers with upb.
//
//   Arena arena;
//   const auto* example = TF_PARSE(Example, bytes, arena);
//   for (const auto* node : Items(tensorflow_GraphDef_node, graph_def)) ...
//   std::string bytes = TF_SERIALIZE(Example, example);
//
// upb's generated functions return null or false when memory is out. Pass such results to Checked.

#ifndef TENSORFLOW_CORE_PROTOS_MESSAGE_H_
#define TENSORFLOW_CORE_PROTOS_MESSAGE_H_

#include <cstddef>
#include <new>
#include <span>
#include <string>
#include <string_view>

#include "upb/base/string_view.h"

struct upb_Arena;
struct upb_MiniTable;

namespace tf {

// Owns messages. One thread may use it at a time.
class Arena {
 public:
  Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  operator upb_Arena*() const { return arena_; }

  // A copy of `text` that lives as long as the arena.
  upb_StringView Copy(std::string_view text);

 private:
  upb_Arena* arena_;
};

// upb's setters do not copy text: what they are given must outlive the message.
inline upb_StringView Borrow(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view View(upb_StringView text) { return {text.data, text.size}; }

template <typename T>
T Checked(T result) {
  if (!result) throw std::bad_alloc();
  return result;
}

// The items of a repeated field, given its getter.
template <typename Item, typename Message>
std::span<Item> Items(Item* (*getter)(const Message*, size_t*), const Message* message) {
  size_t size = 0;
  Item* items = message != nullptr ? getter(message, &size) : nullptr;
  return {items, size};
}

// Messages may be nested this deep.
inline constexpr int kMaxMessageDepth = 100;

// The message's text and bytes are views into `bytes`. Fails with kInvalidArgument if they are
// corrupt, too deeply nested, or 2 GiB or longer.
void* ParseMessage(const upb_MiniTable& table, const char* name, std::string_view bytes,
                   Arena& arena);

// Equal messages give equal bytes.
std::string SerializeMessage(const upb_MiniTable& table, const void* message);

}  // namespace tf

#define TF_PARSE(Name, bytes, arena) \
  static_cast<tensorflow_##Name*>(   \
      ::tf::ParseMessage(tensorflow__##Name##_msg_init, #Name, bytes, arena))

#define TF_SERIALIZE(Name, message)                     \
  ::tf::SerializeMessage(tensorflow__##Name##_msg_init, \
                         static_cast<const tensorflow_##Name*>(message))

#endif  // TENSORFLOW_CORE_PROTOS_MESSAGE_H_
