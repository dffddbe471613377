#include "tensorflow/c/plugin_file_system.h"

#include "tensorflow/c/objects.h"

namespace tf {
namespace {

// For one call of an operation. Check throws what it has reported.
struct Outcome : TF_Status {
  explicit Outcome(const std::string& path) : path(path) {}

  void Check() const {
    if (code == TF_OK) return;
    const bool is_known = code > TF_OK && code <= TF_UNAUTHENTICATED;
    Fail(is_known ? static_cast<Code>(code) : Code::kUnknown, path, "; ", message);
  }

  const std::string& path;
};

[[noreturn]] void FailToFind(const char* operation, const std::string& path) {
  Fail(Code::kUnimplemented, path, "; its filesystem plugin has no ", operation);
}

#define NEEDED(table, operation, path) \
  ((table).operation != nullptr ? (table).operation : (FailToFind(#operation, path), nullptr))

class PluginReader final : public ReadableFile {
 public:
  PluginReader(const TF_RandomAccessFileOps& ops, TF_RandomAccessFile file, std::string path)
      : ops_(ops), file_(file), path_(std::move(path)) {}
  ~PluginReader() override { ops_.cleanup(&file_); }

  size_t Read(int64_t offset, char* buffer, size_t count) override {
    Outcome outcome(path_);
    const int64_t read = NEEDED(ops_, read, path_)(&file_, offset, count, buffer, &outcome);
    if (outcome.code == TF_OUT_OF_RANGE && read <= 0) return 0;
    if (outcome.code != TF_OUT_OF_RANGE) outcome.Check();
    if (static_cast<uint64_t>(read) <= count) return read;
    Fail(Code::kInternal, path_, "; its filesystem plugin read ", read, " bytes of ", count);
  }

 private:
  const TF_RandomAccessFileOps& ops_;
  TF_RandomAccessFile file_;
  const std::string path_;
};

class PluginWriter final : public WritableFile {
 public:
  PluginWriter(const TF_WritableFileOps& ops, TF_WritableFile file, std::string path)
      : ops_(ops), file_(file), path_(std::move(path)) {}
  ~PluginWriter() override { ops_.cleanup(&file_); }

  void Write(std::string_view bytes) override {
    Outcome outcome(path_);
    NEEDED(ops_, append, path_)(&file_, bytes.data(), bytes.size(), &outcome);
    outcome.Check();
  }

  void Seek(int64_t) override { FailToFind("way to write before the end", path_); }
  void Truncate(int64_t) override { FailToFind("way to truncate", path_); }
  void Flush() override { Call(ops_.flush); }
  void Sync() override { Call(ops_.sync); }
  void Close() override { Call(ops_.close); }

 private:
  void Call(void (*operation)(const TF_WritableFile*, TF_Status*)) {
    Outcome outcome(path_);
    if (operation != nullptr) operation(&file_, &outcome);
    outcome.Check();
  }

  const TF_WritableFileOps& ops_;
  TF_WritableFile file_;
  const std::string path_;
};

// Of a path that is empty, or starts with a slash.
std::string Cleaned(std::string_view path) {
  std::string cleaned;
  while (!path.empty()) {
    path.remove_prefix(1);
    const std::string_view part = path.substr(0, path.find('/'));
    path.remove_prefix(part.size());
    if (part == "..") {
      cleaned.resize(cleaned.empty() ? 0 : cleaned.rfind('/'));
    } else if (!part.empty() && part != ".") {
      (cleaned += '/') += part;
    }
  }
  return cleaned.empty() ? "/" : cleaned;
}

class PluginFileSystem final : public FileSystem {
 public:
  explicit PluginFileSystem(const PluginTables& tables) : tables_(tables) {
    const std::string what = "its init failed";
    Outcome outcome(what);
    ops_.init(&system_, &outcome);
    outcome.Check();
  }
  ~PluginFileSystem() override { ops_.cleanup(&system_); }

  std::unique_ptr<ReadableFile> OpenForReading(Path path) override {
    TF_RandomAccessFile file{};
    Call(NEEDED(ops_, new_random_access_file, path), path, &file);
    return std::make_unique<PluginReader>(tables_.readable, file, path);
  }

  std::unique_ptr<WritableFile> OpenForWriting(Path path, WriteMode mode) override {
    if (mode > WriteMode::kAppend) FailToFind("modes 'x' and 'r+'", path);
    TF_WritableFile file{};
    Call(mode == WriteMode::kAppend ? NEEDED(ops_, new_appendable_file, path)
                                    : NEEDED(ops_, new_writable_file, path),
         path, &file);
    return std::make_unique<PluginWriter>(tables_.writable, file, path);
  }

  FileStatistics Stat(Path path) override {
    TF_FileStatistics found{};
    Call(NEEDED(ops_, stat, path), path, &found);
    return {found.length, found.mtime_nsec, found.is_directory};
  }

  bool Exists(Path path) override {
    return IfPresent([&] {
      ops_.path_exists != nullptr ? Call(ops_.path_exists, path) : void(Stat(path));
      return true;
    });
  }

  bool IsDirectory(Path path) override {
    return IfPresent([&] {
      return ops_.is_directory != nullptr ? Call(ops_.is_directory, path) : Stat(path).is_directory;
    });
  }

  int64_t Size(Path path) override {
    return ops_.get_file_size != nullptr ? Call(ops_.get_file_size, path) : Stat(path).length;
  }

  std::vector<std::string> List(Path path) override {
    char** names = nullptr;
    const int count = Call(NEEDED(ops_, get_children, path), path, &names);
    return Take(names, count);
  }

  std::vector<std::string> Match(Path pattern) override {
    if (ops_.get_matching_paths == nullptr) return FileSystem::Match(pattern);
    Outcome outcome(pattern);
    char** paths = nullptr;
    const int count = ops_.get_matching_paths(&system_, pattern.c_str(), &paths, &outcome);
    outcome.Check();
    return Take(paths, count);
  }

  void MakeDirectory(Path path) override { Call(NEEDED(ops_, create_dir, path), path); }
  void RemoveFile(Path path) override { Call(NEEDED(ops_, delete_file, path), path); }
  void RemoveDirectory(Path path) override { Call(NEEDED(ops_, delete_dir, path), path); }

  void MakeDirectories(Path path) override {
    if (ops_.recursively_create_dir == nullptr) return FileSystem::MakeDirectories(path);
    Call(ops_.recursively_create_dir, path);
  }

  void RemoveTree(Path path) override {
    if (ops_.delete_recursively == nullptr) return FileSystem::RemoveTree(path);
    uint64_t files = 0, directories = 0;
    Call(ops_.delete_recursively, path, &files, &directories);
    if (files + directories > 0) Fail(Code::kPermissionDenied, path, "; not all was deleted");
  }

  void Rename(Path from, Path to) override {
    if (IsSame(from, to)) return;
    if (ops_.rename_file == nullptr) return FileSystem::Rename(from, to);
    Call(ops_.rename_file, from, Translated(to).c_str());
  }

  void Copy(Path from, Path to) override {
    if (IsSame(from, to)) return;
    if (ops_.copy_file == nullptr) return FileSystem::Copy(from, to);
    Call(ops_.copy_file, from, Translated(to).c_str());
  }

 private:
  std::string Translated(Path path) const {
    if (ops_.translate_name == nullptr) return Cleaned(Uri(path).path);
    const std::unique_ptr<char, void (*)(void*)> name(ops_.translate_name(&system_, path.c_str()),
                                                      tables_.free);
    if (name == nullptr) Fail(Code::kInternal, path, "; its filesystem plugin has no name for it");
    return name.get();
  }

  // A copy of a file onto itself would empty it.
  bool IsSame(Path a, Path b) { return Translated(a) == Translated(b) && Exists(a); }

  template <typename Operation, typename... Args>
  auto Call(Operation operation, Path path, Args... args)
      -> decltype(operation(nullptr, "", args..., nullptr)) {
    Outcome outcome(path);
    const auto call = [&] {
      return operation(&system_, Translated(path).c_str(), args..., &outcome);
    };
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
      outcome.Check();
    } else {
      const auto result = call();
      outcome.Check();
      return result;
    }
  }

  static bool IfPresent(FunctionRef<bool()> ask) {
    try {
      return ask();
    } catch (const Error& error) {
      if (error.code() != Code::kNotFound && error.code() != Code::kFailedPrecondition) throw;
      return false;
    }
  }

  std::vector<std::string> Take(char** entries, int count) const {
    std::vector<std::string> texts;
    if (entries == nullptr) return texts;
    for (int i = 0; i < count; ++i) {
      texts.emplace_back(entries[i]);
      tables_.free(entries[i]);
    }
    tables_.free(entries);
    return texts;
  }

  const PluginTables tables_;
  const TF_FilesystemOps& ops_ = tables_.system;
  TF_Filesystem system_{};
};

}  // namespace

std::unique_ptr<FileSystem> NewPluginFileSystem(const PluginTables& tables) {
  return std::make_unique<PluginFileSystem>(tables);
}

}  // namespace tf
