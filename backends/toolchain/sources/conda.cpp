#include "backends/toolchain/sources/conda.h"

#include "backends/process/process.h"
#include "backends/support/json.h"
#include "backends/support/progress.h"
#include "backends/support/regex.h"
#include "backends/toolchain/sources/installed.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"

namespace gpurepro {
namespace {

/// Packages that fill some roles. A family's first set that has all the needs is fetched, and its
/// first package is the one whose versions are the releases. A package with `=` has version
/// numbers of its own; for `=*`, the solver matches it to the others.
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
      {Family::Cuda, "cuobjdump", {Cuobjdump}, {"cuda-cuobjdump"}},
      {Family::Cuda, "nvrtc", {Nvrtc}, {"cuda-nvrtc", "cuda-cudart-dev=*", "cuda-cccl=*"}},
      // A newer C library would break the older CUDA releases.
      {Family::Gcc, "full", {HostCompiler}, {"gxx_impl_linux-64", "sysroot_linux-64=2.28"}},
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

/// Older releases cannot compile for today's GPUs or headers.
constexpr unsigned oldestLlvm = 14, oldestGcc = 8;
constexpr const char *completeMarker = ".complete";

/// Two conda clients can corrupt the package folder that they share. Only other downloads wait for
/// this lock.
Expected<FileLock> lockClient() {
  return FileLock::acquire(CondaSource::folder() / "client.lock", FileLock::Wait::Yes);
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
    environment.push_back("CONDA_PKGS_DIRS=" + CondaSource::packageFolder().string());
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

Expected<Path> CondaSource::client() const {
  if (network == Network::Offline)
    return unavailable("--offline allows no download", "drop it to fetch more releases");
  if (std::optional<Path> path = findCondaClient())
    return *path;
  return unavailable("no conda client is on PATH",
                     "install micromamba, mamba or conda to fetch more releases");
}

Path CondaSource::folder() { return cacheFolder() / "toolchains"; }

Path CondaSource::packageFolder() { return cacheFolder() / "conda-packages"; }

Error CondaSource::discardDownloads() {
  FileLock lock = TRY(lockClient());
  removeTree(packageFolder());
  for (const Path &root : listFolder(folder()))
    if (isFolder(root) && !isFile(root / completeMarker))
      removeTree(root);
  return Error::success();
}

std::vector<Path> CondaSource::roots() {
  std::vector<Path> whole = listFolder(folder());
  std::erase_if(whole, [](const Path &root) { return !isFile(root / completeMarker); });
  return whole;
}

Error CondaSource::remove(const Path &root) {
  FileLock lock = TRY(FileLock::acquire(root.string() + ".lock", FileLock::Wait::Yes));
  removeTree(root / completeMarker);
  removeTree(root);
  return Error::success();
}

std::vector<Toolchain> CondaSource::installed() {
  std::vector<Toolchain> found;
  for (const Path &root : roots())
    llvm::append_range(found, inspectRoot(realPath(root)));
  return found;
}

Expected<std::vector<Release>> CondaSource::offered(Family family, const Roles &needs) {
  const PackageSet *set = packagesFor(family, needs);
  set = set ? set : packagesFor(family, {});
  if (!set)
    return unavailable("conda-forge has no " + spell(family) + " releases",
                       "install one and name its folder with --toolchain");
  Path program = TRY(client());
  const std::string &package = set->packages[0];
  if (searchFailures->contains(package))
    return raise(searchFailures->at(package));
  Path list = folder() / (package + ".releases");
  if (!writtenToday(list)) {
    static const LazyRE2 version = {R"re("version":\s*"([\d.]+)")re"};
    progress::status("asking conda-forge for " + spell(family) + " releases");
    Finished finished =
        TRY(runClient({program, "search", "--json", "-c", "conda-forge", package}, 120));
    Strings versions = allGroups(finished.output, *version);
    if (!finished.status.ok() || versions.empty()) {
      Problem problem = {
          ProblemKind::Unavailable,
          "conda-forge cannot be searched (" + complaintOf(finished) + ")",
          "check the network and the client's proxy settings to fetch more releases"};
      searchFailures->emplace(package, problem);
      return raise(problem);
    }
    TRY(writeFile(list, llvm::join(versions, "\n")));
  }
  std::vector<Release> releases;
  for (const std::string &version : splitList(TRY(readFile(list)), '\n'))
    if (std::optional<Release> release = Release::parse(spell(family) + "@" + version))
      if (release->version.getMajor() >= (family == Family::Llvm ? oldestLlvm : oldestGcc))
        releases.push_back(*release);
  std::ranges::sort(releases, std::less<llvm::VersionTuple>(), &Release::version);
  releases.erase(std::ranges::unique(releases, {}, &Release::name).begin(), releases.end());
  return releases;
}

Expected<bool> CondaSource::create(const Path &prefix, const Strings &arguments,
                                   const std::string &what) {
  static const LazyRE2 unsolvable = {
      "does not exist|nothing provides|not installable|NotFound|incompatible|Could not solve"};
  Path refusal = folder() / (digest(shellJoin(arguments)) + ".unsolvable");
  if (writtenToday(refusal))
    return false;
  Strings argv = {TRY(client()), "create", "--yes", "--prefix", prefix, "-c", "conda-forge"};
  llvm::append_range(argv, arguments);
  progress::note("fetching " + what);
  progress::status("fetching " + what);
  FileLock packages = TRY(lockClient());
  removeTree(prefix);
  Finished finished = TRY(runClient(argv, 3600));
  if (finished.status.ok())
    return true;
  removeTree(prefix);
  std::string cause = what + " cannot be installed (" + complaintOf(finished) + ")";
  if (StringRef(finished.errors).contains("No space left"))
    return failed(cause, "free some disk space and run again");
  if (!occurs(finished.errors + finished.output, *unsolvable))
    return unavailable(cause);

  // The solver's own words are printed once, and go into no summary. Missing headers are borrowed.
  if (!llvm::is_contained(arguments, "--no-deps"))
    progress::note(cause);
  TRY(writeFile(refusal, cause));
  return false;
}

Error CondaSource::fetch(const Release &release, const Roles &needs) {
  const PackageSet *set = packagesFor(release.family, needs);
  if (!set)
    return unavailable("conda-forge has no packages of " + release.name() + " for this job");
  std::string version = release.version.getAsString();
  Path root = folder() / (spell(release.family) + "-" + version + "-" + set->name);
  // A conda prefix cannot be moved into place, so a lock and a marker make the install atomic.
  FileLock lock = TRY(FileLock::acquire(root.string() + ".lock", FileLock::Wait::Yes));
  if (isFile(root / completeMarker))
    return Error::success();
  Strings packages;
  for (StringRef package : set->packages)
    packages.push_back(package.contains('=') ? package.str() : package.str() + "=" + version);
  if (!TRY(create(root, packages, release.name() + " (" + set->packages[0] + ")")))
    return unavailable("conda-forge lacks some of the packages of " + release.name());
  return writeFile(root / completeMarker, "");
}

Error CondaSource::fetchHeaders(const Release &release, const ToolkitLibrary &library,
                                const Path &into) {
  FileLock lock = TRY(FileLock::acquire(into.string() + ".lock", FileLock::Wait::Yes));
  if (isFile(libraryMarker(into, library)))
    return Error::success();
  // The package `cuda-version` ties a library's own version numbers to a CUDA release.
  auto lineOf = [](const Release &one) {
    return llvm::VersionTuple(one.version.getMajor(), one.version.getMinor().value_or(0));
  };
  std::vector<llvm::VersionTuple> lines = {lineOf(release)};
  for (const Release &other : TRY(offered(Family::Cuda, {})))
    addOnce(lines, lineOf(other));
  std::ranges::stable_sort(
      lines, {}, [&](llvm::VersionTuple line) { return releaseDistance(line, release.version); });
  Path prefix = into.string() + ".new";
  for (const llvm::VersionTuple &line : lines) {
    std::string name = Release{Family::Cuda, line}.name();
    if (!TRY(create(prefix, {"--no-deps", library.package, "cuda-version=" + line.getAsString()},
                    std::string(library.name) + "'s headers for " + name)))
      continue;
    TRY(makeFolder(into));
    std::error_code present;
    for (const Path &header : globPaths(prefix / "{targets/*/,}include/*"))
      std::filesystem::rename(header, into / header.filename(), present);
    removeTree(prefix);
    return writeFile(libraryMarker(into, library), line == lineOf(release) ? "" : name);
  }
  return unavailable("conda-forge has no " + std::string(library.package));
}

} // namespace gpurepro
