#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "tensorflow/core/platform/os_files.h"

namespace tf::os {

const bool kBackslashSeparates = false;

int OpenForReading(const std::string& path) { return open(path.c_str(), O_RDONLY | O_CLOEXEC); }

int OpenForWriting(const std::string& path, WriteMode mode, const std::string& like) {
  constexpr int kFlags[] = {O_CREAT | O_TRUNC, O_CREAT | O_APPEND, O_CREAT | O_EXCL, 0};
  struct stat model;
  const mode_t permissions = stat(like.c_str(), &model) == 0 ? model.st_mode & 0777 : 0666;
  return open(path.c_str(), O_WRONLY | O_CLOEXEC | kFlags[static_cast<int>(mode)], permissions);
}

int64_t Read(int file, char* buffer, size_t count) { return read(file, buffer, count); }

int64_t Write(int file, const char* buffer, size_t count) { return write(file, buffer, count); }

int Seek(int file, int64_t offset) { return lseek(file, offset, SEEK_SET) < 0 ? -1 : 0; }

int Truncate(int file, int64_t size) { return ftruncate(file, size); }

int Sync(int file) { return fsync(file); }

int Close(int file) { return close(file); }

int Stat(const std::string& path, FileStatistics& statistics) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0) return -1;
#ifdef __APPLE__
  const timespec time = status.st_mtimespec;
#else
  const timespec time = status.st_mtim;
#endif
  statistics = {status.st_size, int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec,
                S_ISDIR(status.st_mode)};
  return 0;
}

int List(const std::string& path, std::vector<std::string>& names) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path.c_str()), closedir);
  if (directory == nullptr) return -1;
  for (;;) {
    errno = 0;
    const dirent* entry = readdir(directory.get());
    if (entry == nullptr) return errno == 0 ? 0 : -1;
    names.emplace_back(entry->d_name);
  }
}

int MakeDirectory(const std::string& path) { return mkdir(path.c_str(), 0777); }

int RemoveFile(const std::string& path) { return unlink(path.c_str()); }

int RemoveDirectory(const std::string& path) { return rmdir(path.c_str()); }

int Rename(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str());
}

bool IsLink(const std::string& path) {
  struct stat status;
  return lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
}

bool IsSameFile(const std::string& a, const std::string& b) {
  struct stat x, y;
  return stat(a.c_str(), &x) == 0 && stat(b.c_str(), &y) == 0 && x.st_dev == y.st_dev &&
         x.st_ino == y.st_ino;
}

static AnyFunction FunctionIn(const std::string& library, const char* name) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) Fail(Code::kNotFound, "it cannot be loaded: ", std::string(dlerror()));
  return reinterpret_cast<AnyFunction>(dlsym(handle, name));
}

AnyFunction LoadFunction(const std::string& library, const char* name) {
  // Python loads this library privately, where one that was not linked to it would not see it.
  if (Dl_info self; dladdr(&kBackslashSeparates, &self) != 0)
    dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  // Without a slash, it would be looked for everywhere but here.
  const std::string path = library.find('/') == library.npos ? "./" + library : library;
  return FunctionIn(path, name);
}

AnyFunction LoadCompanion(const char* file, const char* name) {
  Dl_info self;
  if (dlopen(file, RTLD_NOW | RTLD_NOLOAD) == nullptr && dladdr(&kBackslashSeparates, &self) != 0) {
    const std::string beside = JoinPath(DirectoryOf(self.dli_fname), file);
    if (access(beside.c_str(), F_OK) == 0) return FunctionIn(beside, name);
  }
  return FunctionIn(file, name);
}

}  // namespace tf::os
