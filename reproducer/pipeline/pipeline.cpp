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

void adoptReplay(Case &subject, const Case &replayed) {
  subject.reproduction = replayed.reproduction;
  subject.assumptions = replayed.assumptions;
  subject.missing = replayed.missing;
  if (replayed.reproduction)
    subject.signature = replayed.signature;
}

/// Replays the case once in this process, and says whether it reproduces. A replay that does not
/// reproduce leaves a case that once did as it is.
Expected<bool> reproduces(Session &session, OpenCase &open) {
  Case &subject = open.subject;
  if (!open.replayed && !hasFailure(subject)) {
    TRY(observe(session, subject));
    open.replayed = subject;
  } else if (!open.replayed) {
    open.replayed = TRY(reproduceAgain(session, subject));
  }
  if (!subject.reproduction)
    TRY(saveReconstruction(open));
  return open.replayed->reproduction.has_value();
}

/// What an interrupt cut short may have been taken for a toolchain or worker that cannot tell.
Error saveAfter(Error step, const Case &subject) {
  TRY(std::move(step));
  TRY(checkInterrupt());
  return saveCase(subject);
}

Error ensureBisected(Session &session, Case &subject, bool searches) {
  const Settings &settings = session.settings;
  searches |= !subject.bisection || settings.all || !settings.toolchains.empty();
  return saveAfter(bisect(session, subject, searches ? Scope::Search : Scope::Refresh), subject);
}

Error ensureExplained(Session &session, Case &subject) {
  if (session.settings.useCache && subject.explanation &&
      subject.explanation->inputs == explanationInputs(subject))
    return Error::success();
  return saveAfter(explain(session, subject), subject);
}

bool isOutdated(const auto &result, const std::string &inputs) {
  return result && !result->inputs.empty() && result->inputs != inputs;
}

} // namespace

Error saveReconstruction(OpenCase &open) {
  Case &subject = open.subject;
  if (subject.reproduction && !open.replayed->reproduction)
    return Error::success();
  adoptReplay(subject, *open.replayed);
  // A load error has no input, but its log may tell the cause.
  if (subject.signature.kind == FailureKind::Runtime && !subject.explanation && !subject.job)
    subject.explanation = TRY(explainLoadError(subject.failure, "", {}));
  return saveCase(subject);
}

Error runStep(Session &session, OpenCase &open, Step step, std::optional<Tracker> tracker) {
  Case &subject = open.subject;
  // The reducer's own first test is a replay.
  if (step == Step::Reduce && !open.replayed && reproducesHere(session, subject))
    open.replayed = subject;
  if (!TRY(reproduces(session, open)))
    return Error::success();
  if (step == Step::Replay)
    return saveAfter(isolateCase(session, subject, *open.replayed->reproduction), subject);
  adoptReplay(subject, *open.replayed);
  if (step != Step::Reduce || session.settings.toolchains.empty())
    TRY(ensureBisected(session, subject, step == Step::Bisect));
  if (step == Step::Reduce)
    return saveAfter(reduceCase(session, subject, Start::FromLastResult), subject);
  if (step == Step::Explain)
    return saveAfter(explain(session, subject), subject);
  if (step == Step::Report) {
    TRY(ensureExplained(session, subject));
    TRY(saveAfter(writeReport(session, subject, tracker), subject));
  }
  return Error::success();
}

Error finishCase(Session &session, OpenCase &open, std::optional<Tracker> tracker) {
  Case &subject = open.subject;
  bool isFromLog = open.replayed.has_value();
  if (!TRY(reproduces(session, open)))
    return Error::success();
  adoptReplay(subject, *open.replayed);
  TRY(ensureBisected(session, subject, isFromLog));
  bool startsOver = isFromLog && !session.settings.useCache;
  if (startsOver || !isReduced(session, subject))
    TRY(saveAfter(
        reduceCase(session, subject, startsOver ? Start::FromOriginal : Start::FromLastResult),
        subject));
  TRY(ensureExplained(session, subject));
  return saveAfter(writeReport(session, subject, tracker), subject);
}

Case currentView(Session &session, const OpenCase &open) {
  Case view = open.subject;
  if (view.job && view.reproduction) {
    if (view.bisection && isBisectionOutdated(session, view))
      view.bisection.reset();
    if (isOutdated(view.isolated, digestOf(view.smallestJob())))
      view.isolated.reset();
    if (!view.bisection || isOutdated(view.explanation, explanationInputs(view)))
      view.explanation.reset();
    if (!view.explanation || isOutdated(view.report, reportInputs(view)))
      view.report.reset();
  }
  if (open.replayed)
    adoptReplay(view, *open.replayed);
  return view;
}

} // namespace gpurepro
