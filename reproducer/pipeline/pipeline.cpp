#include "reproducer/pipeline/pipeline.h"

#include "backends/support/interrupt.h"
#include "backends/support/progress.h"
#include "reproducer/case/storage.h"
#include "reproducer/steps/bisect/bisect.h"
#include "reproducer/steps/explain/explain.h"
#include "reproducer/steps/explain/load_error.h"
#include "reproducer/steps/reconstruct/observe.h"
#include "reproducer/steps/reconstruct/reproduce.h"
#include "reproducer/steps/reduce/reduce_case.h"
#include "reproducer/steps/report/report.h"
#include "reproducer/symptoms/symptom.h"

#include "llvm/ADT/STLExtras.h"

#include <future>

namespace gpurepro {
namespace {

void adoptReplay(Case &subject, const Case &replayed) {
  subject.reproduction = replayed.reproduction;
  subject.assumptions = replayed.assumptions;
  subject.missing = replayed.missing;
  if (replayed.reproduction)
    subject.signature = replayed.signature;
}

/// One call of `runSteps`.
struct Run {
  Session &session;
  OpenCase &open;
  const Goal &goal;
  Case &subject = open.subject;
  const Settings &settings = session.settings;
  /// A log asks for a new search. A stored case goes on where it stopped.
  const bool isFromLog = open.replayed && !goal.step;
  const bool startsOver = isFromLog && !settings.useCache;

  /// Guards `subject` and `open.seconds` while `earlyReduction` runs.
  std::mutex mutex;
  /// The good toolchain of the reduction that started during the bisection.
  std::string earlyGood;
  std::future<std::optional<Problem>> earlyReduction;
};

bool isWanted(const Goal &goal, Step step);

/// A replay that does not reproduce leaves a case that once did as it is.
Error replayCase(Run &run) {
  OpenCase &open = run.open;
  // The reducer's own first test is a replay.
  if (run.goal.step == Step::Reduce && reproducesHere(run.session, run.subject)) {
    open.replayed = run.subject;
  } else if (!hasFailure(run.subject)) {
    TRY(observe(run.session, run.subject));
    open.replayed = run.subject;
  } else {
    open.replayed = TRY(reproduceAgain(run.session, run.subject));
  }
  return Error::success();
}

/// Confirming a boundary leaves a core idle for long, so the reduction starts beside it, on a copy
/// of the case. If the boundary then moves, the reduction goes on against the new good release.
void startEarlyReduction(Run &run, Case copy, const Bisection &likely) {
  if (!isWanted(run.goal, Step::Reduce) || !copy.draft || run.settings.jobs == 1 ||
      likely.boundaries.empty())
    return;
  copy.bisection = likely;
  run.earlyReduction =
      std::async(std::launch::async, [&run, copy]() mutable -> std::optional<Problem> {
        Stopwatch stopwatch;
        auto save = [&](const Case &latest) {
          std::lock_guard guard(run.mutex);
          run.earlyGood = nearestBoundary(latest)->good;
          run.open.seconds[spell(Step::Reduce)] = stopwatch.seconds();
          std::tie(run.subject.reduction, run.subject.draft, run.subject.isolated) =
              std::tie(latest.reduction, latest.draft, latest.isolated);
          return saveCase(run.subject);
        };
        Error error = reduceCase(run.session, copy, Start::FromDraft, save);
        if (!error && !run.earlyGood.empty())
          error = save(copy);
        return error ? std::optional(toProblem(std::move(error))) : std::nullopt;
      });
}

Error awaitEarlyReduction(Run &run) {
  std::optional<Problem> problem =
      run.earlyReduction.valid() ? run.earlyReduction.get() : std::nullopt;
  return problem ? raise(*problem) : Error::success();
}

Error coarselyReduceCase(Run &run) {
  Case &subject = run.subject;
  if (run.goal.coarse.valid())
    if (const Case &early = run.goal.coarse.get();
        early.draft && early.job == subject.job &&
        early.reproduction->toolchain == subject.reproduction->toolchain) {
      subject.draft = early.draft;
      return Error::success();
    }
  return reduceCoarsely(run.session, subject);
}

Error bisectCase(Run &run) {
  Case searched = run.subject;
  bool searches = run.isFromLog || run.goal.step == Step::Bisect || !searched.bisection ||
                  llvm::any_of(searched.bisection->axes(), std::mem_fn(&Bisection::stoppedEarly)) ||
                  run.settings.all || !run.settings.toolchains.empty();
  Error error =
      bisect(run.session, searched, searches ? Scope::Search : Scope::Refresh,
             [&](const Bisection &likely) { startEarlyReduction(run, searched, likely); });
  std::lock_guard guard(run.mutex);
  run.subject.bisection = searched.bisection;
  return error;
}

/// For `reduce`, the user's toolchains are the bad and the good one.
bool needsNoSearch(Run &run) {
  return run.goal.step == Step::Reduce && !run.settings.toolchains.empty();
}

bool needsNoReduction(Run &run) {
  const Boundary *boundary = nearestBoundary(run.subject);
  return run.earlyGood.empty() ? !run.startsOver && run.goal.step != Step::Reduce &&
                                     isReduced(run.session, run.subject)
                               : boundary && boundary->good == run.earlyGood;
}

struct StepRow {
  Step step;
  /// The steps whose results it uses. Each needs a replay, too.
  std::vector<Step> needs;
  bool (*canBeSkipped)(Run &);
  Error (*perform)(Run &);
};

const std::vector<StepRow> &stepTable() {
  using enum Step;
  // clang-format off
  static const std::vector<StepRow> table = {
      {Isolate, {},
       [](Run &run) { return run.goal.step != Isolate; }, // The reduction isolates its own result.
       [](Run &run) { return isolateCase(run.session, run.subject, *run.open.replayed->reproduction); }},
      {CoarseReduce, {},
       [](Run &run) { return needsNoSearch(run) || (!run.startsOver && (run.subject.reduction || run.subject.draft)); },
       coarselyReduceCase},
      {Bisect, {CoarseReduce},
       needsNoSearch,
       bisectCase},
      {Reduce, {CoarseReduce, Bisect},
       needsNoReduction,
       [](Run &run) {
         Start start = run.startsOver && run.earlyGood.empty() ? Start::Anew : Start::FromLastResult;
         return reduceCase(run.session, run.subject, start, saveCase);
       }},
      {Explain, {CoarseReduce, Bisect},
       [](Run &run) {
         return run.goal.step != Explain && run.settings.useCache && run.subject.explanation &&
                run.subject.explanation->inputs == explanationInputs(run.subject);
       },
       [](Run &run) { return explain(run.session, run.subject); }},
      {Report, {CoarseReduce, Bisect, Explain},
       [](Run &) { return false; },
       [](Run &run) { return writeReport(run.session, run.subject, run.goal.tracker); }},
  };
  // clang-format on
  return table;
}

bool isWanted(const Goal &goal, Step step) {
  return !goal.step || goal.step == step ||
         llvm::is_contained(std::ranges::find(stepTable(), *goal.step, &StepRow::step)->needs,
                            step);
}

Error timed(Run &run, Step step, Error (*perform)(Run &)) {
  Stopwatch stopwatch;
  Error error = perform(run);
  std::lock_guard guard(run.mutex);
  run.open.seconds[spell(step)] += stopwatch.seconds();
  // A step may have taken an interrupted run for a toolchain that cannot tell.
  return error ? std::move(error) : checkInterrupt();
}

Error performSteps(Run &run, std::optional<Deadline> &deadline) {
  for (const StepRow &row : stepTable()) {
    if (!isWanted(run.goal, row.step))
      continue;
    TRY(awaitEarlyReduction(run));
    // The report is written however little time is left.
    if (row.step == Step::Report)
      deadline.reset();
    bool isSkipped = row.canBeSkipped(run);
    if (!isSkipped)
      TRY(timed(run, row.step, row.perform));
    std::lock_guard guard(run.mutex);
    if (!isSkipped)
      TRY(saveCase(run.subject));
    run.goal.onResult(row.step);
  }
  return Error::success();
}

/// Writes a report from the results so far, unless the case has a report that says more.
Error reportSoFar(Run &run) {
  Case &subject = run.subject;
  if (subject.report && subject.explanation)
    return Error::success();
  if (!subject.bisection)
    subject.bisection = {.timeline = {*subject.reproduction}, .stoppedEarly = true};
  Case known = currentView(run.session, run.open);
  if (!known.bisection)
    return Error::success();
  known.report = subject.report;
  TRY(writeReport(run.session, known, run.goal.tracker));
  subject.report = known.report;
  return Error::success();
}

bool isOutdated(const auto &result, const std::string &inputs) {
  return result && !result->inputs.empty() && result->inputs != inputs;
}

} // namespace

std::shared_future<Case> startCoarseReduction(Session &session, Case likely) {
  // An error's candidates are compared with the replay's output, so that reduction must wait for
  // it.
  if (session.settings.jobs == 1 || !symptomOf(likely.signature).mayBeFlaky() ||
      !likely.signature.stage)
    return {};
  return std::async(std::launch::async, [&session, likely]() mutable {
    llvm::consumeError(reduceCoarsely(session, likely));
    return likely;
  });
}

Error saveReconstruction(OpenCase &open) {
  Case &subject = open.subject;
  if (subject.reproduction && !open.replayed->reproduction)
    return Error::success();
  adoptReplay(subject, *open.replayed);
  // A load error has no input, but its log may tell the cause.
  if (subject.signature.kind == FailureKind::Runtime && !subject.explanation && !subject.job)
    subject.explanation = explainLoadError(subject.failure, {}, {});
  return saveCase(subject);
}

Error runSteps(Session &session, OpenCase &open, const Goal &goal) {
  Run run = {session, open, goal};
  if (!open.replayed)
    TRY(timed(run, Step::Replay, replayCase));
  if (!run.subject.reproduction)
    TRY(saveReconstruction(open));
  goal.onResult(Step::Replay);
  if (!open.replayed->reproduction)
    return Error::success();
  // `replay` only asks a question, so the case keeps the toolchain that its results are for.
  if (goal.step != Step::Isolate)
    adoptReplay(run.subject, *open.replayed);

  std::optional<Deadline> deadline(std::in_place, session.secondsLeft(), Deadline::Kind::Budget);
  Error error = performSteps(run, deadline);
  llvm::consumeError(awaitEarlyReduction(run));
  deadline.reset();
  if (!error)
    return error;
  Problem problem = toProblem(std::move(error));
  if (problem.kind != ProblemKind::Interrupted)
    return raise(problem);
  constexpr double graceSeconds = 10;
  Deadline grace(graceSeconds, Deadline::Kind::Grace);
  if (Error unwritten = isWanted(goal, Step::Report) ? reportSoFar(run) : Error::success())
    progress::note("no report was written: " + toProblem(std::move(unwritten)).cause);
  TRY(saveCase(run.subject));
  if (interruptSignal())
    return raise(problem);
  progress::note("gpurepro: " + problem.text() + ", or raise --budget");
  return Error::success();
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
    if (!view.bisection || isOutdated(view.report, reportInputs(view)))
      view.report.reset();
  }
  if (open.replayed)
    adoptReplay(view, *open.replayed);
  return view;
}

} // namespace gpurepro
