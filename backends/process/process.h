// Running other programs, under limits and optionally in a sandbox. Every program runs under the
// warden (warden/), which ends the whole process tree at a limit, or when gpurepro goes away.
#pragma once

#include "backends/support/files.h"
#include "backends/support/spelling.h"
#include "backends/support/text.h"

#include <memory>
#include <stop_token>

namespace gpurepro {

struct Limits {
  double seconds = 600;
  uint64_t memoryBytes = 0;        ///< Resident memory of the whole tree; 0 for no limit.
  size_t outputBytes = 4 << 20;    ///< Output past this is read and dropped.
  uint64_t fileBytes = 4ULL << 30; ///< The largest file that it may write.
};

enum class Ending { Exited, Signalled, TimedOut, OutOfMemory, Cancelled };
constexpr auto spellings(Ending) {
  return std::array{"exited", "signalled", "timed-out", "out-of-memory", "cancelled"};
}

struct ExitStatus {
  Ending ending = Ending::Exited;
  int code = 0; ///< The exit code or the signal.

  bool ok() const { return ending == Ending::Exited && code == 0; }
  /// As a shell reports it: 128 plus the signal, and 124 for a time-out.
  int shellCode() const;
  /// "exit 1", "Segmentation fault", "timed out".
  std::string text() const;

  bool operator==(const ExitStatus &) const = default;
  static void fields(auto &self, auto field) {
    field("ending", self.ending);
    field("code", self.code);
  }
};

enum class Isolation {
  Namespaces, ///< bubblewrap: no network, and only what the program needs in sight.
  Landlock,   ///< Where namespaces are forbidden. A kernel without Landlock confines nothing.
};

/// `Namespaces` if bubblewrap works here. Probed once.
Isolation bestIsolation();

/// What a confined program can reach, besides the system's programs, libraries and headers, and
/// its working folder, which it may write. It inherits no environment.
struct Sandbox {
  Isolation isolation = Isolation::Namespaces;
  std::vector<Path> readable;
  std::vector<Path> devices; ///< GPU nodes under /dev. Naming any also shows /sys.
};

enum class Streams {
  Merged,   ///< Both into `output`.
  Separate, ///< Standard error into `errors`.
  Echoed,   ///< Passed on to our own two streams as they come, and both into `output`.
};

struct Launch {
  Strings argv;        ///< A first word with no slash is looked up on the child's PATH.
  Path folder;         ///< The working folder; ours when empty.
  Strings environment; ///< NAME=value, added to ours, or to the sandbox's minimal one.
  Limits limits;
  std::optional<Sandbox> sandbox;
  Streams streams = Streams::Merged;
  std::stop_token stop; ///< Ends the run as `Cancelled`.
  /// When false, the program gets a minimal environment even without a sandbox.
  bool inheritsEnvironment = true;
};

struct Finished {
  ExitStatus status;
  std::string output;
  std::string errors;
  double seconds = 0;
  uint64_t peakBytes = 0;
};

/// Runs a program to its end. A program that cannot be started is `Unavailable`. Thread-safe.
Expected<Finished> runProcess(const Launch &launch);

/// A long-lived program that answers each line on its standard input with one line of output.
class Conversation {
public:
  /// `launch.limits.seconds` does not apply: each question has its own limit.
  static Expected<std::unique_ptr<Conversation>> start(const Launch &launch);
  virtual ~Conversation() = default;
  /// After a failure, which quotes the program's standard error, the conversation is over.
  virtual Expected<std::string> ask(StringRef line, double seconds) = 0;
};

} // namespace gpurepro
