#include "backends/toolchain/sources/installed.h"

#include "backends/process/process.h"
#include "backends/support/memo.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

constexpr std::array rootVariables = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT",
                                      "ROCM_PATH", "HIP_PATH",  "LLVM_PATH", "CONDA_PREFIX"};
constexpr std::array rootPatterns = {
    "/usr/local/cuda*", "/opt/cuda*",      "/opt/nvidia/hpc_sdk/*/*/cuda/[0-9]*",
    "/opt/rocm*",       "/usr/lib/llvm-*", "/usr/lib64/llvm*"};
constexpr std::array markers = {"nvcc", "ptxas", "hipcc", "clang++", "llc"};

/// What a toolchain's program prints for these arguments. Like a replay, the program sees none of
/// the caller's variables, so `HIP_CLANG_PATH` and its kin cannot change what a toolchain is.
std::string ask(const Strings &argv, const Strings &environment = {}) {
  return remembered("banner " + fileStamp(argv[0]) + shellJoin(argv) + shellJoin(environment), [&] {
    std::optional<Finished> finished =
        llvm::expectedToStdOptional(runProcess({.argv = argv,
                                                .environment = environment,
                                                .limits = {.seconds = 30},
                                                .inheritsEnvironment = false}));
    return finished && finished->status.ok() ? finished->output : "";
  });
}

std::map<Role, Path> findParts(const Path &root, Family family) {
  std::map<Role, Path> parts;
  for (const RoleFacts &row : roleTable()) {
    for (const char *place : row.places) {
      if (row.family != family || parts.contains(row.role))
        break;
      Path path = root / place;
      if (StringRef(place).find_first_of("*?") != StringRef::npos)
        for (const Path &match : globPaths(path))
          path = match;
      if (!isFile(path))
        continue;
      for (unsigned level = 0; level < row.depth; ++level)
        path = path.parent_path();
      parts[row.role] = path;
    }
  }
  return parts;
}

std::string askVersion(const Toolchain &toolchain, std::initializer_list<Role> roles,
                       const RE2 &pattern) {
  for (Role role : roles)
    if (toolchain.has(role))
      if (std::string version = firstGroup(ask({toolchain.parts.at(role), "--version"}), pattern);
          !version.empty())
        return version;
  return "";
}

std::string inspectCuda(Toolchain &toolchain) {
  static const LazyRE2 banner = {R"(, V(\d+\.\d+\.\d+))"};
  if (std::optional<Path> host = findHostCompiler())
    toolchain.parts[Role::HostCompiler] = *host;
  static const LazyRE2 library = {R"(\.so\.(\d+\.\d+\.\d+)$)"};
  std::string version =
      askVersion(toolchain, {Role::Nvcc, Role::Ptxas, Role::Fatbinary, Role::Cuobjdump}, *banner);
  // A folder may hold only a library, whose file's name has the version.
  for (const auto &[role, path] : toolchain.parts)
    if (version.empty())
      version = firstGroup(realPath(path).string(), *library);
  return version;
}

std::string gccMajorOf(const Path &program) {
  static const LazyRE2 banner = {R"((?s)^[^\n]*\) (\d+)\.\d+\.\d.*Free Software Foundation)"};
  return firstGroup(ask({program, "--version"}), *banner);
}

std::string inspectGcc(Toolchain &toolchain) {
  return gccMajorOf(toolchain.parts.at(Role::HostCompiler));
}

std::string inspectLlvm(Toolchain &toolchain) {
  static const LazyRE2 banner = {R"((?:LLVM|clang) version (\d+))"};
  std::string major =
      askVersion(toolchain, {Role::Clang, Role::Llc, Role::Opt, Role::MlirOpt}, *banner);
  StringRef(major).getAsInteger(10, toolchain.llvmMajor);
  return major;
}

/// HIP's own version number is not the ROCm release's, which only the packaging knows.
std::string rocmRelease(const Path &root, const Path &hipcc, StringRef hipccBanner) {
  static const LazyRE2 release = {R"(^(?:\d+:)?(\d+\.\d+\.\d+))"};
  static const LazyRE2 header = {R"(ROCM_BUILD_INFO\s+"(\d+\.\d+\.\d+))"};
  static const LazyRE2 hip = {R"(HIP version: (\d+\.\d+))"};
  std::string version = firstGroup(readFileIfAny(root / ".info/version").value_or(""), *release);
  if (version.empty())
    version =
        firstGroup(readFileIfAny(root / "include/rocm-core/rocm_version.h").value_or(""), *header);
  if (version.empty() && root == "/usr")
    version = remembered(fileStamp(hipcc) + "package", [&] {
      std::optional<Finished> query = llvm::expectedToStdOptional(
          runProcess({.argv = {"dpkg-query", "--show", "--showformat=${Version}", "hipcc"}}));
      return firstGroup(query ? query->output : "", *release);
    });
  return version.empty() ? firstGroup(hipccBanner, *hip) : version;
}

std::string inspectRocm(Toolchain &toolchain) {
  static const LazyRE2 clangCommand = {R"re(hipcc-cmd: "?([^\s"]+))re"};
  if (!toolchain.has(Role::Hipcc))
    return "";
  const Path &root = toolchain.roots[0];
  Path hipcc = toolchain.parts.at(Role::Hipcc);
  std::string banner = ask({hipcc, "--offload-arch=gfx900", "--version"},
                           {"HIPCC_VERBOSE=1", "HIP_PLATFORM=amd", "ROCM_PATH=" + root.string()});
  Path clang = firstGroup(banner, *clangCommand);
  Toolchain llvm;
  llvm.parts = findParts(
      clang.empty() ? root / "llvm" : realPath(clang).parent_path().parent_path(), Family::Llvm);
  inspectLlvm(llvm);
  toolchain.parts.merge(llvm.parts);
  toolchain.llvmMajor = llvm.llvmMajor;
  return rocmRelease(root, hipcc, banner);
}

std::vector<Path> usualRoots() {
  std::vector<Path> roots;
  if (const char *only = std::getenv("GPUREPRO_TOOLCHAIN_PATH")) {
    for (const std::string &pattern : splitList(only, ':'))
      llvm::append_range(roots, globPaths(pattern));
    return roots;
  }
  for (const char *variable : rootVariables)
    if (Path root = environmentValue(variable); isFolder(root))
      roots.push_back(root);
  for (const char *pattern : rootPatterns)
    llvm::append_range(roots, globPaths(pattern));
  for (Path folder : splitList(environmentValue("PATH"), ':'))
    for (const char *marker : markers)
      if (Path program = realPath(folder / marker);
          folder.is_absolute() && isFile(program) && program.filename() != "ccache")
        roots.push_back(program.parent_path().parent_path());
  Path condaList = Path(environmentValue("HOME")) / ".conda/environments.txt";
  for (Path environment : splitList(readFileIfAny(condaList).value_or(""), '\n'))
    // gpurepro's own downloads are skipped here. CondaSource lists those that are complete.
    if (environment.parent_path().parent_path().filename() != "gpurepro")
      roots.push_back(environment);
  return roots;
}

Path addedList() { return cacheFolder() / "added-toolchains"; }

Strings addedRoots() { return splitList(readFileIfAny(addedList()).value_or(""), '\n'); }

} // namespace

std::optional<Path> findHostCompiler() {
  for (const Path &host : {Path(environmentValue("CUDAHOSTCXX")), Path("/usr/bin/g++")})
    if (isFile(host))
      return host;
  return std::nullopt;
}

std::optional<Release> defaultGcc() {
  std::optional<Path> host = findHostCompiler();
  return host ? Release::parse("gcc@" + gccMajorOf(*host)) : std::nullopt;
}

std::vector<Toolchain> InstalledSource::installed() {
  std::vector<Path> roots = usualRoots();
  llvm::append_range(roots, addedRoots());
  std::set<Path> seen;
  std::vector<Toolchain> found;
  for (const Path &root : roots)
    if (Path real = realPath(root); seen.insert(real).second)
      llvm::append_range(found, inspectRoot(real));
  return found;
}

Error InstalledSource::add(const Path &root) {
  FileLock lock = TRY(FileLock::acquire(addedList().string() + ".lock", FileLock::Wait::Yes));
  Strings roots = addedRoots();
  addOnce(roots, root);
  return writeFile(addedList(), llvm::join(roots, "\n"));
}

Expected<bool> InstalledSource::forget(const Path &root) {
  FileLock lock = TRY(FileLock::acquire(addedList().string() + ".lock", FileLock::Wait::Yes));
  Strings roots = addedRoots();
  if (!std::erase(roots, root.string()))
    return false;
  TRY(writeFile(addedList(), llvm::join(roots, "\n")));
  return true;
}

std::vector<Toolchain> inspectRoot(const Path &root) {
  using Inspector = std::string (*)(Toolchain &);
  constexpr std::array<std::pair<Family, Inspector>, 4> families = {{{Family::Rocm, inspectRocm},
                                                                     {Family::Cuda, inspectCuda},
                                                                     {Family::Llvm, inspectLlvm},
                                                                     {Family::Gcc, inspectGcc}}};
  std::vector<Toolchain> found;
  for (auto [family, inspect] : families) {
    Toolchain toolchain = {.roots = {root}, .parts = findParts(root, family)};
    if (toolchain.parts.empty())
      continue;
    std::optional<Release> release = Release::parse(spell(family) + "@" + inspect(toolchain));
    if (!release)
      continue;
    toolchain.name = release->name();
    toolchain.releases = {*release};
    found.push_back(std::move(toolchain));
  }
  return found;
}

} // namespace gpurepro
