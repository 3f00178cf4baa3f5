#include "backends/toolchain/store.h"

#include "backends/process/process.h"
#include "backends/support/json.h"
#include "backends/support/progress.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"

#include <condition_variable>
#include <thread>

namespace gpurepro {
namespace {

/// Packages that fill some roles. A family's first set that has all the needs is fetched, and its
/// first package is the one whose versions are the family's releases.
struct PackageSet {
  Family family;
  const char *name;
  Roles roles;
  Strings packages;
};

const std::vector<PackageSet> &packageSets() {
  using enum Role;
  static const std::vector<PackageSet> table = {
      {Family::Cuda, "tools", {Ptxas, Fatbinary, Nvlink, Libdevice}, {"cuda-nvcc-tools"}},
      {Family::Cuda,
       "full",
       {Nvcc, Cudafe, Cicc, Ptxas, Fatbinary, Nvlink, Libdevice, CudaHeaders},
       {"cuda-nvcc-impl"}},
      {Family::Llvm, "tools", {Opt, Llc, LlvmReduce}, {"llvm-tools"}},
      {Family::Llvm, "clang", {Opt, Llc, LlvmReduce, Clang, Lld}, {"llvm-tools", "clangxx", "lld"}},
      {Family::Llvm,
       "full",
       {Opt, Llc, LlvmReduce, Clang, Lld, Bundler},
       {"llvm-tools", "clangxx", "lld", "clang-tools"}},
      {Family::Llvm,
       "mlir",
       {Opt, Llc, LlvmReduce, MlirOpt, MlirTranslate},
       {"llvm-tools", "mlir"}},
  };
  return table;
}

/// Older ones cannot compile for today's GPUs or headers.
constexpr unsigned oldestLlvm = 14;
constexpr const char *completeMarker = ".complete";

/// Clients guard their shared package folder badly against each other.
Expected<FileLock> lockClient() {
  return FileLock::acquire(Store::folder() / "client.lock", FileLock::Wait::Yes);
}

bool writtenToday(const Path &file) {
  std::error_code absent;
  auto written = std::filesystem::last_write_time(file, absent);
  return !absent && std::chrono::file_clock::now() - written < std::chrono::hours(24);
}

Expected<Finished> runClient(const Strings &argv, double seconds) {
  // With soft links, a toolchain would go when its packages are pruned.
  Strings environment = {"CONDA_REGISTER_ENVS=false", "MAMBA_REGISTER_ENVS=false",
                         "CONDA_ALWAYS_SOFTLINK=false", "MAMBA_ALWAYS_SOFTLINK=false"};
  if (environmentValue("CONDA_PKGS_DIRS").empty())
    environment.push_back("CONDA_PKGS_DIRS=" + Store::packageFolder().string());
  return runProcess({.argv = argv,
                     .environment = environment,
                     .limits = {.seconds = seconds, .outputBytes = 64 << 20},
                     .streams = Streams::Separate});
}

std::string complaintOf(const Finished &finished) {
  static const LazyRE2 missing = {
      R"((?m)([\w-]+ \S+ \S+,? which does not exist|nothing provides .*))"};
  static const LazyRE2 complaint = {R"((?im)^(?:error|critical|\w+Error:)\s+(?:libmamba )?(.*)$)"};
  std::string line = firstGroup(finished.errors + finished.output, *missing);
  if (line.empty())
    line = firstGroup(finished.errors + finished.output, *complaint);
  return abbreviate(line.empty() ? finished.status.text() : line, 200);
}

/// Shows how much has arrived while it lives.
std::jthread showDownload(const std::string &name) {
  return std::jthread([name](const std::stop_token &stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    for (unsigned seconds = 0; !stop.stop_requested(); ++seconds) {
      progress::status("fetching " + name + ": " + std::to_string(seconds) + " s");
      never.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
    }
  });
}

const PackageSet *packagesFor(Family family, const Roles &needs) {
  for (const PackageSet &set : packageSets())
    if (set.family == family && llvm::all_of(needs, [&](Role role) {
          return set.roles.contains(role) || !factsOf(role) || factsOf(role)->family != family;
        }))
      return &set;
  return nullptr;
}

} // namespace

std::optional<Path> findCondaClient() {
  for (const char *name : {"micromamba", "mamba", "conda"})
    if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name))
      return *path;
  // An activated client is a shell function, and may be on no PATH.
  for (const char *variable : {"MAMBA_EXE", "CONDA_EXE"})
    if (Path path = environmentValue(variable); isFile(path))
      return path;
  return std::nullopt;
}

Expected<Path> Store::client() const {
  if (network == Network::Offline)
    return unavailable("--offline allows no download", "drop it to fetch more releases");
  if (std::optional<Path> path = findCondaClient())
    return *path;
  return unavailable("no conda client is on PATH",
                     "install micromamba, mamba or conda to fetch more releases");
}

Path Store::folder() { return cacheFolder() / "toolchains"; }

Path Store::packageFolder() { return cacheFolder() / "conda-packages"; }

Error Store::discardDownloads() {
  FileLock lock = TRY(lockClient());
  removeTree(packageFolder());
  for (const Path &root : listFolder(folder()))
    if (isFolder(root) && !isFile(root / completeMarker))
      removeTree(root);
  return Error::success();
}

std::vector<Path> Store::roots() {
  std::vector<Path> whole = listFolder(folder());
  std::erase_if(whole, [](const Path &root) { return !isFile(root / completeMarker); });
  return whole;
}

Error Store::remove(const Path &root) {
  FileLock lock = TRY(FileLock::acquire(root.string() + ".lock", FileLock::Wait::Yes));
  removeTree(root / completeMarker);
  removeTree(root);
  return Error::success();
}

Expected<std::vector<Release>> Store::offered(Family family) {
  const PackageSet *set = packagesFor(family, {});
  if (!set)
    return unavailable("conda-forge has no " + spell(family) + " releases",
                       "install one and name its folder with --toolchain");
  Path program = TRY(client());
  if (auto known = searchFailures.find(family); known != searchFailures.end())
    return raise(known->second);
  Path list = folder() / (spell(family) + ".releases");
  if (!writtenToday(list)) {
    static const LazyRE2 version = {R"re("version":\s*"([\d.]+)")re"};
    progress::status("asking conda-forge for " + spell(family) + " releases");
    Finished finished =
        TRY(runClient({program, "search", "--json", "-c", "conda-forge", set->packages[0]}, 120));
    Strings versions = allGroups(finished.output, *version);
    if (!finished.status.ok() || versions.empty())
      return raise(searchFailures[family] = {
                       ProblemKind::Unavailable,
                       "conda-forge cannot be searched (" + complaintOf(finished) + ")",
                       "check the network and the client's proxy settings to fetch more releases"});
    TRY(writeFile(list, llvm::join(versions, "\n")));
  }
  std::vector<Release> releases;
  for (const std::string &version : splitList(TRY(readFile(list)), '\n'))
    if (std::optional<Release> release = Release::parse(spell(family) + "@" + version))
      if (family != Family::Llvm || release->version.getMajor() >= oldestLlvm)
        releases.push_back(*release);
  std::ranges::sort(releases, std::less<llvm::VersionTuple>(), &Release::version);
  releases.erase(std::ranges::unique(releases, {}, &Release::name).begin(), releases.end());
  return releases;
}

Expected<Path> Store::fetch(const Release &release, const Roles &needs) {
  static const LazyRE2 unsolvable = {"does not exist|nothing provides|not installable|NotFound"};
  const PackageSet *set = packagesFor(release.family, needs);
  if (!set)
    return unavailable("conda-forge has no packages of " + release.name() + " for this job");
  std::string version = release.version.getAsString();
  Path root = folder() / (spell(release.family) + "-" + version + "-" + set->name);
  Path refusal = root.string() + ".unsolvable";
  // A conda prefix cannot be moved into place, so a lock and a marker make the install atomic.
  FileLock lock = TRY(FileLock::acquire(root.string() + ".lock", FileLock::Wait::Yes));
  if (isFile(root / completeMarker))
    return root;
  std::string incomplete = "conda-forge lacks some of the packages of " + release.name();
  if (writtenToday(refusal))
    return unavailable(incomplete);
  Strings argv = {TRY(client()), "create", "--yes", "--prefix", root, "-c", "conda-forge"};
  for (const std::string &package : set->packages)
    argv.push_back(package + "=" + version);
  progress::note("fetching " + release.name() + " (" + llvm::join(set->packages, ", ") + ")");
  std::jthread ticker = showDownload(release.name());
  FileLock packages = TRY(lockClient());
  removeTree(root);
  Finished finished = TRY(runClient(argv, 3600));
  if (finished.status.ok()) {
    TRY(writeFile(root / completeMarker, ""));
    return root;
  }
  removeTree(root);
  std::string cause = release.name() + " cannot be installed (" + complaintOf(finished) + ")";
  if (StringRef(finished.errors).contains("No space left"))
    return failed(cause, "free some disk space and run again");
  if (!occurs(finished.errors + finished.output, *unsolvable))
    return unavailable(cause);
  // The solver's own words are printed once, here, and go into no summary.
  progress::note(cause);
  TRY(writeFile(refusal, cause));
  return unavailable(incomplete);
}

} // namespace gpurepro
