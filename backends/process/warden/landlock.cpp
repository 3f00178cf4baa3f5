#include "backends/process/warden/landlock.h"

#include <cstdint>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gpurepro::warden {
namespace {

// Rights newer than the oldest kernel headers that we build with.
constexpr uint64_t refer = 1 << 13;
constexpr uint64_t truncate = 1 << 14;
constexpr uint64_t bindAndConnect = 3;

constexpr uint64_t reading =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr uint64_t onFiles = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                             LANDLOCK_ACCESS_FS_WRITE_FILE | truncate;

} // namespace

bool confine(std::span<char *const> rules) {
  long abi = ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (rules.empty() || abi < 1)
    return true;
  struct {
    uint64_t files, network;
  } handled = {(refer - 1) | (abi >= 2 ? refer : 0) | (abi >= 3 ? truncate : 0),
               abi >= 4 ? bindAndConnect : 0};
  long ruleset = ::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  if (ruleset < 0)
    return false;
  for (const char *rule : rules) {
    int path = ::open(rule + 1, O_PATH | O_CLOEXEC);
    struct stat facts = {};
    if (path < 0 || ::fstat(path, &facts) != 0)
      continue;
    uint64_t allowed = (rule[0] == 'w' ? handled.files : reading) &
                       (S_ISDIR(facts.st_mode) ? handled.files : onFiles);
    landlock_path_beneath_attr beneath = {allowed, path};
    ::syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &beneath, 0);
  }
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

} // namespace gpurepro::warden
