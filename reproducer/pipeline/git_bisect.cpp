#include "reproducer/pipeline/git_bisect.h"

#include "backends/support/progress.h"
#include "reproducer/case/storage.h"
#include "reproducer/replay/series.h"
#include "reproducer/steps/report/findings.h"

namespace gpurepro {
namespace {

constexpr int skipCommit = 125, stopBisecting = 128;

Expected<int> judgeCommit(Session &session, const Path &path, Change sought) {
  Case subject = TRY(loadCase(path, session.isolation));
  if (!subject.job)
    return failed("the case has no input: " + subject.missing);
  if (session.settings.toolchains.size() != 1)
    return badInput("--git-bisect needs one --toolchain",
                    "name the folder of the compiler that you build");
  Roles needs = needsOf(*subject.job);
  std::string why;
  std::string name =
      completeName(session, session.settings.toolchains[0], needs, subject.failure.toolchains);
  std::optional<Toolchain> toolchain = TRY(obtainIfAvailable(session, name, needs, why));
  if (!toolchain) { // The commit did not build.
    progress::note("unavailable: " + why);
    return skipCommit;
  }
  // One wrong "good" sends the whole bisection astray, so a crash gets all its runs.
  Sampling sampling = samplingFor(session, subject, Rigor::Exhaust);
  Sample run = TRY(sample(session, *subject.job, *toolchain, subject.signature, sampling));
  progress::note(describe(run, subject.signature));
  if (!isBad(run.verdict) && run.verdict != Verdict::Pass)
    return skipCommit;
  return isBad(run.verdict) == (sought == Change::Regression) ? 1 : 0;
}

} // namespace

int gitBisectStatus(Session &session, const Path &path, Change sought) {
  Expected<int> status = judgeCommit(session, path, sought);
  if (status)
    return *status;
  progress::note("gpurepro: " + toProblem(status.takeError()).text());
  return stopBisecting;
}

} // namespace gpurepro
