#include "reproducer/upkeep/doctor.h"

#include "backends/drivers/driver.h"
#include "backends/launchers/gpu.h"
#include "backends/process/sandbox.h"
#include "backends/support/interrupt.h"
#include "backends/support/parallel.h"
#include "backends/support/regex.h"
#include "backends/toolchain/sources/conda.h"
#include "backends/toolchain/sources/installed.h"
#include "kernels/edits.h"
#include "reproducer/replay/replay.h"
#include "reproducer/steps/reduce/source/syntax.h"
#include "reproducer/upkeep/cache.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"

namespace gpurepro {
namespace {

Check fine(std::string found) { return {.found = std::move(found)}; }

Check limited(std::string found, std::string nextStep) {
  return {.health = Health::Limited, .found = std::move(found), .nextStep = std::move(nextStep)};
}

Check broken(std::string found, std::string nextStep) {
  return {.health = Health::Broken, .found = std::move(found), .nextStep = std::move(nextStep)};
}

Check checkWorkers(Session &session) {
  Error error = llvm::joinErrors(
      session.workers.call(kernels::mlirWorker(), kernels::EditMlirRequest{"module {}"})
          .takeError(),
      session.workers.call(reducer::clangWorker(), reducer::FormatRequest{"int x;"}).takeError());
  if (!error)
    return fine("MLIR and Clang start");
  Problem problem = toProblem(std::move(error));
  return broken(StringRef(problem.cause).trim().str(),
                problem.nextStep.empty()
                    ? "install gpurepro again, and keep its libexec folder beside its bin folder"
                    : problem.nextStep);
}

Check checkSandbox(Session &session) {
  if (session.isolation == Isolation::Namespaces)
    return fine("bubblewrap: compilers see no network, and no file of yours");
  std::string nextStep = !session.settings.useSandbox ? "drop --no-sandbox"
                         : !llvm::sys::findProgramByName("bwrap")
                             ? "install bubblewrap"
                             : "bubblewrap does not start; have user namespaces allowed";
  return limited(confinesFiles(Isolation::Landlock)
                     ? "Landlock only: flags that gpurepro does not know are dropped"
                     : "none: do not replay a stranger's case here",
                 nextStep);
}

Check checkCondaClient(Session &session) {
  if (std::string why = session.toolchains.whyNoDownloads(Family::Cuda); !why.empty()) {
    auto [cause, nextStep] = StringRef(why).rsplit("; ");
    return (session.toolchains.installed().empty() ? broken : limited)(cause.str(), nextStep.str());
  }
  return fine(findCondaClient()->string() + " offers up to " +
              session.toolchains.releases(Family::Cuda, {}).back().name);
}

Check checkHostCompiler(Session &) {
  std::optional<Path> host = findHostCompiler();
  return host ? fine(*host)
              : limited("none, so CUDA and HIP source cannot be compiled",
                        "install g++, or name one in CUDAHOSTCXX");
}

struct FamilyAdvice {
  Family family;
  Command trial; ///< Compiles `source`.
  const char *source;
  const char *howToGet;
};

/// The newest whole release must compile an empty kernel, which takes a host compiler that it
/// supports, and the C++ library's headers. A job may have fetched only the parts that it needed.
Check checkFamily(Session &session, const FamilyAdvice &advice) {
  Strings names;
  std::optional<Toolchain> newest;
  Roles needs = needsOf(Job{{advice.trial}});
  std::erase_if(
      needs, [&](Role role) { return !factsOf(role) || factsOf(role)->family != advice.family; });
  for (const Toolchain &toolchain : session.toolchains.installed()) {
    if (!toolchain.version(advice.family))
      continue;
    names.push_back(toolchain.name);
    if (llvm::all_of(needs, [&](Role role) { return toolchain.has(role); }))
      newest = toolchain;
  }
  if (names.empty())
    return limited("none is installed", advice.howToGet);
  std::string found = llvm::join(names, ", ");
  if (!newest)
    return limited(found + "; none has all that " + spell(advice.trial.role) + " needs",
                   advice.howToGet);
  std::string name = advice.trial.args.back();
  Expected<Outcome> outcome =
      replay(session, {{advice.trial}, name, {{name, advice.source}}}, *newest, {Freshness::Fresh});
  if (outcome && outcome->passed())
    return fine(found);
  std::string why = !outcome                        ? toProblem(outcome.takeError()).text()
                    : !outcome->unavailable.empty() ? outcome->unavailable
                                                    : diagnose(*outcome).root.message;
  return limited(found + "; " + newest->name +
                     " cannot compile an empty kernel: " + abbreviate(why, 200),
                 advice.family == Family::Cuda
                     ? "install a g++ that this release supports, or name one in CUDAHOSTCXX"
                     : "install the rest of that toolchain, and g++ for the C++ library");
}

Check checkCuda(Session &session) {
  return checkFamily(
      session, {Family::Cuda,
                {Role::Nvcc, {"-ptx", "empty.cu"}},
                "__global__ void k() {}\n",
                "a job fetches what it needs; or run `gpurepro toolchains install cuda@latest`"});
}

Check checkRocm(Session &session) {
  return checkFamily(
      session,
      {Family::Rocm,
       {Role::Hipcc, {"--offload-arch=gfx90a", "--cuda-device-only", "-c", "empty.hip"}},
       "#include <hip/hip_runtime.h>\n__global__ void k() {}\n",
       "for HIP logs, install ROCm (Debian: hipcc), or run `gpurepro toolchains add FOLDER`"});
}

Check checkLlvm(Session &session) {
  return checkFamily(
      session, {Family::Llvm,
                {Role::Llc, {"-mtriple=nvptx64", "empty.ll"}},
                "\n",
                "a job fetches what it needs; or run `gpurepro toolchains install llvm@latest`"});
}

template <Vendor Maker>
Check checkGpus(Session &) {
  static const LazyRE2 release = {R"((\d+\.\d+[\d.]*))"};
  constexpr bool amd = Maker == Vendor::Rocm;
  constexpr unsigned mostGpus = 16;
  Expected<Gpu> gpu = findGpu(Maker, 0);
  if (!gpu) {
    Problem problem = toProblem(gpu.takeError());
    return limited(problem.cause, "only `gpurepro run` needs one: " +
                                      (problem.nextStep.empty()
                                           ? "install its driver, or use --device cpu or --prepare"
                                           : problem.nextStep));
  }
  Strings found;
  for (std::optional<Gpu> next = *gpu; next && found.size() < mostGpus;
       next = llvm::expectedToStdOptional(findGpu(Maker, found.size())))
    found.push_back(spell(Maker) + ":" + std::to_string(next->ordinal) + " " + next->name + " (" +
                    next->arch + ")");
  std::string driver = firstGroup(
      readFileIfAny(amd ? "/sys/module/amdgpu/version" : "/sys/module/nvidia/version").value_or(""),
      *release);
  return fine(llvm::join(found, ", ") + (driver.empty() ? "" : "; driver " + driver));
}

Check checkCache(Session &) {
  // A bisection that fetches six releases takes about this much.
  constexpr uint64_t roomyBytes = 4'000'000'000;
  const char *nextStep = "run `gpurepro cache prune`, or set XDG_CACHE_HOME to a folder with room";
  auto canWrite = []() -> Error {
    return writeFiles(TRY(ScratchFolder::create()).path(), {{"trial", "x"}});
  };
  if (Error error = canWrite())
    return broken(toProblem(std::move(error)).cause, nextStep);
  std::error_code unknown;
  uint64_t free = std::filesystem::space(cacheFolder(), unknown).available;
  std::string found = describeBytes(measureCache().total()) + " in " + cacheFolder().string() +
                      ", " + describeBytes(free) + " free";
  return free < roomyBytes ? limited(found, nextStep) : fine(found);
}

struct Examination {
  const char *topic;
  Check (*run)(Session &);
};

constexpr Examination examinations[] = {
    {"workers", checkWorkers},
    {"sandbox", checkSandbox},
    {"conda", checkCondaClient},
    {"g++", checkHostCompiler},
    {"cuda", checkCuda},
    {"rocm", checkRocm},
    {"llvm", checkLlvm},
    {"nvidia-gpu", checkGpus<Vendor::Cuda>},
    {"amd-gpu", checkGpus<Vendor::Rocm>},
    {"cache", checkCache},
};

} // namespace

Expected<std::vector<Check>> examineMachine(Session &session) {
  std::vector<Check> checks(std::size(examinations));
  TRY(forEachIndex(checks.size(), checks.size(), [&](size_t index) {
    checks[index] = examinations[index].run(session);
    checks[index].topic = examinations[index].topic;
    return checkInterrupt();
  }));
  return checks;
}

} // namespace gpurepro
