// The file system of paths without a scheme, and of file://.

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "tensorflow/core/platform/file_system.h"
#include "tensorflow/core/platform/function_ref.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/platform/os_files.h"

namespace tf {
namespace {

constexpr size_t kMostAtOnce = 1 << 30;

[[noreturn]] void FailOn(const std::string& path, int number) {
  Fail(CodeOfErrno(number), path, "; ", std::generic_category().message(number));
}

// Makes a call of the system, which for a pipe or a network's disk may never return.
template <typename F>
int64_t Call(const std::string& path, const F& call) {
  const Waiting waiting;
  for (;;) {
    if (const int64_t result = call(); result >= 0) return result;
    if (errno != EINTR) FailOn(path, errno);
  }
}

class LocalFile final : public ReadableFile, public WritableFile {
 public:
  LocalFile(const std::string& path, FunctionRef<int()> open)
      : path_(path), file_(static_cast<int>(Call(path, open))) {}
  ~LocalFile() override {
    if (file_ >= 0) os::Close(file_);
  }

  size_t Read(int64_t offset, char* buffer, size_t count) override {
    if (offset != position_) Seek(offset);  // So a pipe can be read in order.
    count = Call(path_, [&] { return os::Read(file_, buffer, std::min(count, kMostAtOnce)); });
    position_ += count;
    return count;
  }

  void Write(std::string_view bytes) override {
    const auto write = [&] {
      return os::Write(file_, bytes.data(), std::min(bytes.size(), kMostAtOnce));
    };
    while (!bytes.empty()) bytes.remove_prefix(Call(path_, write));
  }

  void Seek(int64_t offset) override {
    Call(path_, [&] { return os::Seek(file_, offset); });
    position_ = offset;
  }

  void Truncate(int64_t size) override {
    Call(path_, [&] { return os::Truncate(file_, size); });
  }

  void Flush() override {}

  void Sync() override {
    Call(path_, [&] { return os::Sync(file_); });
  }

  void Close() override {
    if (os::Close(std::exchange(file_, -1)) != 0 && errno != EINTR) FailOn(path_, errno);
  }

 private:
  const std::string path_;
  int file_;
  int64_t position_ = 0;
};

std::string Local(const std::string& path) { return std::string(Uri(path).path); }

class LocalFileSystem final : public FileSystem {
 public:
  std::unique_ptr<ReadableFile> OpenForReading(Path path) override {
    if (IsDirectory(path)) FailOn(path, EISDIR);
    return std::make_unique<LocalFile>(path, [&] { return os::OpenForReading(Local(path)); });
  }

  std::unique_ptr<WritableFile> OpenForWriting(Path path, WriteMode mode) override {
    return std::make_unique<LocalFile>(path, [&] { return os::OpenForWriting(Local(path), mode); });
  }

  FileStatistics Stat(Path path) override {
    FileStatistics statistics;
    Call(path, [&] { return os::Stat(Local(path), statistics); });
    return statistics;
  }

  bool Exists(Path path) override {
    FileStatistics statistics;
    return os::Stat(Local(path), statistics) == 0;
  }

  bool IsDirectory(Path path) override {
    FileStatistics statistics;
    return os::Stat(Local(path), statistics) == 0 && statistics.is_directory;
  }

  bool IsLink(Path path) override { return os::IsLink(Local(path)); }

  std::vector<std::string> List(Path path) override {
    std::vector<std::string> names;
    Call(path, [&] { return names.clear(), os::List(Local(path), names); });
    std::erase_if(names, [](const std::string& name) { return name == "." || name == ".."; });
    return names;
  }

  void MakeDirectory(Path path) override {
    Call(path, [&] { return os::MakeDirectory(Local(path)); });
  }

  void RemoveFile(Path path) override {
    Call(path, [&] { return os::RemoveFile(Local(path)); });
  }

  void RemoveDirectory(Path path) override {
    Call(path, [&] { return os::RemoveDirectory(Local(path)); });
  }

  void Rename(Path from, Path to) override {
    Call(Join({from, " to ", to}), [&] { return os::Rename(Local(from), Local(to)); });
  }

  void Copy(Path from, Path to) override {
    const auto source = OpenForReading(from);
    if (os::IsSameFile(Local(from), Local(to))) return;
    LocalFile target(
        to, [&] { return os::OpenForWriting(Local(to), WriteMode::kReplace, Local(from)); });
    CopyContents(*source, target);
  }

  std::vector<std::string> Match(Path pattern) override {
    std::string with_slashes = pattern;
    if (os::kBackslashSeparates) std::ranges::replace(with_slashes, '\\', '/');
    return FileSystem::Match(with_slashes);
  }
};

}  // namespace

std::unique_ptr<FileSystem> NewLocalFileSystem() { return std::make_unique<LocalFileSystem>(); }

Code CodeOfErrno(int number) {
  switch (number) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case ESRCH:
      return Code::kNotFound;
    case EEXIST:
      return Code::kAlreadyExists;
    case EACCES:
    case EPERM:
    case EROFS:
      return Code::kPermissionDenied;
    case EINVAL:
    case ENAMETOOLONG:
    case E2BIG:
    case EDOM:
    case EFAULT:
      return Code::kInvalidArgument;
    case EISDIR:
    case ENOTDIR:
    case ENOTEMPTY:
    case EBADF:
    case EBUSY:
    case EPIPE:
      return Code::kFailedPrecondition;
    case ENOSPC:
    case ENOMEM:
    case EMFILE:
    case ENFILE:
      return Code::kResourceExhausted;
    case EFBIG:
    case ERANGE:
      return Code::kOutOfRange;
    case EAGAIN:
    case EINTR:
    case ECONNREFUSED:
    case ECONNRESET:
      return Code::kUnavailable;
    case ETIMEDOUT:
      return Code::kDeadlineExceeded;
    case ENOSYS:
      return Code::kUnimplemented;
    default:
      return Code::kUnknown;
  }
}

}  // namespace tf
