// tf.io.gfile. Paths are bytes, both ways. Python keeps an open file to one thread at a time.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/c/plugin_file_system.h"
#include "tensorflow/core/platform/file_system.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf {
namespace {

Datum ToDatum(std::vector<std::string> paths) {
  Datum::List items;
  for (std::string& path : paths) items.push_back(Datum::Bytes(std::move(path)));
  return items;
}

void Rename(const std::string& from, const std::string& to) {
  FileSystem& system = FileSystemOf(from);
  if (&system == &FileSystemOf(to)) return system.Rename(from, to);
  Fail(Code::kUnimplemented, "cannot rename ", from, " to ", to,
       ", which is in another file system; copy it and remove it");
}

// (action, path, further arguments)
Datum OnPath(const Datum& args) {
  const std::string &action = args[0].AsString(), &path = args[1].AsString();
  const LongWork long_work;
  FileSystem& system = FileSystemOf(path);
  if (action == "exists") return system.Exists(path);
  if (action == "is_directory") return system.IsDirectory(path);
  if (action == "size") return system.Size(path);
  if (action == "list") return ToDatum(system.List(path));
  if (action == "match") return ToDatum(system.Match(path));
  if (action == "stat") {
    const FileStatistics found = system.Stat(path);
    return Datum::List{found.length, found.mtime_nsec, found.is_directory};
  }
  if (action == "open_for_reading") return Datum::Object<ReadableFile>(system.OpenForReading(path));
  if (action == "open_for_writing") {
    const size_t mode = std::string_view("waxr").find(args[2].AsString());
    Require(mode < 4, "there is no such mode");
    return Datum::Object<WritableFile>(system.OpenForWriting(path, static_cast<WriteMode>(mode)));
  }
  if (action == "make_directory") return system.MakeDirectory(path), Datum();
  if (action == "make_directories") return system.MakeDirectories(path), Datum();
  if (action == "make_directories_for") return MakeDirectoriesFor(path), Datum();
  if (action == "remove") return system.RemoveFile(path), Datum();
  if (action == "remove_tree") return system.RemoveTree(path), Datum();
  if (action == "rename") return Rename(path, args[2].AsString()), Datum();
  Require(action == "copy", "there is no action '", action, "'");
  return CopyAcross(path, args[2].AsString()), Datum();
}

// (action, file, further argument)
Datum OnWritableFile(const Datum& args) {
  const std::string& action = args[0].AsString();
  const auto file = args[1].AsObject<WritableFile>();
  const LongWork long_work;
  if (action == "write") return file->Write(args[2].AsString()), Datum();
  if (action == "seek") return file->Seek(args[2].AsInt()), Datum();
  if (action == "truncate") return file->Truncate(args[2].AsInt()), Datum();
  if (action == "flush") return file->Flush(), Datum();
  if (action == "sync") return file->Sync(), Datum();
  Require(action == "close", "there is no action '", action, "'");
  return file->Close(), Datum();
}

TFI_COMMAND(on_path, OnPath);
TFI_COMMAND(on_writable_file, OnWritableFile);

// (file, offset, count)
TFI_COMMAND(read_from_file, [](const Datum& args) -> Datum {
  const LongWork long_work;
  std::string bytes(args[2].AsInt(), 0);
  bytes.resize(args[0].AsObject<ReadableFile>()->Read(args[1].AsInt(), bytes.data(), bytes.size()));
  return Datum::Bytes(std::move(bytes));
});

TFI_COMMAND(load_filesystem_plugin, [](const Datum& args) -> Datum {
  LoadFileSystemPlugin(args[0].AsString());
  return {};
});

TFI_COMMAND(registered_schemes, [](const Datum&) -> Datum { return RegisteredSchemes(); });

}  // namespace
}  // namespace tf
