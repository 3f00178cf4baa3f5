// Files and folders, with failures as values.
#pragma once

#include "backends/support/problem.h"

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

namespace gpurepro {

using Path = std::filesystem::path;
/// File contents by relative path.
using Files = std::map<std::string, std::string>;

/// Refuses what is not a regular file, or is larger than 256 MiB.
Expected<std::string> readFile(const Path &path);
/// For a file whose absence is no error.
std::optional<std::string> readFileIfAny(const Path &path);
/// Writes aside and renames, so a reader sees the old contents or the new. Makes the folders.
Error writeFile(const Path &path, StringRef contents);
/// `writeFile`, and makes it executable.
Error writeScript(const Path &path, StringRef contents);
/// Writes in place, for scratch folders. Refuses a name that leaves `folder`.
Error writeFiles(const Path &folder, const Files &files);
/// The regular files under `folder` whose relative path matches `glob`. Follows no link.
Expected<Files> readFiles(const Path &folder, StringRef glob = "*");
Error makeFolder(const Path &path);
void removeTree(const Path &path);

bool isFile(const Path &path);
bool isFolder(const Path &path);
/// Absolute, with links resolved as far as the path exists.
Path realPath(const Path &path);
/// Compares the paths as written; resolve links first where they matter.
bool isInside(const Path &path, const Path &folder);
/// True for a relative path with no `..` in it.
bool staysInside(StringRef relativePath);
/// Sorted; empty for a folder that cannot be read.
std::vector<Path> listFolder(const Path &folder);
/// The paths that match a shell pattern, sorted.
std::vector<Path> globPaths(const Path &pattern);

/// Empty when unset.
std::string environmentValue(const char *name);
/// `$XDG_CACHE_HOME/gpurepro`.
Path cacheFolder();
/// This program's own file.
Path ownProgram();
/// One of the programs that ship beside gpurepro.
Path helperProgram(StringRef name);

/// An exclusive advisory lock, released by the kernel however the process ends.
class FileLock {
public:
  enum class Wait { Yes, No };
  /// With `Wait::No`, a lock that another holds is `Unavailable`.
  static Expected<FileLock> acquire(const Path &path, Wait wait);
  FileLock(FileLock &&other) noexcept : descriptor(std::exchange(other.descriptor, -1)) {}
  ~FileLock();

private:
  explicit FileLock(int descriptor) : descriptor(descriptor) {}
  int descriptor;
};

/// A folder under the cache, removed with this object, or by the next run after a kill.
class ScratchFolder {
public:
  static Expected<ScratchFolder> create();
  ScratchFolder(ScratchFolder &&other) noexcept : folder(std::exchange(other.folder, {})) {}
  ~ScratchFolder();
  const Path &path() const { return folder; }

private:
  explicit ScratchFolder(Path folder) : folder(std::move(folder)) {}
  Path folder;
};

} // namespace gpurepro
