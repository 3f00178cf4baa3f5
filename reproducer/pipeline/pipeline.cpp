#include "reproducer/pipeline/pipeline.h"

#include "backends/support/interrupt.h"
#include "reproducer/bisect/bisect.h"
#include "reproducer/case/storage.h"
#include "reproducer/explain/explain.h"
#include "reproducer/explain/load_error.h"
#include "reproducer/pipeline/reduce_case.h"
#include "reproducer/reconstruct/reproduce.h"
#include "reproducer/report/report.h"
#include "reproducer/run/observe.h"

namespace gpurepro {
namespace {

Expected<FileLock> lockCase(const Path &folder) {
  return FileLock::acquire(folder / ".lock", FileLock::Wait::No);
}

std::optional<Case> loadIfAny(Session &session, const Path &folder) {
  return llvm::expectedToStdOptional(loadCase(folder, session.isolation));
}

/// A stored "reproduced" is only a claim until a compiler here has been run.
Error replayOnce(Session &session, OpenCase &open) {
  if (std::exchange(open.replayed, true))
    return Error::success();
  TRY(hasFailure(open.subject) ? reproduceAgain(session, open.subject)
                               : observe(session, open.subject));
  return saveCase(open.subject);
}

Error perform(Session &session, Case &subject, Step step, std::optional<Tracker> tracker) {
  switch (step) {
  case Step::Replay:
    TRY(isolateCase(session, subject));
    break;
  case Step::Bisect:
    TRY(bisect(session, subject));
    break;
  case Step::Reduce:
    TRY(reduceCase(session, subject));
    break;
  case Step::Explain:
    TRY(explain(session, subject));
    break;
  case Step::Report:
    TRY(writeReport(session, subject, tracker));
  }
  // What an interrupt cut short may have been taken for a toolchain or worker that cannot tell.
  TRY(checkInterrupt());
  return saveCase(subject);
}

/// The user's choice of other toolchains, or a wish for all of them, outdates a stored timeline.
Expected<bool> lacksBisection(Session &session, const Case &subject) {
  const Settings &settings = session.settings;
  return !subject.bisection || ((settings.all || !settings.toolchains.empty()) &&
                                !TRY(isBisectionCurrent(session, subject)));
}

/// What an earlier run on the same input learnt. One that got to its report is not gone on from:
/// whoever runs it again wants today's verdicts.
Error carryOver(Session &session, const Case &earlier, Case &subject) {
  subject.reduction = earlier.reduction;
  subject.draft = earlier.draft;
  subject.isolated = earlier.isolated;
  if (earlier.report || !earlier.bisection || !earlier.reproduction || !subject.reproduction ||
      earlier.reproduction->roots != subject.reproduction->roots ||
      !TRY(isBisectionCurrent(session, earlier)))
    return Error::success();
  subject.bisection = earlier.bisection;
  subject.explanation = earlier.explanation;
  return Error::success();
}

/// A case that did not reproduce still gets what the log alone can tell.
Error concludeUnreproduced(Case &subject) {
  if (subject.signature.kind == FailureKind::Runtime && !subject.explanation && !subject.job)
    subject.explanation = TRY(explainLoadError(subject.failure, "", {}));
  return saveCase(subject);
}

} // namespace

Expected<OpenCase> placeCase(Session &session, Case subject) {
  subject.folder = folderFor(subject, session.settings.outputFolder);
  FileLock lock = TRY(lockCase(subject.folder));
  std::optional<Case> earlier = loadIfAny(session, subject.folder);
  if (earlier && earlier->job == subject.job && session.settings.useCache)
    TRY(carryOver(session, *earlier, subject));
  TRY(saveCase(subject));
  return OpenCase{std::move(subject), std::move(lock), /*replayed=*/true};
}

Expected<OpenCase> openCase(Session &session, const Path &path) {
  Case subject = TRY(loadCase(path, session.isolation));
  const Path &output = session.settings.outputFolder;
  if (!subject.folder.empty() &&
      (!session.settings.outputFolderIsNamed || isInside(subject.folder, realPath(output)))) {
    FileLock lock = TRY(lockCase(subject.folder));
    return OpenCase{std::move(subject), std::move(lock)};
  }
  subject.folder = folderFor(subject, output);
  FileLock lock = TRY(lockCase(subject.folder));
  subject.report.reset();
  if (std::optional<Case> copy = loadIfAny(session, subject.folder);
      copy && copy->job == subject.job)
    subject = *copy;
  TRY(saveCase(subject));
  return OpenCase{std::move(subject), std::move(lock)};
}

Error runStep(Session &session, OpenCase &open, Step step, std::optional<Tracker> tracker) {
  Case &subject = open.subject;
  // The reducer's own first test is a replay.
  if (step != Step::Reduce || !reproducesHere(session, subject))
    TRY(replayOnce(session, open));
  if (!subject.reproduction)
    return concludeUnreproduced(subject);
  bool knowsSides = step == Step::Reduce && !session.settings.toolchains.empty();
  if (step > Step::Bisect && !knowsSides && TRY(lacksBisection(session, subject)))
    TRY(perform(session, subject, Step::Bisect, tracker));
  if (step > Step::Explain && !subject.explanation)
    TRY(perform(session, subject, Step::Explain, tracker));
  return perform(session, subject, step, tracker);
}

Error finishCase(Session &session, OpenCase &open, std::optional<Tracker> tracker) {
  Case &subject = open.subject;
  TRY(replayOnce(session, open));
  if (!subject.reproduction)
    return concludeUnreproduced(subject);
  if (TRY(lacksBisection(session, subject)))
    TRY(perform(session, subject, Step::Bisect, tracker));
  if (!isReduced(subject))
    TRY(perform(session, subject, Step::Reduce, tracker));
  if (!subject.explanation)
    TRY(perform(session, subject, Step::Explain, tracker));
  return perform(session, subject, Step::Report, tracker);
}

} // namespace gpurepro
