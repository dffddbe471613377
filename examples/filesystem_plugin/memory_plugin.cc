// A filesystem plugin for memory://, whose files last as long as the process. It has the basic
// operations and an atomic rename, and leaves the others to their defaults. See
// docs/framework/files.md.

#include <tensorflow/c/experimental/filesystem/filesystem_interface.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace {

struct Node {
  bool is_directory = false;
  std::string bytes;
  std::chrono::system_clock::time_point changed = std::chrono::system_clock::now();
};

using NodePtr = std::shared_ptr<Node>;
using Tree = std::map<std::string, NodePtr>;  // By path, such as "/a/b".

std::mutex mutex;  // For all trees and nodes.

Tree& TreeOf(const TF_Filesystem* system) { return *static_cast<Tree*>(system->plugin_filesystem); }

template <typename File>
Node& NodeOf(const File* file) {
  return **static_cast<NodePtr*>(file->plugin_file);
}

std::string ParentOf(const std::string& path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash > 0 ? slash : 1);
}

enum class Kind { kAny, kFile, kDirectory };

// Null, with the status set, unless there is such a node.
NodePtr Find(const TF_Filesystem* system, const std::string& path, Kind kind, TF_Status* status) {
  const auto found = TreeOf(system).find(path);
  if (found == TreeOf(system).end()) {
    TF_SetStatus(status, TF_NOT_FOUND, "no such file or directory");
  } else if (kind != Kind::kAny && found->second->is_directory != (kind == Kind::kDirectory)) {
    TF_SetStatus(status, TF_FAILED_PRECONDITION,
                 kind == Kind::kFile ? "is a directory" : "not a directory");
  } else {
    TF_SetStatus(status, TF_OK, "");
    return found->second;
  }
  return nullptr;
}

bool CanHoldFile(const TF_Filesystem* system, const std::string& path, TF_Status* status) {
  return TreeOf(system).count(path) > 0
             ? Find(system, path, Kind::kFile, status) != nullptr
             : Find(system, ParentOf(path), Kind::kDirectory, status) != nullptr;
}

std::vector<std::string> NamesIn(const TF_Filesystem* system, const std::string& directory) {
  std::vector<std::string> names;
  for (const auto& [path, node] : TreeOf(system)) {
    if (path != "/" && ParentOf(path) == directory)
      names.push_back(path.substr(path.rfind('/') + 1));
  }
  return names;
}

int64_t Read(const TF_RandomAccessFile* file, uint64_t offset, size_t n, char* buffer,
             TF_Status* status) {
  const std::lock_guard lock(mutex);
  const std::string& bytes = NodeOf(file).bytes;
  const size_t count = offset < bytes.size() ? bytes.copy(buffer, n, offset) : 0;
  TF_SetStatus(status, count < n ? TF_OUT_OF_RANGE : TF_OK, "the file ends");
  return count;
}

void Append(const TF_WritableFile* file, const char* buffer, size_t n, TF_Status* status) {
  const std::lock_guard lock(mutex);
  NodeOf(file).bytes.append(buffer, n);
  NodeOf(file).changed = std::chrono::system_clock::now();
  TF_SetStatus(status, TF_OK, "");
}

void OpenToRead(const TF_Filesystem* system, const char* path, TF_RandomAccessFile* file,
                TF_Status* status) {
  const std::lock_guard lock(mutex);
  if (NodePtr node = Find(system, path, Kind::kFile, status)) file->plugin_file = new NodePtr(node);
}

template <bool appends>
void OpenToWrite(const TF_Filesystem* system, const char* path, TF_WritableFile* file,
                 TF_Status* status) {
  const std::lock_guard lock(mutex);
  if (!CanHoldFile(system, path, status)) return;
  NodePtr& node = TreeOf(system)[path];
  if (node == nullptr || !appends) node = std::make_shared<Node>();
  file->plugin_file = new NodePtr(node);
}

void MakeDirectory(const TF_Filesystem* system, const char* path, TF_Status* status) {
  const std::lock_guard lock(mutex);
  if (TreeOf(system).count(path) > 0) return TF_SetStatus(status, TF_ALREADY_EXISTS, "it exists");
  if (Find(system, ParentOf(path), Kind::kDirectory, status))
    TreeOf(system)[path] = std::make_shared<Node>(Node{true, ""});
}

template <Kind kind>
void Delete(const TF_Filesystem* system, const char* path, TF_Status* status) {
  const std::lock_guard lock(mutex);
  if (!Find(system, path, kind, status)) return;
  if (!NamesIn(system, path).empty())
    return TF_SetStatus(status, TF_FAILED_PRECONDITION, "it is not empty");
  if (std::strcmp(path, "/") != 0) TreeOf(system).erase(path);
}

void Rename(const TF_Filesystem* system, const char* from, const char* to, TF_Status* status) {
  const std::lock_guard lock(mutex);
  const NodePtr node = Find(system, from, Kind::kFile, status);
  if (node == nullptr || !CanHoldFile(system, to, status)) return;
  TreeOf(system).erase(from);
  TreeOf(system)[to] = node;
}

void Stat(const TF_Filesystem* system, const char* path, TF_FileStatistics* stats,
          TF_Status* status) {
  const std::lock_guard lock(mutex);
  if (const NodePtr node = Find(system, path, Kind::kAny, status)) {
    stats->length = node->bytes.size();
    stats->mtime_nsec = std::chrono::nanoseconds(node->changed.time_since_epoch()).count();
    stats->is_directory = node->is_directory;
  }
}

// What is handed over must suit plugin_memory_free.
template <typename T>
T* Zeros(size_t count = 1) {
  return static_cast<T*>(std::calloc(count, sizeof(T)));
}

int List(const TF_Filesystem* system, const char* path, char*** entries, TF_Status* status) {
  const std::lock_guard lock(mutex);
  if (!Find(system, path, Kind::kDirectory, status)) return -1;
  const std::vector<std::string> names = NamesIn(system, path);
  *entries = Zeros<char*>(names.size());
  for (size_t i = 0; i < names.size(); ++i) (*entries)[i] = strdup(names[i].c_str());
  return static_cast<int>(names.size());
}

}  // namespace

void TF_InitPlugin(TF_FilesystemPluginInfo* info) {
  info->plugin_memory_allocate = std::malloc;
  info->plugin_memory_free = std::free;
  info->num_schemes = 1;
  TF_FilesystemPluginOps& ops = *(info->ops = Zeros<TF_FilesystemPluginOps>());
  TF_SetFilesystemVersionMetadata(&ops);
  ops.scheme = strdup("memory");

  const auto release = [](auto* file) { delete static_cast<NodePtr*>(file->plugin_file); };
  ops.random_access_file_ops = Zeros<TF_RandomAccessFileOps>();
  ops.random_access_file_ops->cleanup = release;
  ops.random_access_file_ops->read = Read;
  ops.writable_file_ops = Zeros<TF_WritableFileOps>();
  ops.writable_file_ops->cleanup = release;
  ops.writable_file_ops->append = Append;
  ops.writable_file_ops->close = [](const TF_WritableFile*, TF_Status* status) {
    TF_SetStatus(status, TF_OK, "");
  };

  TF_FilesystemOps& table = *(ops.filesystem_ops = Zeros<TF_FilesystemOps>());
  table.init = [](TF_Filesystem* system, TF_Status* status) {
    system->plugin_filesystem = new Tree{{"/", std::make_shared<Node>(Node{true, ""})}};
    TF_SetStatus(status, TF_OK, "");
  };
  table.cleanup = [](TF_Filesystem* system) { delete &TreeOf(system); };
  table.new_random_access_file = OpenToRead;
  table.new_writable_file = OpenToWrite<false>;
  table.new_appendable_file = OpenToWrite<true>;
  table.create_dir = MakeDirectory;
  table.delete_file = Delete<Kind::kFile>;
  table.delete_dir = Delete<Kind::kDirectory>;
  table.rename_file = Rename;
  table.path_exists = [](const TF_Filesystem* system, const char* path, TF_Status* status) {
    TF_FileStatistics unused;
    Stat(system, path, &unused, status);
  };
  table.stat = Stat;
  table.get_children = List;
}
