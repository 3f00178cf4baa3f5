#include "reproducer/steps/reconstruct/observe.h"

#include "reproducer/kernel_jobs/catalog_jobs.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

/// The program that a failure at this stage belongs to.
Tool toolOf(std::optional<Stage> stage, Vendor vendor) {
  static const std::map<Stage, Tool> tools = {{Stage::Mlir, Tool::MlirOpt},
                                              {Stage::LlvmOpt, Tool::Opt},
                                              {Stage::LlvmCodegen, Tool::Llc},
                                              {Stage::Ptxas, Tool::Ptxas},
                                              {Stage::Lld, Tool::Lld}};
  bool amd = vendor == Vendor::Rocm;
  if (stage == Stage::Launch)
    return amd ? Tool::HipRuntime : Tool::CudaRuntime;
  return stage && tools.contains(*stage) ? tools.at(*stage) : amd ? Tool::Hipcc : Tool::Nvcc;
}

/// An empty name stands for the newest toolchain of the case's back end.
Expected<Toolchain> toolchainNamed(Session &session, const Case &subject, const std::string &name) {
  Roles needs = needsOf(*subject.job);
  if (needs.empty())
    return Toolchain{.name = "the CPU"};
  if (!name.empty())
    return session.toolchains.obtain(name, needs);
  return toolchainForKernels(session, subject.failure.vendor, needs);
}

} // namespace

bool hasFailure(const Case &subject) { return !subject.signature.message.empty() || !subject.job; }

bool passedEverywhere(const Case &subject) {
  return !hasFailure(subject) && subject.bisection &&
         llvm::all_of(subject.bisection->timeline,
                      [](const Sample &run) { return run.verdict == Verdict::Pass; });
}

void addObservation(Case &subject, const Toolchain &toolchain, const Outcome &outcome) {
  bool isFirstFailure = !hasFailure(subject) && !outcome.passed() && outcome.unavailable.empty();
  if (isFirstFailure) {
    Failure &failure = subject.failure;
    subject.signature = failure.signature = diagnose(outcome).root;
    failure.tool = toolOf(failure.signature.stage, failure.vendor);
    failure.output = abbreviate(outcome.output, 64 << 10);
    failure.toolchains.clear();
    for (const Release &release : toolchain.releases)
      failure.toolchains.push_back(release.name());
  }
  Sample run = sampleOf(outcome, toolchain, subject.signature);
  if (isFirstFailure) {
    subject.reproduction = run;
    for (const std::string &assumption : outcome.assumptions)
      addOnce(subject.assumptions, assumption);
  }
  if (!subject.bisection)
    subject.bisection.emplace();
  subject.bisection->timeline.push_back(run);
  Strings results;
  for (const Sample &entry : subject.bisection->timeline)
    results.push_back(entry.verdict != Verdict::Pass ? "unavailable: " + entry.output
                      : runsCode(*subject.job)       ? "the results are right on " + entry.toolchain
                                                     : "it compiles on " + entry.toolchain);
  subject.missing = subject.reproduction ? "" : llvm::join(results, "; ");
}

Error observe(Session &session, Case &subject) {
  Strings names = session.settings.toolchains;
  if (names.empty() || needsOf(*subject.job).empty()) {
    std::string own = llvm::join(subject.failure.toolchains, "+");
    names = {ToolchainId(own).isRelease() ? own : ""};
  }
  subject.bisection.reset();
  for (const std::string &name : names) {
    Expected<Toolchain> toolchain = toolchainNamed(session, subject, name);
    if (toolchain) {
      addObservation(subject, *toolchain, TRY(replay(session, *subject.job, *toolchain)));
      continue;
    }
    addObservation(subject, {.name = name},
                   {.unavailable = TRY(takeUnavailable(toolchain.takeError()))});
  }
  // These runs were not a search for a boundary, so `bisect` must still do one.
  if (subject.reproduction)
    subject.bisection.reset();
  return Error::success();
}

} // namespace gpurepro
