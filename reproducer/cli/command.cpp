#include "reproducer/cli/command.h"

#include "backends/support/progress.h"

#include "llvm/Support/Process.h"

#include <cstdio>

namespace gpurepro::cli {

void printLine(StringRef line) {
  progress::status("");
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
  std::fflush(stdout);
}

void printJsonLine(const json::Value &value) { printLine(printJson(value)); }

std::string padded(StringRef text, size_t width) {
  return text.str() + std::string(width - std::min(width - 1, text.size()), ' ');
}

std::string styled(Style style, StringRef text) {
  static const bool colour =
      llvm::sys::Process::StandardOutHasColors() && environmentValue("NO_COLOR").empty();
  constexpr std::array codes = {"1", "2", "31", "32", "33"};
  if (!colour)
    return printable(text);
  return std::string("\033[") + codes[static_cast<size_t>(style)] + "m" + printable(text) +
         "\033[0m";
}

} // namespace gpurepro::cli
