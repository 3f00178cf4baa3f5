#include "reproducer/upkeep/cache.h"

#include "backends/toolchain/sources/conda.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <sys/stat.h>

namespace gpurepro {
namespace {
namespace fs = std::filesystem;

constexpr std::array outcomeFolders = {"outcomes", "memo"};

/// Follows no link. Files may come and go meanwhile.
void walk(const Path &folder, llvm::function_ref<void(const Path &, const struct stat &)> visit) {
  std::error_code why;
  for (fs::recursive_directory_iterator entry(folder, why), end; !why && entry != end;
       entry.increment(why))
    if (struct stat facts = {}; ::lstat(entry->path().c_str(), &facts) == 0)
      visit(entry->path(), facts);
}

} // namespace

CacheUsage measureCache() {
  llvm::DenseSet<ino_t> shared;
  auto bytesUnder = [&](const Path &folder) {
    constexpr uint64_t blockBytes = 512;
    uint64_t bytes = 0;
    walk(folder, [&](const Path &, const struct stat &facts) {
      if (facts.st_nlink == 1 || shared.insert(facts.st_ino).second)
        bytes += facts.st_blocks * blockBytes;
    });
    return bytes;
  };
  CacheUsage usage = {.toolchains = bytesUnder(CondaSource::folder()),
                      .downloads = bytesUnder(CondaSource::packageFolder()),
                      .scratch = bytesUnder(cacheFolder() / "scratch")};
  for (const char *name : outcomeFolders)
    usage.outcomes += bytesUnder(cacheFolder() / name);
  return usage;
}

std::string describeBytes(uint64_t bytes) {
  return bytes >= 1'000'000'000 ? llvm::formatv("{0:f1} GB", bytes / 1e9).str()
         : bytes >= 1'000'000   ? std::to_string(bytes / 1'000'000) + " MB"
                                : std::to_string(bytes / 1000) + " kB";
}

void forgetOutcomes(std::chrono::days age) {
  auto now = std::chrono::system_clock::now();
  for (const char *name : outcomeFolders)
    walk(cacheFolder() / name, [&](const Path &file, const struct stat &facts) {
      auto waited = now - std::chrono::system_clock::from_time_t(facts.st_mtime);
      bool isBeingWritten = file.extension() == ".partial" && waited < std::chrono::hours(1);
      if (S_ISREG(facts.st_mode) && waited >= age && !isBeingWritten)
        removeTree(file);
    });
}

Error pruneCache(std::chrono::days age, Fetched toolchains) {
  // Outcomes are removed first, since the later steps need some free disk.
  forgetOutcomes(age);
  TRY(CondaSource::discardDownloads());
  // Creating a scratch folder removes those of killed runs. Any other that is left is in use.
  ScratchFolder own = TRY(ScratchFolder::create());
  if (toolchains == Fetched::Keep)
    return Error::success();
  if (llvm::count_if(listFolder(cacheFolder() / "scratch"), isFolder) > 1)
    return failed("the toolchains stay, as another gpurepro may be using them",
                  "run this again when it has finished");
  for (const Path &root : CondaSource::roots())
    TRY(CondaSource::remove(root));
  return Error::success();
}

} // namespace gpurepro
