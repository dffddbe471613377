#include "tensorflow/core/platform/file_system.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "tensorflow/core/platform/os_files.h"

namespace tf {
namespace {

// A list that only grows, so that looking a scheme up takes no lock.
struct Registration {
  std::string scheme;
  FileSystem* system;
  const Registration* next;
};

std::atomic<const Registration*>& Registrations() {
  static std::atomic<const Registration*> first = [] {
    FileSystem* local = NewLocalFileSystem().release();
    return new Registration{"", local, new Registration{"file", local, nullptr}};
  }();
  return first;
}

FileSystem* Find(std::string_view scheme) {
  for (const Registration* entry = Registrations(); entry != nullptr; entry = entry->next) {
    if (entry->scheme == scheme) return entry->system;
  }
  return nullptr;
}

const char* Separators() { return os::kBackslashSeparates ? "/\\" : "/"; }

}  // namespace

Uri::Uri(std::string_view text) : path(text) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  const auto is_allowed = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '.' || c == '+' || c == '-';
  };
  const size_t length = std::ranges::find_if_not(text, is_allowed) - text.begin();
  if (!text.substr(length).starts_with("://") || !is_letter(text[0])) return;
  scheme = text.substr(0, length);
  text.remove_prefix(length + 3);
  host = text.substr(0, text.find('/'));
  path = text.substr(host.size());
}

std::string DirectoryOf(const std::string& path) {
  const std::string_view rest = Uri(path).path;
  const size_t slash = rest.find_last_of(Separators());
  const size_t kept = slash == rest.npos ? 0 : std::max<size_t>(slash, 1);
  return path.substr(0, path.size() - rest.size() + kept);
}

std::string JoinPath(const std::string& directory, std::string_view name) {
  return Join({directory, directory.empty() || directory.ends_with('/') ? "" : "/", name});
}

FileSystem& FileSystemOf(const std::string& path) {
  Require(path.find('\0') == path.npos, "a path must not have a zero byte, but one follows '",
          std::string_view(path.c_str()), "'");
  const std::string_view scheme = Uri(path).scheme;
  if (FileSystem* system = Find(scheme)) return *system;
  // The rest of a URI may hold a password.
  Fail(Code::kUnimplemented, "File system scheme '", scheme,
       "' not implemented. Load a plugin for it with tf.experimental.register_filesystem_plugin");
}

void RegisterFileSystems(std::vector<std::pair<std::string, std::unique_ptr<FileSystem>>> systems) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  for (size_t i = 0; i < systems.size(); ++i) {
    const std::string& scheme = systems[i].first;
    bool is_taken = Find(scheme) != nullptr;
    for (size_t j = 0; j < i; ++j) is_taken |= systems[j].first == scheme;
    if (is_taken) Fail(Code::kAlreadyExists, "the scheme '", scheme, "' is already registered");
    Require(Uri(scheme + "://").scheme == scheme, "'", scheme,
            "' is not a scheme: a letter, and then letters, digits, '+', '-' or '.'");
  }
  for (auto& [scheme, system] : systems)
    Registrations() = new Registration{scheme, system.release(), Registrations()};
}

std::vector<std::string> RegisteredSchemes() {
  std::vector<std::string> schemes;
  for (const Registration* entry = Registrations(); entry != nullptr; entry = entry->next)
    schemes.push_back(entry->scheme);
  return schemes;
}

void FileSystem::MakeDirectories(Path path) {
  std::vector<std::string> missing;
  for (std::string at = path; !Uri(at).path.empty() && !IsDirectory(at); at = DirectoryOf(at)) {
    if (!missing.empty() && at == missing.back()) break;
    missing.push_back(at);
  }
  for (; !missing.empty(); missing.pop_back()) {
    try {
      MakeDirectory(missing.back());
    } catch (const Error& error) {
      if (IsDirectory(missing.back())) continue;  // Somebody else was quicker.
      if (error.code() != Code::kAlreadyExists) throw;
      Fail(Code::kFailedPrecondition, missing.back(), " is not a directory");
    }
  }
}

void FileSystem::RemoveTree(Path path) {
  // With a slash at its end, the name of a link would stand for its target.
  if (path.ends_with('/') && Uri(path).path.size() > 1) return RemoveTree(DirectoryOf(path));
  if (IsLink(path) || !IsDirectory(path)) return RemoveFile(path);
  for (const std::string& name : List(path)) RemoveTree(JoinPath(path, name));
  RemoveDirectory(path);
}

void FileSystem::Rename(Path from, Path to) {
  Copy(from, to);
  RemoveFile(from);
}

void FileSystem::Copy(Path from, Path to) {
  const auto source = OpenForReading(from);
  CopyContents(*source, *OpenForWriting(to, WriteMode::kReplace));
}

void CopyContents(ReadableFile& from, WritableFile& to) {
  std::string buffer(1 << 18, 0);
  for (int64_t offset = 0; size_t count = from.Read(offset, buffer.data(), buffer.size());
       offset += count) {
    to.Write({buffer.data(), count});
  }
  to.Close();
}

void CopyAcross(const std::string& from, const std::string& to) {
  FileSystem &source = FileSystemOf(from), &target = FileSystemOf(to);
  if (&source == &target) return source.Copy(from, to);
  const auto file = source.OpenForReading(from);
  CopyContents(*file, *target.OpenForWriting(to, WriteMode::kReplace));
}

std::string ReadWholeFile(const std::string& path) {
  FileSystem& system = FileSystemOf(path);
  const auto file = system.OpenForReading(path);
  // The size is only a hint: a pipe has none, and a file may grow.
  std::string bytes(system.Size(path) + 1, 0);
  size_t size = 0;
  while (const size_t count = file->Read(size, bytes.data() + size, bytes.size() - size)) {
    size += count;
    if (size == bytes.size()) bytes.resize(2 * size + 4096);
  }
  bytes.resize(size);
  return bytes;
}

void MakeDirectoriesFor(const std::string& file) {
  FileSystemOf(file).MakeDirectories(DirectoryOf(file));
}

}  // namespace tf
