// The system's calls for files and libraries. os_files_posix.cc and os_files_windows.cc implement
// them. Paths are UTF-8 on Windows. A call that fails returns -1, and sets errno.

#ifndef TENSORFLOW_CORE_PLATFORM_OS_FILES_H_
#define TENSORFLOW_CORE_PLATFORM_OS_FILES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tensorflow/core/platform/file_system.h"

namespace tf::os {

extern const bool kBackslashSeparates;

// These return a descriptor that child programs do not inherit.
int OpenForReading(const std::string& path);
// A new file gets the permissions of the file `like`, if one is named.
int OpenForWriting(const std::string& path, WriteMode mode, const std::string& like = "");

int64_t Read(int file, char* buffer, size_t count);
int64_t Write(int file, const char* buffer, size_t count);
int Seek(int file, int64_t offset);
int Truncate(int file, int64_t size);
int Sync(int file);
int Close(int file);

int Stat(const std::string& path, FileStatistics& statistics);
// With "." and "..".
int List(const std::string& path, std::vector<std::string>& names);
int MakeDirectory(const std::string& path);
int RemoveFile(const std::string& path);
int RemoveDirectory(const std::string& path);
int Rename(const std::string& from, const std::string& to);

bool IsLink(const std::string& path);
bool IsSameFile(const std::string& a, const std::string& b);

// Loads a library for good, which may call this library's C API. Null if it lacks the function.
// Fails with kNotFound if it cannot be loaded.
using AnyFunction = void (*)();
AnyFunction LoadFunction(const std::string& library, const char* name);
// The same for a library that is shipped with this one. If the process has none with that file's
// name, and none lies beside this one, it is looked for where the system keeps libraries.
AnyFunction LoadCompanion(const char* file, const char* name);

}  // namespace tf::os

#endif  // TENSORFLOW_CORE_PLATFORM_OS_FILES_H_
