// Reading and writing a file in order, through a buffer, and with compression.

#ifndef TENSORFLOW_CORE_IO_STREAMS_H_
#define TENSORFLOW_CORE_IO_STREAMS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tensorflow/core/platform/file_system.h"

struct z_stream_s;

namespace tf::io {

enum class Compression { kNone, kZlib, kGzip };

// Takes "", "ZLIB" or "GZIP".
Compression CompressionNamed(std::string_view name);

inline constexpr int64_t kDefaultBufferSize = 1 << 18;

// What is wrong with compressed data fails with kDataLoss, after all that came before it.
class InputStream {
 public:
  // A `buffer_size` of 0 stands for the default.
  InputStream(std::string path, Compression compression, int64_t buffer_size = 0);
  ~InputStream();

  // The next bytes, which are valid until the next call. Empty only at the end.
  std::string_view Peek() {
    if (unread_.empty()) Refill();
    return unread_;
  }
  // Moves past bytes that Peek gave.
  void Consume(size_t count) {
    unread_.remove_prefix(count);
    offset_ += count;
  }
  // Appends `count` bytes to `out`, and returns false if fewer are left. Memory is taken only for
  // bytes that exist.
  bool Read(uint64_t count, std::string& out);

  // Reads on until offset() is `offset`. Fails if the data ends before.
  void SkipTo(int64_t offset);

  // Moves to any place of a file that is not compressed, and forgets what it has read ahead.
  void SeekTo(int64_t offset);

  // In the data after decompression.
  int64_t offset() const { return offset_; }

  // Fails with kDataLoss, and names the file and the offset.
  [[noreturn]] void FailAt(int64_t offset, std::string_view what) const;

 private:
  std::string_view ReadInto(char* buffer);
  void Refill();

  const std::string path_;
  const size_t buffer_size_;
  const std::unique_ptr<ReadableFile> file_;
  std::unique_ptr<char[]> buffer_, compressed_;
  std::unique_ptr<z_stream_s> inflater_;
  std::string_view unread_;
  std::string damage_;
  int64_t offset_ = 0, file_offset_ = 0;
  bool is_within_stream_ = false;
};

// The settings of zlib's deflateInit2 and deflate.
struct Deflation {
  int level = -1, method = 8, window_bits = 15, memory_level = 9, strategy = 0, flush_mode = 0;
};

class OutputStream {
 public:
  // `deflation` is null for a plain file.
  OutputStream(const std::string& path, const Deflation* deflation, int64_t buffer_size = 0);
  // Only Close writes what is left.
  ~OutputStream();

  void Write(std::string_view bytes);
  void Flush();
  void Sync();
  void Close();

 private:
  struct EndDeflater {
    void operator()(z_stream_s* deflater) const;
  };

  void Emit(std::string_view bytes, int flush_mode);
  void Drain(int flush_mode);

  const size_t buffer_size_;
  std::unique_ptr<z_stream_s, EndDeflater> deflater_;
  int flush_mode_ = 0;
  std::unique_ptr<WritableFile> file_;
  std::string pending_;
};

}  // namespace tf::io

#endif  // TENSORFLOW_CORE_IO_STREAMS_H_
