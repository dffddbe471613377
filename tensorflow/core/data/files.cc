// Datasets of the records or lines in files.

#include <algorithm>
#include <utility>

#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/io/records.h"

namespace tf::data {
namespace {

using Item = std::optional<std::string>;
// Gives a file's next item, or nothing at its end. It may keep bytes that it has read `ahead`.
using Reader = std::function<Item(io::InputStream& in, std::string& ahead)>;

// An error ends its file, and the pass goes on with the next.
class FilesPass final : public Pass {
 public:
  FilesPass(Tensor paths, io::Compression compression, int64_t buffer_size, Reader read)
      : paths_(std::move(paths)),
        compression_(compression),
        buffer_size_(buffer_size),
        read_(std::move(read)) {}

  Next Get(RunContext& run) override {
    for (;;) {
      if (++calls_ % 64 == 0) run.Check();
      std::unique_ptr<io::InputStream> current = std::move(in_);
      if (current == nullptr) {
        if (opened_ == paths_.size()) return std::nullopt;
        current = Open(opened_++);
        ahead_.clear();
      }
      if (Item item = read_(*current, ahead_)) {
        in_ = std::move(current);
        Next element(std::in_place);
        element->push_back(Tensor::String(std::move(*item)));
        return element;
      }
    }
  }

  void Keep(State& state) override {
    int64_t offset = in_ != nullptr ? in_->offset() : -1;
    state.Keep(opened_);
    state.Keep(offset);
    state.Keep(ahead_);
    if (!state.is_restoring()) return;
    if (opened_ < (offset < 0 ? 0 : 1) || opened_ > paths_.size())
      State::Mismatch("it had more files");
    if (offset < 0) return;
    in_ = Open(opened_ - 1);
    in_->SkipTo(offset);
  }

 private:
  std::unique_ptr<io::InputStream> Open(int64_t number) const {
    return std::make_unique<io::InputStream>(std::string(paths_.string(number)), compression_,
                                             buffer_size_);
  }

  const Tensor paths_;
  const io::Compression compression_;
  const int64_t buffer_size_;
  const Reader read_;
  int64_t opened_ = 0;
  unsigned calls_ = 0;
  std::unique_ptr<io::InputStream> in_;
  std::string ahead_;
};

void SetFiles(KernelContext& c, int compression_input, int buffer_input, Reader reader) {
  const Tensor paths = c.input(0);
  Require(paths.shape().rank() <= 1, "the file names must be a scalar or a vector");
  Require(c.input(compression_input).size() == 1, "compression_type must be a scalar");
  const io::Compression compression = io::CompressionNamed(c.input(compression_input).string());
  const int64_t buffer_size = c.input(buffer_input).ToInt();
  Require(buffer_size >= 0, "buffer_size must not be negative, but is ", buffer_size);
  SetDatasetOf<FilesPass>(c, kUnknownCardinality, paths, compression, buffer_size,
                          std::move(reader));
}

Item ReadRecord(io::InputStream& in, std::string&) { return io::ReadRecord(in); }

Item ReadLine(io::InputStream& in, std::string&) {
  constexpr size_t kLongestLine = 1 << 28;
  const int64_t start = in.offset();
  std::string line;
  bool has_end = false;
  for (std::string_view bytes; !has_end && !(bytes = in.Peek()).empty();) {
    const size_t end = bytes.find('\n');
    has_end = end != bytes.npos;
    if (line.size() + std::min(end, bytes.size()) > kLongestLine)
      in.FailAt(start, "the line is past the limit of 256 MiB; is it a text file?");
    line += bytes.substr(0, end);
    in.Consume(has_end ? end + 1 : bytes.size());
  }
  if (start == 0 && line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
  if (line.find('\r') != line.npos) std::erase(line, '\r');
  return has_end || !line.empty() ? Item(std::move(line)) : std::nullopt;
}

void FixedLengthRecords(KernelContext& c) {
  const int64_t header = c.input(1).ToInt(), size = c.input(2).ToInt(), footer = c.input(3).ToInt();
  Require(header >= 0 && size > 0 && footer >= 0,
          "record_bytes must be positive, and header_bytes and footer_bytes must not be negative");
  Require(std::max({header, size, footer}) < io::kRecordLimit,
          "record_bytes, header_bytes and footer_bytes must be less than 2 GiB");
  // It keeps a footer's worth of bytes ahead, as the end of compressed data is not known before.
  SetFiles(c, 5, 4, [=](io::InputStream& in, std::string& ahead) -> Item {
    if (in.offset() == 0) {
      if (std::string skipped; !in.Read(header, skipped) || !in.Read(footer, ahead))
        in.FailAt(0, "the file is shorter than header_bytes and footer_bytes");
    }
    if (in.Peek().empty()) return std::nullopt;
    const int64_t start = in.offset() - footer;
    if (!in.Read(size, ahead)) in.FailAt(start, "truncated record, or record_bytes is wrong");
    std::string record = std::exchange(ahead, ahead.substr(size));
    record.resize(size);
    return record;
  });
}

#define INPUTS "filenames: string; compression_type: string; buffer_size: int64"
#define ATTRS "metadata: string = ''"

TF_REGISTER_DATASET_WITH(
    TFRecordDataset, [](KernelContext& c) { SetFiles(c, 1, 2, ReadRecord); }, INPUTS, ATTRS,
    "Has the records of TFRecord files.");
TF_REGISTER_DATASET_WITH(
    TextLineDataset, [](KernelContext& c) { SetFiles(c, 1, 2, ReadLine); }, INPUTS, ATTRS,
    "Has the lines of text files, without their ends.");
TF_REGISTER_DATASET_WITH(FixedLengthRecordDatasetV2, FixedLengthRecords,
                         "filenames: string; header_bytes: int64; record_bytes: int64; "
                         "footer_bytes: int64; buffer_size: int64; compression_type: string",
                         ATTRS, "Has the equally long records of files.");

}  // namespace
}  // namespace tf::data
