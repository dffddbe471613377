#include "tensorflow/core/io/streams.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>

namespace tf::io {
namespace {

size_t BufferSize(int64_t requested) {
  Require(requested >= 0, "buffer_size must not be negative, but is ", requested);
  return requested == 0 ? kDefaultBufferSize : std::min<int64_t>(requested, 1 << 28);
}

void SetInput(z_stream& stream, std::string_view bytes) {
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
}

void SetOutput(z_stream& stream, char* buffer, size_t size) {
  stream.next_out = reinterpret_cast<Bytef*>(buffer);
  stream.avail_out = static_cast<uInt>(size);
}

}  // namespace

Compression CompressionNamed(std::string_view name) {
  if (name == "ZLIB") return Compression::kZlib;
  if (name == "GZIP") return Compression::kGzip;
  Require(name.empty(), "compression_type must be '', 'ZLIB' or 'GZIP', not '", name, "'");
  return Compression::kNone;
}

InputStream::InputStream(std::string path, Compression compression, int64_t buffer_size)
    : path_(std::move(path)),
      buffer_size_(BufferSize(buffer_size)),
      file_(FileSystemOf(path_).OpenForReading(path_)),
      buffer_(new char[buffer_size_]) {
  if (compression == Compression::kNone) return;
  compressed_.reset(new char[buffer_size_]);
  inflater_ = std::make_unique<z_stream>();
  const int window_bits = MAX_WBITS + (compression == Compression::kGzip ? 16 : 0);
  if (inflateInit2(inflater_.get(), window_bits) != Z_OK) throw std::bad_alloc();
}

InputStream::~InputStream() {
  if (inflater_ != nullptr) inflateEnd(inflater_.get());
}

std::string_view InputStream::ReadInto(char* buffer) {
  const size_t count = file_->Read(file_offset_, buffer, buffer_size_);
  file_offset_ += count;
  return {buffer, count};
}

void InputStream::Refill() {
  if (inflater_ == nullptr) {
    unread_ = ReadInto(buffer_.get());
    return;
  }
  z_stream& stream = *inflater_;
  while (unread_.empty()) {
    if (!damage_.empty()) FailAt(offset_, damage_);
    if (stream.avail_in == 0) SetInput(stream, ReadInto(compressed_.get()));
    if (stream.avail_in == 0 && !is_within_stream_) return;
    SetOutput(stream, buffer_.get(), buffer_size_);
    const int result = inflate(&stream, Z_NO_FLUSH);
    unread_ = {buffer_.get(), buffer_size_ - stream.avail_out};
    is_within_stream_ = result != Z_STREAM_END;
    if (result == Z_STREAM_END) {
      inflateReset(&stream);  // Files that were joined with `cat` hold several streams.
    } else if (result == Z_MEM_ERROR) {
      throw std::bad_alloc();
    } else if (result == Z_BUF_ERROR) {
      damage_ = "the compressed data is truncated";
    } else if (result != Z_OK) {
      damage_ = Join({"the data is corrupted, or compression_type is wrong (",
                      std::string_view(stream.msg != nullptr ? stream.msg : "no cause"), ")"});
    }
  }
}

bool InputStream::Read(uint64_t count, std::string& out) {
  if (count > std::max<uint64_t>(buffer_size_, 1 << 24) && inflater_ == nullptr) {
    const int64_t size = FileSystemOf(path_).Size(path_);  // A pipe's is 0.
    if (size >= file_offset_ && count > static_cast<uint64_t>(size - offset_)) return false;
  }
  while (count > 0) {
    const std::string_view bytes = Peek();
    if (bytes.empty()) return false;
    const size_t taken = std::min<uint64_t>(count, bytes.size());
    out.append(bytes.data(), taken);
    Consume(taken);
    count -= taken;
  }
  return true;
}

void InputStream::SkipTo(int64_t offset) {
  while (offset_ < offset) {
    const int64_t available = std::ssize(Peek());
    if (available == 0) FailAt(offset_, "the file is shorter than when it was last read");
    Consume(std::min(available, offset - offset_));
  }
}

void InputStream::SeekTo(int64_t offset) {
  Require(inflater_ == nullptr && offset >= 0, "cannot move to byte ", offset, " of ", path_);
  unread_ = {};
  offset_ = file_offset_ = offset;
}

void InputStream::FailAt(int64_t offset, std::string_view what) const {
  Fail(Code::kDataLoss, path_, " at offset ", offset,
       inflater_ != nullptr ? " after decompression: " : ": ", what);
}

void OutputStream::EndDeflater::operator()(z_stream* deflater) const {
  deflateEnd(deflater);
  delete deflater;
}

OutputStream::OutputStream(const std::string& path, const Deflation* deflation, int64_t buffer_size)
    : buffer_size_(BufferSize(buffer_size)) {
  if (deflation != nullptr) {
    const auto [level, method, window_bits, memory_level, strategy, flush_mode] = *deflation;
    deflater_.reset(new z_stream());
    const int result =
        deflateInit2(deflater_.get(), level, method, window_bits, memory_level, strategy);
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    Require(result == Z_OK && flush_mode >= Z_NO_FLUSH && flush_mode <= Z_FULL_FLUSH,
            "zlib refuses one of compression_level=", level, ", compression_method=", method,
            ", window_bits=", window_bits, ", mem_level=", memory_level,
            ", compression_strategy=", strategy, " and flush_mode=", flush_mode);
    flush_mode_ = flush_mode;
  }
  file_ = FileSystemOf(path).OpenForWriting(path, WriteMode::kReplace);
}

OutputStream::~OutputStream() = default;

void OutputStream::Emit(std::string_view bytes, int flush_mode) {
  if (deflater_ == nullptr) return bytes.empty() ? void() : file_->Write(bytes);
  constexpr size_t kPiece = 1 << 16;
  const std::unique_ptr<char[]> out(new char[kPiece]);
  SetInput(*deflater_, bytes);
  do {
    SetOutput(*deflater_, out.get(), kPiece);
    deflate(deflater_.get(), flush_mode);
    if (deflater_->avail_out < kPiece) file_->Write({out.get(), kPiece - deflater_->avail_out});
  } while (deflater_->avail_out == 0);
}

void OutputStream::Drain(int flush_mode) {
  // After a failure it is unknown what was written, and writing it again could double it.
  const std::string bytes = std::exchange(pending_, {});
  Emit(bytes, flush_mode);
  pending_.reserve(bytes.size());
}

void OutputStream::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, buffer_size_ - pending_.size());
    pending_ += piece;
    bytes.remove_prefix(piece.size());
    if (pending_.size() == buffer_size_) Drain(flush_mode_);
  }
}

void OutputStream::Flush() {
  Drain(Z_SYNC_FLUSH);
  file_->Flush();
}

void OutputStream::Sync() {
  Flush();
  file_->Sync();
}

void OutputStream::Close() {
  Drain(Z_FINISH);
  file_->Close();
}

}  // namespace tf::io
