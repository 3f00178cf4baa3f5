// Runs one program for gpurepro, inside the sandbox where there is one. See protocol.h.
#include "backends/process/warden/landlock.h"
#include "backends/process/warden/protocol.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gpurepro::warden {
namespace {

constexpr int memoryPollMilliseconds = 100;

struct Orders {
  double seconds;
  uint64_t memoryBytes;
  rlim_t fileBytes;
  std::span<char *const> rules;
  char *const *argv;
};

/// A limit on address space would refuse compilers that only reserve much, so this is polled.
uint64_t residentBytes(pid_t group) {
  uint64_t pages = 0;
  DIR *processes = ::opendir("/proc");
  if (!processes)
    return 0;
  while (const dirent *entry = ::readdir(processes)) {
    pid_t pid = std::strtol(entry->d_name, nullptr, 10);
    if (pid <= 0 || ::getpgid(pid) != group)
      continue;
    char text[128] = {};
    std::snprintf(text, sizeof text, "/proc/%d/statm", pid);
    int file = ::open(text, O_RDONLY);
    if (file < 0)
      continue;
    if (::read(file, text, sizeof text - 1) > 0)
      pages += std::strtoull(text + std::strcspn(text, " "), nullptr, 10);
    ::close(file);
  }
  ::closedir(processes);
  return pages * ::getpagesize();
}

/// Returns the child, or -1 with errno set.
pid_t start(const Orders &orders) {
  int failure[2];
  if (::pipe2(failure, O_CLOEXEC) != 0)
    return -1;
  pid_t child = ::fork();
  if (child == 0) {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    rlimit noCore = {0, 0};
    rlimit fileSize = {orders.fileBytes, orders.fileBytes};
    ::setrlimit(RLIMIT_CORE, &noCore);
    if (orders.fileBytes)
      ::setrlimit(RLIMIT_FSIZE, &fileSize);
    if (confine(orders.rules))
      ::execvp(orders.argv[0], orders.argv);
    int why = errno;
    ::_exit(::write(failure[1], &why, sizeof why) > 0 ? 127 : 126);
  }
  int why = errno;
  ::close(failure[1]);
  if (child > 0 && ::read(failure[0], &why, sizeof why) <= 0)
    return child;
  errno = why;
  return -1;
}

/// Returns when the child has ended, has passed a limit, or is no longer wanted.
Cause watch(const Orders &orders, pid_t child, int childSignals, uint64_t &peakBytes) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point started = Clock::now();
  for (;;) {
    siginfo_t ended = {};
    ::waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == child)
      return Cause::Ended;
    double left = orders.seconds - std::chrono::duration<double>(Clock::now() - started).count();
    if (left <= 0)
      return Cause::TimeLimit;
    pollfd waited[] = {{controlDescriptor, POLLIN, 0}, {childSignals, POLLIN, 0}};
    int ready = ::poll(waited, 2, std::min<double>(memoryPollMilliseconds, left * 1000 + 1));
    signalfd_siginfo signal = {};
    if (waited[0].revents ||
        (::read(childSignals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD))
      return Cause::Dismissed;
    if (ready == 0 && orders.memoryBytes) {
      peakBytes = std::max(peakBytes, residentBytes(child));
      if (peakBytes > orders.memoryBytes)
        return Cause::MemoryLimit;
    }
  }
}

Report supervise(const Orders &orders) {
  sigset_t watched;
  ::sigemptyset(&watched);
  for (int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP})
    ::sigaddset(&watched, number);
  ::sigprocmask(SIG_BLOCK, &watched, nullptr);
  int signals = ::signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t child = start(orders);
  if (child < 0)
    return {Cause::NotStarted, errno};
  Report report;
  report.cause = watch(orders, child, signals, report.peakBytes);
  ::kill(-child, SIGKILL);
  rusage usage = {};
  ::wait4(child, &report.status, 0, &usage);
  while (::waitpid(-child, nullptr, 0) > 0) {
  }
  report.peakBytes = std::max<uint64_t>(report.peakBytes, usage.ru_maxrss * 1024);
  return report;
}

} // namespace
} // namespace gpurepro::warden

int main(int argc, char **argv) {
  using namespace gpurepro::warden;
  constexpr int firstRule = 4;
  char **end = argv + argc;
  char **separator = std::find_if(argv, end, [](char *word) { return !std::strcmp(word, "--"); });
  if (separator < argv + firstRule || separator + 1 >= end ||
      ::fcntl(controlDescriptor, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("gpurepro-warden is started by gpurepro, not by hand\n", stderr);
    return 2;
  }
  Report report = supervise({std::strtod(argv[1], nullptr),
                             std::strtoull(argv[2], nullptr, 10),
                             std::strtoull(argv[3], nullptr, 10),
                             {argv + firstRule, separator},
                             separator + 1});
  return ::send(controlDescriptor, &report, sizeof report, MSG_NOSIGNAL) < 0;
}
