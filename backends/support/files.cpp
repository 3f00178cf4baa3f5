#include "backends/support/files.h"

#include "backends/support/interrupt.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <fcntl.h>
#include <glob.h>
#include <mutex>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

namespace gpurepro {
namespace fs = std::filesystem;
namespace {

constexpr uintmax_t maxFileBytes = 256 << 20;

Error cannotWrite(const Path &path, std::error_code why) {
  return failed("cannot write " + path.string() + ": " + why.message(),
                why == std::errc::no_space_on_device ? "free some disk space and run again" : "");
}

Error writeInPlace(const Path &path, StringRef contents) {
  std::error_code why;
  llvm::raw_fd_ostream out(path.string(), why);
  if (!why) {
    out << contents;
    out.close();
    why = out.error();
    out.clear_error();
  }
  return why ? cannotWrite(path, why) : Error::success();
}

/// This process's share of the scratch area. Its lock tells a live owner from a killed one.
struct ScratchArea {
  Path folder;
  std::optional<FileLock> owned;

  Error claim() {
    Path area = cacheFolder() / "scratch";
    FileLock sweeping = TRY(FileLock::acquire(area / "sweep.lock", FileLock::Wait::Yes));
    for (const Path &other : listFolder(area)) {
      if (!isFolder(other))
        continue;
      if (Expected<FileLock> orphan = FileLock::acquire(other / "owner.lock", FileLock::Wait::No))
        removeTree(other);
      else
        llvm::consumeError(orphan.takeError());
    }
    llvm::SmallString<128> unique;
    if (std::error_code why = llvm::sys::fs::createUniqueDirectory((area / "run").c_str(), unique))
      return cannotWrite(area, why);
    folder = unique.c_str();
    owned.emplace(TRY(FileLock::acquire(folder / "owner.lock", FileLock::Wait::No)));
    return Error::success();
  }

  ~ScratchArea() {
    if (owned)
      removeTree(folder);
  }
};

} // namespace

Expected<std::string> readFile(const Path &path) {
  std::error_code why;
  uintmax_t size = fs::file_size(path, why);
  if (why)
    return badInput("cannot read " + path.string() + ": " + why.message());
  if (size > maxFileBytes)
    return badInput(path.string() + " is larger than the limit of 256 MiB");
  auto buffer = llvm::MemoryBuffer::getFile(path.string(), /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  if (!buffer)
    return badInput("cannot read " + path.string() + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

std::optional<std::string> readFileIfAny(const Path &path) {
  return llvm::expectedToStdOptional(readFile(path));
}

Error writeFile(const Path &path, StringRef contents) {
  TRY(makeFolder(path.parent_path()));
  llvm::SmallString<128> suffix;
  llvm::sys::fs::createUniquePath(".%%%%%%%%.partial", suffix, /*MakeAbsolute=*/false);
  Path aside = path.string() + suffix.c_str();
  llvm::scope_exit discard([&] { ::unlink(aside.c_str()); });
  TRY(writeInPlace(aside, contents));
  std::error_code why;
  fs::rename(aside, path, why);
  return why ? cannotWrite(path, why) : Error::success();
}

Error writeScript(const Path &path, StringRef contents) {
  TRY(writeFile(path, contents));
  std::error_code why;
  fs::permissions(path, static_cast<fs::perms>(0755), why);
  return why ? cannotWrite(path, why) : Error::success();
}

Error writeFiles(const Path &folder, const Files &files) {
  for (const auto &[name, contents] : files) {
    if (!staysInside(name))
      return badInput("the file name '" + name + "' leads out of its folder");
    TRY(makeFolder((folder / name).parent_path()));
    TRY(writeInPlace(folder / name, contents));
  }
  return Error::success();
}

Expected<Files> readFiles(const Path &folder, StringRef glob) {
  llvm::GlobPattern pattern = TRY(llvm::GlobPattern::create(glob, /*MaxSubPatterns=*/64));
  Files files;
  std::error_code why;
  if (fs::is_symlink(folder, why))
    return files;
  for (fs::recursive_directory_iterator entry(folder, why), end; !why && entry != end;
       entry.increment(why)) {
    std::string name = entry->path().lexically_relative(folder);
    if (!entry->is_symlink(why) && entry->is_regular_file(why) && pattern.match(name))
      files[name] = TRY(readFile(entry->path()));
  }
  return files;
}

Error makeFolder(const Path &path) {
  std::error_code why;
  if (!path.empty())
    fs::create_directories(path, why);
  return why ? cannotWrite(path, why) : Error::success();
}

void removeTree(const Path &path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

bool isFile(const Path &path) { return llvm::sys::fs::is_regular_file(path.c_str()); }

bool isFolder(const Path &path) { return llvm::sys::fs::is_directory(path.c_str()); }

Path realPath(const Path &path) {
  std::error_code why;
  Path absolute = fs::absolute(path, why);
  Path resolved = fs::weakly_canonical(absolute, why);
  if (why)
    resolved = absolute.lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool isInside(const Path &path, const Path &folder) {
  return staysInside(path.lexically_normal().lexically_relative(folder).string());
}

bool staysInside(StringRef relativePath) {
  Path path = relativePath.str();
  return !path.empty() && path.is_relative() && !relativePath.contains('\0') &&
         std::find(path.begin(), path.end(), "..") == path.end();
}

std::vector<Path> listFolder(const Path &folder) {
  std::vector<Path> entries;
  std::error_code why;
  for (fs::directory_iterator entry(folder, why), end; !why && entry != end; entry.increment(why))
    entries.push_back(entry->path());
  std::sort(entries.begin(), entries.end());
  return entries;
}

std::vector<Path> globPaths(const Path &pattern) {
  glob_t matches{};
  ::glob(pattern.c_str(), GLOB_BRACE, nullptr, &matches);
  std::vector<Path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  ::globfree(&matches);
  return paths;
}

std::string environmentValue(const char *name) { return StringRef(std::getenv(name)).str(); }

Path cacheFolder() {
  static const Path folder = [] {
    llvm::SmallString<128> base;
    llvm::sys::path::cache_directory(base);
    // An empty XDG_CACHE_HOME means unset, but LLVM's helper would take it for the current folder.
    if (base.empty() && llvm::sys::path::home_directory(base))
      base += "/.cache";
    return realPath(Path(base.c_str()) / "gpurepro");
  }();
  return folder;
}

Path ownProgram() { return realPath("/proc/self/exe"); }

Path helperProgram(StringRef name) {
  static const Path folder = ownProgram().parent_path().parent_path() / "libexec/gpurepro";
  return folder / name.str();
}

Expected<FileLock> FileLock::acquire(const Path &path, Wait wait) {
  TRY(makeFolder(path.parent_path()));
  FileLock lock(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (lock.descriptor < 0)
    return cannotWrite(path, llvm::errnoAsErrorCode());
  while (::flock(lock.descriptor, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK)
      return failed("cannot lock " + path.string() + ": " + llvm::errnoAsErrorCode().message());
    if (wait == Wait::No)
      return unavailable("another gpurepro holds " + path.string(), "wait for it to finish");
    TRY(checkInterrupt());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return lock;
}

FileLock::~FileLock() {
  if (descriptor >= 0)
    ::close(descriptor);
}

Expected<ScratchFolder> ScratchFolder::create() {
  static std::mutex mutex;
  static ScratchArea area;
  static unsigned made = 0;
  std::lock_guard guard(mutex);
  if (!area.owned)
    TRY(area.claim());
  Path folder = area.folder / std::to_string(++made);
  TRY(makeFolder(folder));
  return ScratchFolder(folder);
}

ScratchFolder::~ScratchFolder() {
  if (!folder.empty())
    removeTree(folder);
}

} // namespace gpurepro
