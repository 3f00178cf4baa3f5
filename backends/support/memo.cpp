#include "backends/support/memo.h"

#include "backends/support/text.h"

#include <sys/stat.h>

namespace gpurepro {

std::string fileStamp(const Path &path) {
  struct stat facts = {};
  ::stat(path.c_str(), &facts);
  std::string stamp = path;
  for (int64_t number : std::initializer_list<int64_t>{
           static_cast<int64_t>(facts.st_ino), facts.st_size, facts.st_mtim.tv_sec,
           facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec})
    stamp += " " + std::to_string(number);
  return stamp + "\n";
}

std::string remembered(StringRef key, llvm::function_ref<std::string()> compute) {
  Path file = cacheFolder() / "memo" / digest(key);
  std::string answer = readFileIfAny(file).value_or("");
  if (!answer.empty())
    return answer;
  answer = compute();
  if (!answer.empty())
    llvm::consumeError(writeFile(file, answer)); // It will only be computed again.
  return answer;
}

} // namespace gpurepro
