// Files, local or of a plugin. A path is local, or is a URI whose scheme names its file system.
//
//   FileSystemOf(path).Stat(path).length
//
// All of it is thread-safe, but one thread uses an open file at a time. Errors name the path.

#ifndef TENSORFLOW_CORE_PLATFORM_FILE_SYSTEM_H_
#define TENSORFLOW_CORE_PLATFORM_FILE_SYSTEM_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow/core/platform/error.h"

namespace tf {

struct FileStatistics {
  int64_t length = 0;
  int64_t mtime_nsec = 0;
  bool is_directory = false;
};

class ReadableFile {
 public:
  virtual ~ReadableFile() = default;
  // Returns how many bytes it read, which is 0 only at the end.
  virtual size_t Read(int64_t offset, char* buffer, size_t count) = 0;
};

// It has no buffer of ours. Destroying it closes it, but hides any error.
class WritableFile {
 public:
  virtual ~WritableFile() = default;
  virtual void Write(std::string_view bytes) = 0;
  // Only local files have these two.
  virtual void Seek(int64_t offset) = 0;
  virtual void Truncate(int64_t size) = 0;
  // After the first, readers see what was written. After the second, it survives a power cut.
  virtual void Flush() = 0;
  virtual void Sync() = 0;
  // Nothing may be called after it.
  virtual void Close() = 0;
};

// As the modes "w", "a", "x" and "r+" of fopen. Only local files have the last two.
enum class WriteMode { kReplace, kAppend, kCreate, kUpdate };

// Paths come with their scheme. What is not pure has a default in terms of the rest.
class FileSystem {
 public:
  using Path = const std::string&;

  virtual ~FileSystem() = default;

  virtual std::unique_ptr<ReadableFile> OpenForReading(Path path) = 0;
  virtual std::unique_ptr<WritableFile> OpenForWriting(Path path, WriteMode mode) = 0;
  virtual FileStatistics Stat(Path path) = 0;
  virtual bool Exists(Path path) = 0;
  // False if there is no such path.
  virtual bool IsDirectory(Path path) = 0;
  virtual bool IsLink(Path) { return false; }
  // The names in a directory, in any order.
  virtual std::vector<std::string> List(Path path) = 0;
  virtual void MakeDirectory(Path path) = 0;
  virtual void RemoveFile(Path path) = 0;
  virtual void RemoveDirectory(Path path) = 0;

  virtual int64_t Size(Path path) { return Stat(path).length; }
  virtual void MakeDirectories(Path path);
  virtual void RemoveTree(Path path);
  // These replace `to`, which is in this file system too.
  virtual void Rename(Path from, Path to);
  virtual void Copy(Path from, Path to);
  // The paths that fit a pattern with *, ?, [a-z], [^a-z] and \, in any order.
  virtual std::vector<std::string> Match(Path pattern);
};

// Fails with kUnimplemented if nobody has registered the path's scheme.
FileSystem& FileSystemOf(const std::string& path);

// Registers all of them for good, or none: it fails with kAlreadyExists if a scheme is taken.
void RegisterFileSystems(std::vector<std::pair<std::string, std::unique_ptr<FileSystem>>> systems);

std::vector<std::string> RegisteredSchemes();

// "scheme://host/path". Without a scheme, all of it is the path.
struct Uri {
  explicit Uri(std::string_view text);
  std::string_view scheme, host, path;
};

// All before the last slash, which is empty for a plain name. A root is its own directory.
std::string DirectoryOf(const std::string& path);
std::string JoinPath(const std::string& directory, std::string_view name);

std::string ReadWholeFile(const std::string& path);
void MakeDirectoriesFor(const std::string& file);
// Copies the rest of `from`, and closes `to`.
void CopyContents(ReadableFile& from, WritableFile& to);
// Also from one file system to another.
void CopyAcross(const std::string& from, const std::string& to);

Code CodeOfErrno(int number);

// For FileSystemOf.
std::unique_ptr<FileSystem> NewLocalFileSystem();

}  // namespace tf

#endif  // TENSORFLOW_CORE_PLATFORM_FILE_SYSTEM_H_
