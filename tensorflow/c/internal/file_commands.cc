// tf.io.gfile. Paths are bytes, both ways. Python keeps an open file to one thread at a time.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/c/plugin_file_system.h"
#include "tensorflow/core/platform/file_system.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf {
namespace {

std::vector<Bytes> AsBytes(const std::vector<std::string>& paths) {
  return std::vector<Bytes>(paths.begin(), paths.end());
}

void Rename(const std::string& from, const std::string& to) {
  FileSystem& system = FileSystemOf(from);
  if (&system == &FileSystemOf(to)) return system.Rename(from, to);
  Fail(Code::kUnimplemented, "cannot rename ", from, " to ", to,
       ", which is in another file system; copy it and remove it");
}

TFI_COMMAND(path_exists, "path", [](const Bytes& path) {
  const LongWork long_work;
  return FileSystemOf(*path).Exists(*path);
});
TFI_COMMAND(is_directory, "path", [](const Bytes& path) {
  const LongWork long_work;
  return FileSystemOf(*path).IsDirectory(*path);
});
TFI_COMMAND(file_size, "path", [](const Bytes& path) {
  const LongWork long_work;
  return FileSystemOf(*path).Size(*path);
});
TFI_COMMAND(list_directory, "path", [](const Bytes& path) {
  const LongWork long_work;
  return AsBytes(FileSystemOf(*path).List(*path));
});
TFI_COMMAND(match_paths, "path", [](const Bytes& path) {
  const LongWork long_work;
  return AsBytes(FileSystemOf(*path).Match(*path));
});
TFI_COMMAND(stat_path, "path", [](const Bytes& path) {
  const LongWork long_work;
  const FileStatistics found = FileSystemOf(*path).Stat(*path);
  return std::tuple(found.length, found.mtime_nsec, found.is_directory);
});
TFI_COMMAND(make_directory, "path", [](const Bytes& path) {
  const LongWork long_work;
  FileSystemOf(*path).MakeDirectory(*path);
});
TFI_COMMAND(make_directories, "path", [](const Bytes& path) {
  const LongWork long_work;
  FileSystemOf(*path).MakeDirectories(*path);
});
TFI_COMMAND(make_directories_for, "path", [](const Bytes& path) {
  const LongWork long_work;
  MakeDirectoriesFor(*path);
});
TFI_COMMAND(remove_file, "path", [](const Bytes& path) {
  const LongWork long_work;
  FileSystemOf(*path).RemoveFile(*path);
});
TFI_COMMAND(remove_tree, "path", [](const Bytes& path) {
  const LongWork long_work;
  FileSystemOf(*path).RemoveTree(*path);
});
TFI_COMMAND(rename_path, "source, target", [](const Bytes& from, const Bytes& to) {
  const LongWork long_work;
  Rename(*from, *to);
});
TFI_COMMAND(copy_file, "source, target", [](const Bytes& from, const Bytes& to) {
  const LongWork long_work;
  CopyAcross(*from, *to);
});

TFI_COMMAND(open_for_reading, "path", [](const Bytes& path) {
  const LongWork long_work;
  return std::shared_ptr<ReadableFile>(FileSystemOf(*path).OpenForReading(*path));
});
TFI_COMMAND(read_from_file, "file, offset, count",
            [](ReadableFile& file, int64_t offset, int64_t count) {
              const LongWork long_work;
              std::string bytes(count, 0);
              bytes.resize(file.Read(offset, bytes.data(), bytes.size()));
              return Bytes(std::move(bytes));
            });

TFI_COMMAND(open_for_writing, "path, mode", [](const Bytes& path, const std::string& mode) {
  const size_t number = std::string_view("waxr").find(mode);
  Require(number < 4, "there is no such mode");
  const LongWork long_work;
  return std::shared_ptr<WritableFile>(
      FileSystemOf(*path).OpenForWriting(*path, static_cast<WriteMode>(number)));
});
TFI_COMMAND(write_to_file, "file, data", [](WritableFile& file, const Bytes& data) {
  const LongWork long_work;
  file.Write(*data);
});
TFI_COMMAND(seek_in_file, "file, offset", [](WritableFile& file, int64_t offset) {
  const LongWork long_work;
  file.Seek(offset);
});
TFI_COMMAND(truncate_file, "file, size", [](WritableFile& file, int64_t size) {
  const LongWork long_work;
  file.Truncate(size);
});
TFI_COMMAND(flush_file, "file", [](WritableFile& file) {
  const LongWork long_work;
  file.Flush();
});
TFI_COMMAND(sync_file, "file", [](WritableFile& file) {
  const LongWork long_work;
  file.Sync();
});
TFI_COMMAND(close_file, "file", [](WritableFile& file) {
  const LongWork long_work;
  file.Close();
});

TFI_COMMAND(load_filesystem_plugin, "path", [](const Bytes& path) { LoadFileSystemPlugin(*path); });
TFI_COMMAND(registered_schemes, "", RegisteredSchemes);

}  // namespace
}  // namespace tf
