#include "backends/process/process.h"

#include <csignal>
#include <cstring>

namespace gpurepro {

int ExitStatus::shellCode() const {
  constexpr int timeoutCode = 124;
  switch (ending) {
  case Ending::Exited:
    return code;
  case Ending::Signalled:
    return 128 + code;
  case Ending::TimedOut:
    return timeoutCode;
  default:
    return 128 + SIGKILL;
  }
}

std::string ExitStatus::text() const {
  switch (ending) {
  case Ending::Exited:
    return "exit " + std::to_string(code);
  case Ending::Signalled:
    return ::strsignal(code);
  case Ending::TimedOut:
    return "timed out";
  case Ending::OutOfMemory:
    return "out of memory";
  default:
    return "cancelled";
  }
}

} // namespace gpurepro
