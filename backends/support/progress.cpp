#include "backends/support/progress.h"

#include "backends/support/text.h"

#include "llvm/Support/Process.h"

#include <cstdio>
#include <mutex>

namespace gpurepro::progress {
namespace {

void show(const std::string &text) {
  static std::mutex mutex;
  static bool statusShown = false;
  std::lock_guard guard(mutex);
  std::fputs(((statusShown ? "\r\033[K" : "") + text).c_str(), stderr);
  statusShown = !text.empty() && !text.ends_with('\n');
}

} // namespace

void note(StringRef line) { show(printable(line) + "\n"); }

void status(StringRef line) {
  static const bool onTerminal = llvm::sys::Process::StandardErrHasColors();
  constexpr size_t width = 79;
  if (onTerminal)
    show(abbreviate(printable(line.split('\n').first), width));
}

} // namespace gpurepro::progress
