#include "reproducer/cli/subcommands.h"

#include "backends/drivers/binary.h"
#include "backends/support/progress.h"
#include "reproducer/case/storage.h"
#include "reproducer/cli/case_output.h"
#include "reproducer/log/scan.h"
#include "reproducer/pipeline/git_bisect.h"
#include "reproducer/pipeline/pipeline.h"
#include "reproducer/steps/explain/load_error.h"
#include "reproducer/steps/reconstruct/capture.h"
#include "reproducer/steps/reconstruct/host_failures.h"
#include "reproducer/steps/reconstruct/observe.h"
#include "reproducer/steps/reconstruct/reconstruct.h"

#include "llvm/ADT/STLExtras.h"

#include <csignal>

namespace gpurepro::cli {
namespace {

struct Arguments {
  Strings inputs;
  std::string goodLog;
  std::string tracker;
  std::string binary;
  bool gitBisect = false;
  bool findFix = false;
};

Expected<std::optional<Tracker>> trackerOf(const Arguments &arguments) {
  std::optional<Tracker> tracker = parseEnum<Tracker>(arguments.tracker);
  if (!tracker && !arguments.tracker.empty())
    return badInput("there is no tracker '" + arguments.tracker + "'",
                    "choose tensorflow, llvm, rocm, nvidia or generic");
  return tracker;
}

/// Does its work on a case, and says whether that is done.
using Work = llvm::function_ref<Expected<bool>(OpenCase &, Goal)>;

/// Opens or makes the cases of each input, and works on them. An error in one does not stop the
/// rest.
class InputRunner {
public:
  InputRunner(const Common &common, Session &session, Work work)
      : common(common), session(session), work(work) {}

  Expected<int> run(const Arguments &arguments, bool isWholeJob = false) {
    reducesEarly = isWholeJob;
    tracker = TRY(trackerOf(arguments));
    if (!arguments.goodLog.empty())
      knownGood = TRY(scanLog(arguments.goodLog)).toolchains;
    for (const std::string &input : arguments.inputs)
      TRY(survive(take(input)));
    return status;
  }

private:
  Error survive(Error error) {
    if (!error)
      return error;
    Problem problem = toProblem(std::move(error));
    if (problem.kind == ProblemKind::Interrupted)
      return raise(problem);
    progress::note("gpurepro: " + problem.text());
    status = std::max<int>(status, problem.kind == ProblemKind::BadInput ? BadUsage : NotDone);
    return Error::success();
  }

  Error take(const Path &input) {
    CasePrinter printer(common);
    session.caseClock = {};
    if (isCase(input))
      return workOn(TRY(openCase(session, input)), printer);
    if (std::optional<Case> crash = TRY(reconstructCrashFile(session, input)))
      return workOn(TRY(placeCase(*crash, common.settings.outputFolder, session.isolation)),
                    printer);
    ScanResult scanned = TRY(scanLog(input));
    std::vector<Failure> failures = TRY(gpuFailures(common.settings, scanned));
    PrivateNames names = findPrivateNames(scanned.opening);
    for (const Failure &failure : failures)
      TRY(survive(takeFailure(failure, names)));
    bool isOurs = !failures.empty();
    for (const Failure &suspect : TRY(hostSuspects(common.settings, scanned)))
      isOurs |= TRY(takeSuspect(suspect, names));
    if (!isOurs)
      tellOfNoFailure(input, scanned);
    return Error::success();
  }

  Error takeFailure(const Failure &failure, const PrivateNames &names) {
    CasePrinter printer(common);
    printer.printFailure({.failure = failure, .signature = failure.signature});
    session.caseClock = {};
    std::shared_future<Case> coarse;
    auto onSlowReplay = [&](Case likely) {
      if (reducesEarly)
        coarse = startCoarseReduction(session, std::move(likely));
    };
    Case subject = TRY(reconstruct(session, failure, names, onSlowReplay));
    return takeNewCase(std::move(subject), printer, coarse);
  }

  /// Makes a case of a host compiler's or linker's error only if the toolkit decides it.
  Expected<bool> takeSuspect(const Failure &failure, const PrivateNames &names) {
    session.caseClock = {};
    Case subject = TRY(reconstruct(session, failure, names));
    if (!subject.reproduction)
      progress::note("cannot tell whether the toolkit causes '" + failure.message() +
                     "': " + subject.missing);
    if (!subject.reproduction || !TRY(dependsOnToolkit(session, subject)))
      return false;
    CasePrinter printer(common);
    TRY(survive(takeNewCase(std::move(subject), printer)));
    return true;
  }

  Error takeNewCase(Case subject, CasePrinter &printer,
                    const std::shared_future<Case> &coarse = {}) {
    OpenCase open =
        TRY(placeCase(std::move(subject), common.settings.outputFolder, session.isolation));
    open.seconds["reconstruct"] = session.caseClock.seconds();
    return workOn(std::move(open), printer, coarse);
  }

  Error workOn(OpenCase open, CasePrinter &printer, const std::shared_future<Case> &coarse = {}) {
    if (!knownGood.empty())
      open.subject.knownGood = knownGood;
    printer.printFailure(open.subject);
    Expected<bool> isDone = work(
        open, {.tracker = tracker,
               .onResult = [&](Step step) { printer.printUpTo(currentView(session, open), step); },
               .coarse = coarse});
    if (isDone && !*isDone && !passedEverywhere(open.subject))
      status = std::max<int>(status, NotDone);
    // After an interrupt or an error, the results so far are printed too.
    if (isDone || open.replayed)
      printer.finish(currentView(session, open), open.seconds);
    return isDone.takeError();
  }

  void tellOfNoFailure(const Path &input, const ScanResult &scanned) const {
    constexpr size_t shownCauses = 3;
    auto say = common.json ? progress::note : printLine;
    say(printable(input.string()) + ": no GPU toolchain failure");
    for (const OtherFailure &other : llvm::ArrayRef(scanned.otherFailures).take_front(shownCauses))
      say("  not the GPU toolchain's (" + counted(other.count, "time") +
          "): " + printable(other.message));
  }

  const Common &common;
  Session &session;
  Work work;
  Strings knownGood;
  std::optional<Tracker> tracker;
  bool reducesEarly = false;
  int status = Done;
};

Expected<int> runReconstruct(const Common &common, const Arguments &arguments) {
  Session session(common.settings);
  auto work = [&](OpenCase &open, Goal goal) -> Expected<bool> {
    goal.step = Step::Isolate;
    TRY(open.replayed ? saveReconstruction(open) : runSteps(session, open, goal));
    return open.replayed->reproduction.has_value();
  };
  return InputRunner(common, session, work).run(arguments);
}

/// With no step, this is the whole job.
Expected<int> runStep(const Common &common, const Arguments &arguments, std::optional<Step> step) {
  Session session(common.settings);
  auto work = [&](OpenCase &open, Goal goal) -> Expected<bool> {
    Case &subject = open.subject;
    if (step == Step::Explain && subject.signature.kind == FailureKind::Runtime && !subject.job) {
      Strings held;
      if (!arguments.binary.empty())
        held = TRY(targetsIn(arguments.binary, session.toolchains, session.isolation));
      subject.explanation = explainLoadError(subject.failure, held, common.settings.archs);
      TRY(saveCase(subject));
      return !subject.explanation->affected.empty() || !subject.explanation->unaffected.empty();
    }
    if (!arguments.binary.empty())
      return badInput("--binary is for a load error, and this case is a compile");
    goal.step = step;
    TRY(runSteps(session, open, goal));
    return open.replayed->reproduction.has_value();
  };
  return InputRunner(common, session, work).run(arguments, /*isWholeJob=*/!step);
}

Expected<int> runReplay(const Common &common, const Arguments &arguments) {
  if (arguments.findFix && !arguments.gitBisect)
    return badInput("--find-fix goes with --git-bisect", "`gpurepro bisect` finds fixes by itself");
  if (arguments.gitBisect && arguments.inputs.size() > 1)
    return badInput("--git-bisect takes one case");
  if (!arguments.gitBisect)
    return runStep(common, arguments, Step::Isolate);
  Session session(common.settings);
  return gitBisectStatus(session, arguments.inputs[0],
                         arguments.findFix ? Change::Fix : Change::Regression);
}

Expected<int> runCapture(const Common &common, const Arguments &arguments) {
  constexpr int commandNotFound = 127;
  Expected<Captured> captured = capture(common.settings, arguments.inputs);
  if (!captured) {
    Problem problem = toProblem(captured.takeError());
    if (problem.kind != ProblemKind::Unavailable)
      return raise(problem);
    progress::note("gpurepro: " + problem.text());
    return commandNotFound;
  }
  if (captured->saved && common.json)
    CasePrinter(common).finish(*captured->saved);
  else if (captured->saved)
    progress::note("gpurepro: saved this failure; to take it further, run: gpurepro " +
                   shellQuote(captured->saved->folder.string()));
  // A build system tells a crash from an exit code, so end as the compiler did.
  if (captured->status.ending == Ending::Signalled) {
    std::signal(captured->status.code, SIG_DFL);
    std::raise(captured->status.code);
  }
  return captured->status.shellCode();
}

} // namespace

std::vector<Subcommand> caseSubcommands() {
  auto given = std::make_shared<Arguments>();
  auto with = [given](auto run) {
    return [given, run](const Common &common) { return run(common, *given); };
  };
  auto step = [given](std::optional<Step> which) {
    return [given, which](const Common &common) { return runStep(common, *given, which); };
  };
  OptionRow cases = {"CASE", &given->inputs, "A case's folder, or a bundle"};
  OptionRow good = {"--good LOG", &given->goodLog,
                    "A passing build's log, whose toolchains are tried first"};
  OptionRow tracker = {"--tracker NAME", &given->tracker,
                       "tensorflow, llvm, rocm, nvidia or generic [the one that fits]"};
  return {
      {"",
       "",
       "gpurepro build.log --source-dir ~/src/project",
       {{"LOG", &given->inputs, "Logs or cases to take through the whole job; - is standard input"},
        good,
        tracker},
       step(std::nullopt)},
      {"reconstruct",
       "Write a case for each failure in a log",
       "gpurepro reconstruct build.log --source-dir ~/src/project",
       {{"LOG", &given->inputs, "A log, a clang crash script or an MLIR crash reproducer"}, good},
       with(runReconstruct)},
      {"capture",
       "Run a compiler as it is, and save a case if it fails",
       "gpurepro capture -- nvcc -c kernel.cu",
       {{"COMMAND", &given->inputs, "The compiler and its arguments, after --"}},
       with(runCapture)},
      {"replay",
       "Run a case again, and keep the failing stage's input",
       "gpurepro replay CASE --toolchain cuda@13.0",
       {cases,
        {"--git-bisect", &given->gitBisect, "Exit as `git bisect run` wants, for one --toolchain"},
        {"--find-fix", &given->findFix, "With --git-bisect: look for the commit that fixed it"}},
       with(runReplay)},
      {"bisect",
       "Find the releases that brought and fixed the failure",
       "gpurepro bisect CASE --all",
       {cases, good},
       step(Step::Bisect)},
      {"reduce",
       "Shrink the input and flags",
       "gpurepro reduce CASE --budget 120",
       {cases},
       step(Step::Reduce)},
      {"explain",
       "Name what changed, and find workarounds",
       "gpurepro explain CASE",
       {cases,
        {"--binary FILE", &given->binary,
         "For a load error: the program or library with the kernels"}},
       step(Step::Explain)},
      {"report",
       "Write issue.md and the bundle",
       "gpurepro report CASE --tracker llvm",
       {cases, tracker},
       step(Step::Report)},
  };
}

} // namespace gpurepro::cli
