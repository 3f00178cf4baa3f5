#include "reproducer/explain/culprit.h"

#include "backends/flags/options.h"
#include "backends/support/parallel.h"
#include "backends/support/regex.h"
#include "reproducer/bisect/bisect.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

/// nvcc finds its stages and headers through the profile beside it.
constexpr const char *nvccProfile = R"(TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include" "-I$(TOP)/include/cccl" $(_SPACE_)
)";

Error link(const Path &from, const Path &to) {
  TRY(makeFolder(from.parent_path()));
  std::error_code why;
  std::filesystem::create_symlink(to, from, why);
  return why ? failed("cannot write " + from.string() + ": " + why.message()) : Error::success();
}

bool gotPast(const Sample &run, const Signature &signature) {
  return run.verdict == Verdict::Pass || (run.runs > 0 && run.stage && signature.stage &&
                                          run.stage > signature.stage && !isBad(run.verdict));
}

} // namespace

Expected<Hybrid> swapPart(const Toolchain &base, Role role, const Path &part) {
  Hybrid hybrid = {TRY(ScratchFolder::create()), base};
  Toolchain &toolchain = hybrid.toolchain;
  const Path &root = hybrid.folder.path();
  toolchain.parts[role] = part;
  toolchain.roots = toolchain.folders();
  toolchain.roots.push_back(root);
  // A driver runs the programs beside it, so those that it starts are gathered in one new folder.
  for (auto &[linked, path] : toolchain.parts) {
    const RoleFacts *facts = factsOf(linked);
    if (!facts || (facts->family != Family::Cuda && linked != Role::Lld && linked != Role::Bundler))
      continue;
    Path place = root / (linked == Role::CudaHeaders ? "include" : facts->places[0]);
    TRY(link(place, path));
    if (linked == Role::Lld)
      TRY(link(root / "bin/lld", path));
    if (linked == Role::Nvcc)
      TRY(link(root / "bin/crt", path.parent_path() / "crt"));
    path = place;
  }
  TRY(writeFiles(root, {{"bin/nvcc.profile", nvccProfile}}));
  // With a second release, HIP is compiled by calling clang, which hipcc would choose for itself.
  if (toolchain.has(Role::Hipcc) && toolchain.releases.size() == 1)
    toolchain.releases.push_back({Family::Llvm, llvm::VersionTuple(toolchain.llvmMajor)});
  return hybrid;
}

Expected<std::vector<Role>> findCulprits(Session &session, const Case &subject,
                                         const Toolchain &good, const Toolchain &bad) {
  const Job &job = subject.smallestJob();
  std::vector<Role> changed;
  for (Role role : needsOf(job))
    if (role != Role::Hipcc && good.has(role) && bad.has(role) &&
        good.parts.at(role) != bad.parts.at(role))
      changed.push_back(role);
  if (changed.size() <= 1)
    return changed;
  Sampling sampling = confirmingRuns(session, subject);
  sampling.repeatSeconds = subject.reproduction->verdict == Verdict::Flaky ? 4 : 0;
  auto swapEach = [&](const Toolchain &base, const Toolchain &donor,
                      auto blames) -> Expected<std::vector<Role>> {
    std::vector<Sample> runs(changed.size());
    TRY(forEachIndex(changed.size(), session.settings.jobs, [&](size_t index) -> Error {
      Hybrid hybrid = TRY(swapPart(base, changed[index], donor.parts.at(changed[index])));
      if (changed[index] == Role::Clang)
        hybrid.toolchain.llvmMajor = donor.llvmMajor;
      runs[index] = TRY(sample(session, job, hybrid.toolchain, subject.signature, sampling));
      return Error::success();
    }));
    std::vector<Role> blamed;
    for (auto [role, run] : llvm::zip(changed, runs))
      if (blames(run))
        blamed.push_back(role);
    // If every swap does it, the swapping itself is to blame.
    return blamed.size() == changed.size() ? std::vector<Role>() : blamed;
  };
  std::vector<Role> bringers =
      TRY(swapEach(good, bad, [](const Sample &run) { return isBad(run.verdict); }));
  if (!bringers.empty())
    return bringers;
  return swapEach(bad, good, [&](const Sample &run) { return gotPast(run, subject.signature); });
}

Expected<std::string> findPass(Session &session, const Case &subject, const Toolchain &bad) {
  static const LazyRE2 ran = {R"(BISECT: running pass \(\d+\) (.*?) on )"};
  std::optional<Stage> stage = subject.signature.stage;
  if (!subject.signature.pass.empty() || (stage != Stage::LlvmOpt && stage != Stage::LlvmCodegen))
    return subject.signature.pass;
  bool alone = subject.isolated && !subject.isolated->job.commands.empty();
  const Job &job = alone ? subject.isolated->job : subject.smallestJob();
  auto limitedTo = [&](size_t limit) {
    Job limited = job;
    Command &command = limited.commands.back();
    if (command.role == Role::Clang || command.role == Role::Hipcc)
      command.args.emplace_back("-mllvm");
    command.args.push_back("-opt-bisect-limit=" + std::to_string(limit));
    return replay(session, limited, bad, {.limits = limitsFor(session, subject)});
  };
  Outcome whole = TRY(limitedTo(INT32_MAX));
  if (!isBad(judge(whole, subject.signature)))
    return "";
  if (std::string pass = diagnose(whole).root.pass; !pass.empty())
    return pass;
  // The first limit under which it fails; at 0, only the passes that cannot be skipped run.
  Strings passes = allGroups(whole.output, *ran);
  size_t low = 0, high = passes.size();
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (isBad(judge(TRY(limitedTo(middle)), subject.signature)))
      high = middle;
    else
      low = middle + 1;
  }
  return high == 0 ? "" : passes[high - 1];
}

} // namespace gpurepro
