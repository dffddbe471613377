#include "tensorflow/core/io/example.h"

#include <algorithm>
#include <cstring>

#include "tensorflow/core/platform/error.h"

namespace tf::io {
namespace {

enum WireType { kVarint, kFixed64, kDelimited, kStartGroup, kEndGroup, kFixed32 };

constexpr uint64_t Tag(int number, WireType type) { return number << 3 | type; }

[[noreturn]] void FailToParse() { Fail(Code::kInvalidArgument, "it is not a tf.train.Example"); }

class Wire {
 public:
  explicit Wire(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  bool has_more() const { return at_ != end_; }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && at_ != end_; shift += 7) {
      const uint64_t byte = static_cast<unsigned char>(*at_++);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    FailToParse();
  }

  std::string_view Take(uint64_t count) {
    if (count > static_cast<uint64_t>(end_ - at_)) FailToParse();
    at_ += count;
    return {at_ - count, static_cast<size_t>(count)};
  }

  std::string_view Delimited() { return Take(Varint()); }

  // Moves past the field whose tag was just read.
  void Skip(uint64_t tag, int depth = 0) {
    constexpr int kMaxDepth = 100;
    if (tag < 8 || tag > UINT32_MAX || depth > kMaxDepth) FailToParse();
    switch (tag & 7) {
      case kVarint:
        return void(Varint());
      case kFixed64:
        return void(Take(8));
      case kDelimited:
        return void(Delimited());
      case kFixed32:
        return void(Take(4));
      case kStartGroup:
        for (uint64_t inner; (inner = Varint()) != tag + 1;) Skip(inner, depth + 1);
        return;
      default:
        FailToParse();
    }
  }

 private:
  const char* at_;
  const char* end_;
};

template <typename F>
void ForEachField(std::string_view message, int number, const F& visit) {
  for (Wire wire(message); wire.has_more();) {
    const uint64_t tag = wire.Varint();
    tag == Tag(number, kDelimited) ? visit(wire.Delimited()) : wire.Skip(tag);
  }
}

// Counts all values, but keeps only those that fit.
struct Sink {
  char* out;
  int64_t capacity;
  int64_t count = 0;

  template <typename T>
  void Add(T value) {
    if (count < capacity) reinterpret_cast<T*>(out)[count] = value;
    ++count;
  }

  void AddFloats(std::string_view bytes) {
    if (bytes.size() % 4 != 0) FailToParse();
    const int64_t given = bytes.size() / 4, kept = std::min(given, capacity - count);
    if (kept > 0) std::memcpy(out + 4 * count, bytes.data(), 4 * kept);
    count += given;
  }
};

// Numbers may be packed, or come one by one.
void ReadList(std::string_view list, DType dtype, Sink& result) {
  Sink sink = result;  // A local one stays in registers.
  for (Wire wire(list); wire.has_more();) {
    const uint64_t tag = wire.Varint();
    if (tag == Tag(1, kDelimited)) {
      const std::string_view bytes = wire.Delimited();
      if (dtype == DType::kString) sink.Add(bytes);
      if (dtype == DType::kFloat32) sink.AddFloats(bytes);
      for (Wire packed(bytes); dtype == DType::kInt64 && packed.has_more();)
        sink.Add(packed.Varint());
    } else if (tag == Tag(1, kFixed32) && dtype == DType::kFloat32) {
      sink.AddFloats(wire.Take(4));
    } else if (tag == Tag(1, kVarint) && dtype == DType::kInt64) {
      sink.Add(wire.Varint());
    } else {
      wire.Skip(tag);
    }
  }
  result = sink;
}

DType KindOf(uint64_t tag) {
  return tag == Tag(1, kDelimited)   ? DType::kString
         : tag == Tag(2, kDelimited) ? DType::kFloat32
         : tag == Tag(3, kDelimited) ? DType::kInt64
                                     : DType::kInvalid;
}

}  // namespace

void ForEachFeature(std::string_view example,
                    FunctionRef<void(std::string_view, std::string_view)> visit) {
  ForEachField(example, 1, [&](std::string_view features) {
    ForEachField(features, 1, [&](std::string_view entry) {
      std::string_view key;
      ForEachField(entry, 1, [&](std::string_view found) { key = found; });
      visit(key, entry);
    });
  });
}

int64_t ReadFeature(std::string_view entry, DType dtype, void* out, int64_t capacity) {
  Sink sink{static_cast<char*>(out), capacity};
  DType kind = DType::kInvalid;
  ForEachField(entry, 2, [&](std::string_view feature) {
    for (Wire wire(feature); wire.has_more();) {
      const uint64_t tag = wire.Varint();
      if (KindOf(tag) == DType::kInvalid) {
        wire.Skip(tag);
        continue;
      }
      // Lists of one kind add up, and one of another kind replaces them.
      if (KindOf(tag) != kind) sink.count = 0;
      kind = KindOf(tag);
      const std::string_view list = wire.Delimited();
      if (kind == dtype) ReadList(list, dtype, sink);
    }
  });
  if (kind == DType::kInvalid) return -1;
  Require(kind == dtype, "Data types don't match: it holds ", kind, ", not ", dtype);
  return sink.count;
}

}  // namespace tf::io
