#include "reproducer/steps/report/share.h"

#include "backends/support/json.h"
#include "kernels/catalog/catalog.h"
#include "reproducer/case/storage.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/kernel_jobs/from_failure.h"
#include "reproducer/steps/isolate/isolate.h"
#include "reproducer/steps/reduce/private_text.h"
#include "reproducer/steps/report/findings.h"
#include "reproducer/steps/report/scrub.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

bool isText(const Job &job) {
  return llvm::none_of(job.files, [](auto &file) { return StringRef(file.second).contains('\0'); });
}

/// Source, and IR from a log, are the user's own until a reduction has finished.
std::string whyWithheld(const Settings &settings, const Case &subject) {
  if (settings.includeSource || subject.origin == Origin::Synthesized ||
      subject.origin == Origin::Regenerated)
    return "";
  if (!subject.reduction || !subject.reduction->finished)
    return "its reduction has not finished";
  return isText(subject.reduction->job) ? "" : "it needs object files, which cannot be reduced";
}

void forEachText(json::Value &value, llvm::function_ref<void(json::Value &)> visit) {
  if (value.getAsString())
    visit(value);
  else if (json::Array *array = value.getAsArray())
    for (json::Value &item : *array)
      forEachText(item, visit);
  else if (json::Object *object = value.getAsObject())
    for (auto &entry : *object)
      forEachText(entry.second, visit);
}

/// The verdict alone, with nothing that the run printed.
Sample verdictOf(const Sample &run) {
  return {.toolchain = run.toolchain,
          .verdict = run.verdict,
          .runs = run.runs,
          .failures = run.failures,
          .status = run.status,
          .stage = run.stage,
          .onReduced = run.onReduced};
}

Bisection verdictsOf(Bisection bisection) {
  std::ranges::transform(bisection.timeline, bisection.timeline.begin(), verdictOf);
  std::ranges::transform(bisection.otherAxis, bisection.otherAxis.begin(), verdictsOf);
  bisection.gaps = bisection.headers = {};
  bisection.headersDigest.clear();
  return bisection;
}

class Sharer {
public:
  Sharer(Session &session, const Case &subject, const Toolchain &bad)
      : session(session), subject(subject), bad(bad), scrubber(privateNamesOf(subject)) {}

  Expected<SharedCase> share() {
    result.whyNoInput = whyWithheld(session.settings, subject);
    if (session.settings.anonymize && !result.whyNoInput.empty())
      return failed("there is nothing to anonymize, as " + result.whyNoInput,
                    "run `gpurepro CASE --anonymize`");
    addFacts();
    if (result.whyNoInput.empty()) {
      TRY(addInput());
      TRY(addRuns());
    } else {
      shared.job = Job();
      shared.missing =
          "its input was left out; ask its author for a bundle made with --include-source";
    }
    shared.failure.signature = shared.signature;
    TRY(scrubTexts());
    return result;
  }

private:
  /// Copies gpurepro's measurements, and the log's public facts, such as its architectures.
  void addFacts() {
    const Failure &failure = subject.failure;
    shared = {.failure = {.vendor = failure.vendor,
                          .tool = failure.tool,
                          .driver = failure.driver,
                          .archs = failure.archs,
                          .kernel = kernels::findKernel(failure.kernel) ? failure.kernel : "",
                          .toolchains = failure.toolchains,
                          .hostCompiler = failure.hostCompiler},
              .signature = essentialSignature(subject.signature),
              .origin = subject.origin,
              .timeLimit = subject.timeLimit,
              .memoryLimit = subject.memoryLimit,
              .reproduction = verdictOf(*subject.reproduction),
              .bisection = verdictsOf(*subject.bisection),
              .explanation = subject.explanation};
    for (const Assumption &assumption : subject.assumptions)
      addOnce(shared.assumptions, assumption.shareable());

    if (shared.explanation)
      shared.explanation->deprecation = shared.explanation->namesakes = shared.explanation->inputs =
          "";
  }

  /// What `job` must keep doing: fail on the bad toolchain, and pass where it passes now.
  Expected<ReduceRequest> requestFor(const Job &job) {
    ReduceRequest request = {.job = job,
                             .signature = shared.signature,
                             .bad = bad,
                             .failureRate = subject.reproduction->failureRate(),
                             .limits = limitsFor(session, subject)};
    if (const Boundary *boundary = nearestBoundary(subject)) {
      request.good = installedToolchainOf(session, subject, boundary->good);
    } else if (subject.explanation && !subject.explanation->affected.empty() &&
               !subject.explanation->unaffected.empty()) {
      request.good = bad;
      request.goodArchs = {subject.explanation->unaffected.back()};
    }
    if (request.good && !TRY(passes(request, job))) {
      request.good.reset();
      request.goodArchs.clear();
    }
    return request;
  }

  Expected<bool> passes(const ReduceRequest &request, const Job &job) {
    return TRY(replay(session, request.forGood(job), *request.good, {.limits = request.limits}))
        .passed();
  }

  /// The job without its private text, scrubbed and checked again. Updates the shared signature.
  Expected<Job> publicForm(const Job &job, Naming naming) {
    ReduceRequest request = TRY(requestFor(job));
    PublicJob form = {job, request.signature};
    if (!session.settings.includeSource && subject.origin != Origin::Regenerated)
      form = TRY(dropPrivateText(session, request, naming));
    shared.signature = form.signature;
    Job clean = scrubbed(form.job);
    // Broken text can fail as the original does, so the good side is asked too.
    if (clean != form.job && request.good && !TRY(passes(request, clean)))
      return lostToScrubbing("passes on " + request.good->name);
    return clean;
  }

  Error lostToScrubbing(const std::string &what) const {
    return failed("the repro no longer " + what + " once private names are taken out of it",
                  "rename them in " + (subject.folder / reducedFolder).string() +
                      " and report again, or pass --anonymize");
  }

  Error addInput() {
    const Job &smallest = subject.smallestJob();
    Job job = TRY(publicForm(smallest, isAnonymized(session.settings, subject) ? Naming::Anonymize
                                                                               : Naming::Keep));
    shared.signature.message = scrubber.scrub(shared.signature.message);
    shared.job = session.settings.includeSource ? scrubbed(*subject.job) : job;
    shared.failure.source = subject.failure.source.empty() ? "" : job.source;
    auto withJob = [](Reduction slot, Job other) {
      slot.job = std::move(other);
      slot.inputs.clear();
      return slot;
    };
    if (subject.reduction)
      shared.reduction = withJob(*subject.reduction, job);
    if (subject.origin != Origin::Exact)
      for (const auto &[name, text] :
           TRY(kernelViews(session.workers, *shared.job, shared.failure.kernel, bad)))
        result.kernelViews[name] = scrubber.scrubCode(text);

    // A stage input that was made before the private text was removed may still hold that text.
    const std::optional<Reduction> &stage = subject.isolated;
    bool isCurrent =
        stage && job == smallest && (stage->inputs.empty() || stage->inputs == digestOf(smallest));
    if (stage ? stage->job.commands.empty() : !hasBuiltInRole(job))
      return Error::success();
    std::optional<Job> alone =
        isCurrent
            ? stage->job
            : TRY(isolateStage(session, job, bad, shared.signature, limitsFor(session, subject)));
    if (alone && !isCurrent && stage && stage->finished)
      alone = TRY(reduce(session, TRY(requestFor(*alone)))).job;
    if (alone)
      shared.isolated = withJob(stage.value_or(Reduction()), TRY(publicForm(*alone, Naming::Keep)));
    return Error::success();
  }

  /// Runs the very job that the bundle's scripts run, wherever the report quotes a diagnostic.
  Error addRuns() {
    const Reduction *reduced = standaloneReduction(shared);
    const Job &job = reduced ? reduced->job : *shared.job;
    Sampling sampling = samplingFor(session, subject, Rigor::Confirm);
    sampling.freshness = Freshness::Cached;
    Sample seen = TRY(sample(session, job, bad, shared.signature, sampling));
    if (!isBad(seen.verdict))
      return lostToScrubbing("fails on " + bad.name);
    shared.reproduction->output = seen.output;
    shared.reproduction->status = seen.status;
    Diagnosis diagnosis = diagnose(Outcome{seen.status, "", seen.stage, seen.output});
    shared.failure.headline = diagnosis.headline;
    shared.signature.message = diagnosis.root.message;

    if (!subject.explanation)
      return Error::success();
    const Boundary *boundary = nearestBoundary(subject);
    sampling.rigor = Rigor::Glance;
    for (Sample &entry : shared.bisection->timeline) {
      bool warned = !subject.explanation->deprecation.empty() && entry.toolchain == boundary->good;
      std::optional<Toolchain> toolchain = installedToolchainOf(session, subject, entry.toolchain);
      if (!toolchain || isBad(entry.verdict) || (entry.verdict == Verdict::Pass && !warned))
        continue;
      Sample run = TRY(sample(session, job, *toolchain, shared.signature, sampling));
      if (warned)
        shared.explanation->deprecation = findDeprecation(shared.signature, run.output);
      else if (run.verdict == entry.verdict)
        std::tie(entry.output, entry.status, entry.stage) =
            std::tie(run.output, run.status, run.stage);
    }
    std::string commands;
    for (const Command &command : shared.smallestJob().commands)
      commands += shellJoin(command.args);
    std::erase_if(shared.explanation->workarounds, [&](const Workaround &workaround) {
      return !StringRef(commands).contains(workaround.flag);
    });
    return Error::success();
  }

  Job scrubbed(const Job &job) {
    Job clean = {job.commands, scrubber.scrub(job.source)};
    for (Command &command : clean.commands)
      for (std::string &arg : command.args)
        arg = scrubber.scrub(arg);
    for (const auto &[name, contents] : job.files)
      clean.files[scrubber.scrub(name)] =
          StringRef(contents).contains('\0') ? contents : scrubber.scrubCode(contents);
    return clean;
  }

  /// Scrubs every string but the jobs', which were scrubbed before they were checked.
  Error scrubTexts() {
    json::Value value = toJson(shared);
    forEachText(value,
                [&](json::Value &text) { text = jsonText(scrubber.scrub(*text.getAsString())); });
    Case clean = TRY(fromJson<Case>(value));
    clean.job = shared.job;
    if (shared.reduction)
      clean.reduction->job = shared.reduction->job;
    if (shared.isolated)
      clean.isolated->job = shared.isolated->job;
    shared = clean;
    return Error::success();
  }

  Session &session;
  const Case &subject;
  const Toolchain &bad;
  Scrubber scrubber;
  SharedCase result;
  Case &shared = result.subject;
};

} // namespace

bool isAnonymized(const Settings &settings, const Case &subject) {
  return settings.anonymize ||
         (subject.report && subject.report->isAnonymized && !settings.includeSource);
}

PrivateNames privateNamesOf(const Case &subject) {
  std::string evidence = subject.folder;
  json::Value value = toJson(subject);
  forEachText(value, [&](json::Value &text) { (evidence += '\n') += *text.getAsString(); });
  PrivateNames names = findPrivateNames(evidence);
  names.add(subject.privateNames);
  return names;
}

Expected<SharedCase> shareCase(Session &session, const Case &subject, const Toolchain &bad) {
  return Sharer(session, subject, bad).share();
}

} // namespace gpurepro
