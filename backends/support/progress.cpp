#include "backends/support/progress.h"

#include "backends/support/clock.h"
#include "backends/support/interrupt.h"
#include "backends/support/text.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

#include <cstdio>

namespace gpurepro::progress {
namespace {

class Display {
public:
  void note(StringRef line) {
    std::lock_guard guard(mutex);
    show(printable(line) + "\n");
  }

  void setStatus(StringRef line) {
    std::lock_guard guard(mutex);
    if (status.empty())
      busy = {};
    status = printable(line.split('\n').first);
    if (onTerminal)
      showStatus();
    if (!status.empty() && !ticker.joinable())
      ticker = std::jthread([this](const std::stop_token &stop) { tick(stop); });
  }

private:
  void tick(const std::stop_token &stop) {
    constexpr double secondsBetweenLines = 10;
    while (sleepFor(1, stop)) {
      std::lock_guard guard(mutex);
      if (!status.empty() &&
          (onTerminal || std::min(silent.seconds(), busy.seconds()) >= secondsBetweenLines))
        showStatus();
    }
  }

  void showStatus() {
    constexpr size_t width = 79;
    std::string time = llvm::formatv(" [{0:f0} s", busy.seconds());
    if (std::optional<double> left = Deadline::secondsLeft())
      time += llvm::formatv(", at most {0:f0} s left", *left);
    show(status.empty()
             ? ""
             : abbreviate(status, width - time.size() - 1) + time + (onTerminal ? "]" : "]\n"));
  }

  void show(const std::string &text) {
    std::fputs(((statusShown ? "\r\033[K" : "") + text).c_str(), stderr);
    statusShown = !text.empty() && !text.ends_with('\n');
    silent = {};
  }

  const bool onTerminal = llvm::sys::Process::StandardErrHasColors();
  std::mutex mutex;
  std::string status;
  bool statusShown = false;
  /// The time since the last line was shown, and since there last was no status.
  Stopwatch silent, busy;
  std::jthread ticker;
};

Display &display() {
  static Display one;
  return one;
}

} // namespace

void note(StringRef line) { display().note(line); }

void status(StringRef line) { display().setStatus(line); }

} // namespace gpurepro::progress
