#include "backends/process/sandbox.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Program.h"

#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gpurepro {
namespace {

/// The system's programs, libraries and headers.
constexpr std::array systemPaths = {
    "/usr/bin",   "/usr/lib",           "/usr/lib64",      "/usr/libexec", "/usr/include",
    "/usr/share", "/usr/local/include", "/usr/local/lib",  "/bin",         "/lib",
    "/lib64",     "/etc/alternatives",  "/etc/ld.so.cache"};
constexpr std::array plainDevices = {"/dev/null", "/dev/zero", "/dev/urandom"};

Path wardenProgram() { return helperProgram("gpurepro-warden"); }

const Strings &bubblewrapPrefix() {
  static const Strings prefix = [] {
    llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("bwrap");
    Strings words = {program ? *program : "bwrap",
                     "--unshare-all",
                     "--as-pid-1",
                     "--cap-drop",
                     "ALL",
                     "--hostname",
                     "sandbox",
                     "--proc",
                     "/proc"};
    for (const char *path : systemPaths) {
      std::error_code notALink;
      Path target = std::filesystem::read_symlink(path, notALink);
      if (!notALink)
        llvm::append_values(words, "--symlink", target, path);
      else if (::access(path, F_OK) == 0)
        llvm::append_values(words, "--ro-bind", path, path);
    }
    for (const char *device : plainDevices)
      llvm::append_values(words, "--dev-bind", device, device);
    llvm::append_values(words, "--ro-bind", wardenProgram(), wardenProgram(), "--dir", "/tmp");
    return words;
  }();
  return prefix;
}

bool isSystemPath(const Path &path) {
  return path == "/usr" || path == "/" ||
         llvm::any_of(systemPaths, [&](const char *system) { return isInside(path, system); });
}

Strings bubblewrap(const Sandbox &sandbox, const Path &folder) {
  Strings words = bubblewrapPrefix();
  for (const Path &path : sandbox.readable)
    if (!isSystemPath(path))
      llvm::append_values(words, "--ro-bind-try", path, path);
  for (const Path &device : sandbox.devices)
    llvm::append_values(words, "--dev-bind-try", device, device);
  if (!sandbox.devices.empty())
    llvm::append_values(words, "--ro-bind", "/sys", "/sys");
  llvm::append_values(words, "--bind", folder, folder, "--chdir", folder, "--");
  return words;
}

Strings landlockRules(const Sandbox &sandbox, const Path &folder) {
  Strings rules = {"w" + folder.string()};
  for (std::string path : systemPaths)
    rules.push_back("r" + path);
  for (std::string device : plainDevices)
    rules.push_back("w" + device);
  for (const Path &path : sandbox.readable)
    if (!isSystemPath(path))
      rules.push_back("r" + path.string());
  for (const Path &device : sandbox.devices)
    rules.push_back("w" + device.string());
  if (!sandbox.devices.empty())
    llvm::append_values(rules, "r/sys", "r/proc");
  return rules;
}

Strings environmentOf(const Launch &launch) {
  Strings entries;
  if (launch.sandbox)
    entries = {"PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8", "HOME=" + launch.folder.string(),
               "TMPDIR=" + launch.folder.string()};
  else if (!launch.inheritsEnvironment)
    entries = {"PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8"};
  else
    for (char **entry = environ; *entry; ++entry)
      entries.emplace_back(*entry);
  for (const std::string &added : launch.environment) {
    std::string name = added.substr(0, added.find('=') + 1);
    std::erase_if(entries, [&](const std::string &entry) { return entry.starts_with(name); });
    entries.push_back(added);
  }
  return entries;
}

} // namespace

Wrapped wrap(const Launch &launch) {
  Strings argv;
  if (launch.sandbox && launch.sandbox->isolation == Isolation::Namespaces)
    argv = bubblewrap(*launch.sandbox, launch.folder);
  llvm::append_values(argv, wardenProgram(), std::to_string(launch.limits.seconds),
                      std::to_string(launch.limits.memoryBytes),
                      std::to_string(launch.limits.fileBytes));
  if (launch.sandbox && launch.sandbox->isolation == Isolation::Landlock)
    llvm::append_range(argv, landlockRules(*launch.sandbox, launch.folder));
  argv.emplace_back("--");
  llvm::append_range(argv, launch.argv);
  return {argv, environmentOf(launch)};
}

Isolation bestIsolation() {
  static const Isolation best = [] {
    auto probe = [&]() -> Expected<Finished> {
      ScratchFolder folder = TRY(ScratchFolder::create());
      return runProcess({.argv = {"true"}, .folder = folder.path(), .sandbox = Sandbox{}});
    };
    std::optional<Finished> finished = llvm::expectedToStdOptional(probe());
    return finished && finished->status.ok() ? Isolation::Namespaces : Isolation::Landlock;
  }();
  return best;
}

bool confinesFiles(Isolation isolation) {
  return isolation == Isolation::Namespaces ||
         ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

} // namespace gpurepro
