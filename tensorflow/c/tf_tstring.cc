// The layout is TensorFlow's. The first word holds the type in its low two bits, and the size above
// them; a small string uses only its first byte for that, and the other bytes for the text. A large
// one goes on with its capacity and its pointer, and a view with its pointer.

#include "tensorflow/c/tf_tstring.h"

#include <cstdlib>
#include <cstring>

namespace {

constexpr size_t kSmallCapacity = sizeof(TF_TString) - 2;

}  // namespace

void TF_StringInit(TF_TString* str) { *str = {}; }

void TF_StringDealloc(TF_TString* str) {
  if (TF_StringGetType(str) == TF_TSTR_LARGE) std::free(reinterpret_cast<void*>(str->words[2]));
  *str = {};
}

void TF_StringCopy(TF_TString* dst, const char* src, size_t size) {
  TF_TString copy{};  // `src` may point into `dst`.
  if (size <= kSmallCapacity) {
    copy.words[0] = size << 2;
    if (size > 0) std::memcpy(reinterpret_cast<char*>(&copy) + 1, src, size);
  } else if (auto* text = static_cast<char*>(std::malloc(size + 1))) {
    std::memcpy(text, src, size);
    text[size] = 0;
    copy = {{size << 2 | TF_TSTR_LARGE, size, reinterpret_cast<size_t>(text)}};
  }
  TF_StringDealloc(dst);
  *dst = copy;
}

void TF_StringAssignView(TF_TString* dst, const char* src, size_t size) {
  TF_StringDealloc(dst);
  *dst = {{size << 2 | TF_TSTR_VIEW, reinterpret_cast<size_t>(src), 0}};
}

const char* TF_StringGetDataPointer(const TF_TString* str) {
  if (TF_StringGetType(str) == TF_TSTR_SMALL) return reinterpret_cast<const char*>(str) + 1;
  return reinterpret_cast<const char*>(str->words[TF_StringGetType(str) == TF_TSTR_LARGE ? 2 : 1]);
}

size_t TF_StringGetSize(const TF_TString* str) {
  return (TF_StringGetType(str) == TF_TSTR_SMALL ? str->words[0] & 0xff : str->words[0]) >> 2;
}

size_t TF_StringGetCapacity(const TF_TString* str) {
  if (TF_StringGetType(str) == TF_TSTR_SMALL) return kSmallCapacity;
  return TF_StringGetType(str) == TF_TSTR_LARGE ? str->words[1] : 0;
}

TF_TString_Type TF_StringGetType(const TF_TString* str) {
  return static_cast<TF_TString_Type>(str->words[0] & TF_TSTR_TYPE_MASK);
}
