#include <dirent.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <cerrno>
#include <cstdio>

#undef RemoveDirectory

#include "tensorflow/core/platform/os_files.h"

namespace tf::os {
namespace {

std::wstring Wide(const std::string& text) {
  std::wstring wide(text.size(), 0);
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string Narrow(const wchar_t* wide) {
  char text[4 * MAX_PATH] = "";
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, nullptr, nullptr);
  return text;
}

// For the result of a call that does not set errno.
int Outcome(bool succeeded) {
  if (succeeded) return 0;
  const DWORD error = GetLastError();
  errno = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND     ? ENOENT
          : error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION ? EACCES
                                                                             : EIO;
  return -1;
}

// Of what the path leads to, through any links.
bool Describe(const std::string& path, BY_HANDLE_FILE_INFORMATION& facts) {
  const HANDLE file =
      CreateFileW(Wide(path).c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (file == INVALID_HANDLE_VALUE) return false;
  const bool succeeded = GetFileInformationByHandle(file, &facts);
  CloseHandle(file);
  return succeeded;
}

int64_t Joined(DWORD high, DWORD low) { return int64_t{high} << 32 | low; }

}  // namespace

const bool kBackslashSeparates = true;

int OpenForReading(const std::string& path) {
  return _wopen(Wide(path).c_str(), _O_RDONLY | _O_BINARY | _O_NOINHERIT);
}

int OpenForWriting(const std::string& path, WriteMode mode, const std::string&) {
  constexpr int kFlags[] = {_O_CREAT | _O_TRUNC, _O_CREAT | _O_APPEND, _O_CREAT | _O_EXCL, 0};
  return _wopen(Wide(path).c_str(),
                _O_WRONLY | _O_BINARY | _O_NOINHERIT | kFlags[static_cast<int>(mode)],
                _S_IREAD | _S_IWRITE);
}

int64_t Read(int file, char* buffer, size_t count) { return _read(file, buffer, count); }

int64_t Write(int file, const char* buffer, size_t count) { return _write(file, buffer, count); }

int Seek(int file, int64_t offset) { return _lseeki64(file, offset, SEEK_SET) < 0 ? -1 : 0; }

int Truncate(int file, int64_t size) { return _chsize_s(file, size) == 0 ? 0 : -1; }

int Sync(int file) { return _commit(file); }

int Close(int file) { return _close(file); }

int Stat(const std::string& path, FileStatistics& statistics) {
  constexpr int64_t kTicksBefore1970 = 116'444'736'000'000'000;
  BY_HANDLE_FILE_INFORMATION facts;
  if (!Describe(path, facts)) return Outcome(false);
  const FILETIME time = facts.ftLastWriteTime;
  statistics = {Joined(facts.nFileSizeHigh, facts.nFileSizeLow),
                (Joined(time.dwHighDateTime, time.dwLowDateTime) - kTicksBefore1970) * 100,
                (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0};
  return 0;
}

int List(const std::string& path, std::vector<std::string>& names) {
  const std::unique_ptr<_WDIR, int (*)(_WDIR*)> directory(_wopendir(Wide(path).c_str()),
                                                          _wclosedir);
  if (directory == nullptr) return -1;
  while (const _wdirent* entry = _wreaddir(directory.get())) names.push_back(Narrow(entry->d_name));
  return 0;
}

int MakeDirectory(const std::string& path) { return _wmkdir(Wide(path).c_str()); }

int RemoveFile(const std::string& path) {
  // A link to a directory is itself a directory.
  return IsLink(path) && RemoveDirectory(path) == 0 ? 0 : _wunlink(Wide(path).c_str());
}

int RemoveDirectory(const std::string& path) { return _wrmdir(Wide(path).c_str()); }

int Rename(const std::string& from, const std::string& to) {
  return Outcome(MoveFileExW(Wide(from).c_str(), Wide(to).c_str(), MOVEFILE_REPLACE_EXISTING));
}

bool IsLink(const std::string& path) {
  const DWORD attributes = GetFileAttributesW(Wide(path).c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT);
}

bool IsSameFile(const std::string& a, const std::string& b) {
  BY_HANDLE_FILE_INFORMATION x, y;
  return Describe(a, x) && Describe(b, y) && x.dwVolumeSerialNumber == y.dwVolumeSerialNumber &&
         x.nFileIndexHigh == y.nFileIndexHigh && x.nFileIndexLow == y.nFileIndexLow;
}

AnyFunction LoadFunction(const std::string& library, const char* name) {
  const HMODULE module = LoadLibraryW(Wide(library).c_str());
  if (module == nullptr)
    Fail(Code::kNotFound, "it cannot be loaded: Windows error ", int64_t{GetLastError()});
  return reinterpret_cast<AnyFunction>(GetProcAddress(module, name));
}

AnyFunction LoadCompanion(const char* file, const char* name) { return LoadFunction(file, name); }

}  // namespace tf::os
