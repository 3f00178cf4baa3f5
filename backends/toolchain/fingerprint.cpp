#include "backends/toolchain/fingerprint.h"

#include "backends/support/memo.h"
#include "backends/support/text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <future>
#include <mutex>

namespace gpurepro {
namespace {
namespace fs = std::filesystem;

/// What a program loads or reads beside itself, relative to the folder above its own.
struct Companions {
  Roles roles;
  std::vector<const char *> patterns;
};

const std::vector<Companions> &companionTable() {
  using enum Role;
  static const std::vector<Companions> table = {
      {{Nvcc}, {"bin/nvcc.profile", "bin/crt"}},
      {{Hipcc}, {"bin/hipcc.*", "bin/hipvars.pm"}},
      {{Clang, Opt, Llc, Lld, Bundler, MlirOpt, MlirTranslate}, {"lib{,64}/libLLVM*.so*"}},
      {{Clang}, {"lib{,64}/libclang*.so*", "lib{,64}/clang/*/include", "bin/*.cfg"}},
      {{Lld}, {"lib{,64}/liblld*.so*"}},
      {{MlirOpt, MlirTranslate}, {"lib{,64}/libMLIR*.so*"}},
      {{HostCompiler}, {"lib{,exec}/gcc/*/*/{cc1plus,include}"}},
  };
  return table;
}

std::string digestFile(const Path &file) {
  auto buffer = llvm::MemoryBuffer::getFile(file.string(), /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  return digest(buffer ? (*buffer)->getBuffer() : "");
}

/// Reads the files again only when their sizes or times have changed.
std::string digestFiles(const std::vector<Path> &files) {
  std::string stamps;
  for (const Path &file : files)
    stamps += fileStamp(file);
  return remembered(stamps, [&] {
    std::string digests;
    for (const Path &file : files)
      digests += file.filename().string() + digestFile(file);
    return digest(digests);
  });
}

std::string digestPattern(const Path &pattern) {
  std::vector<Path> files;
  for (const Path &path : isFile(pattern) ? std::vector{pattern} : globPaths(pattern)) {
    std::error_code why;
    for (fs::recursive_directory_iterator entry(path, why), end; !why && entry != end;
         entry.increment(why))
      if (entry->is_regular_file(why))
        files.push_back(entry->path());
    if (isFile(path))
      files.push_back(realPath(path));
  }
  llvm::sort(files);
  files.erase(llvm::unique(files), files.end());
  return digestFiles(files);
}

/// Each pattern is looked at once in a process.
std::string digestOnce(const Path &pattern) {
  static std::mutex mutex;
  static std::map<Path, std::shared_future<std::string>> known;
  std::unique_lock lock(mutex);
  auto [entry, isNew] = known.try_emplace(pattern);
  if (isNew)
    entry->second = std::async(std::launch::deferred, digestPattern, pattern);
  std::shared_future<std::string> result = entry->second;
  lock.unlock();
  return result.get();
}

} // namespace

std::string digestHeaders(const Strings &headers) {
  if (headers.empty())
    return "";
  std::vector<Path> files;
  // A stranger's case may supply the list, so only the system's own files are read.
  for (const std::string &header : headers)
    if (isInside(header, "/usr"))
      files.emplace_back(header);
  // A newly installed library may hide a header, or change what `__has_include` says.
  std::string installed;
  for (const char *folder : {"/usr/local/include", "/usr/include"})
    for (const Path &entry : listFolder(folder))
      installed += entry.string();
  return digest(digestFiles(files) + installed);
}

std::string fingerprint(const Toolchain &toolchain, const Roles &needs) {
  std::string digests;
  for (const auto &[role, path] : toolchain.parts) {
    if (!needs.contains(role))
      continue;
    bool sharedFolder = path == "/usr/include";
    digests += spell(role) + digestOnce(sharedFolder ? path / "{hip*,roc*,cu*,crt,thrust}" : path);

    for (const Companions &row : companionTable())
      if (row.roles.contains(role))
        for (const char *pattern : row.patterns)
          digests += digestOnce(realPath(path).parent_path().parent_path() / pattern);
  }
  return digest(digests);
}

} // namespace gpurepro
