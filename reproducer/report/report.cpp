#include "reproducer/report/report.h"

#include "backends/support/json.h"
#include "reproducer/bisect/bisect.h"
#include "reproducer/case/storage.h"
#include "reproducer/case/zip.h"
#include "reproducer/explain/known_issues.h"
#include "reproducer/generator/from_failure.h"
#include "reproducer/replay/isolate.h"
#include "reproducer/report/findings.h"
#include "reproducer/report/issue.h"
#include "reproducer/report/scripts.h"
#include "reproducer/report/scrub.h"
#include "reproducer/run/bundle.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

constexpr size_t maxBundleBytes = 25'000'000;

bool isText(const Job &job) {
  return llvm::none_of(job.files, [](auto &file) { return StringRef(file.second).contains('\0'); });
}

/// Unreduced source is the user's own; so is an object file, which no reduction empties.
bool mayShareInput(const Settings &settings, const Case &subject) {
  return subject.origin != Origin::Exact || settings.includeSource ||
         (subject.reduction && subject.reduction->finished && isText(subject.reduction->job));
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

/// All the case's text in which a user's or a host's name may show.
std::string evidenceIn(const Case &subject) {
  std::string evidence = subject.folder;
  json::Value value = toJson(subject);
  forEachText(value, [&](json::Value &text) { (evidence += '\n') += *text.getAsString(); });
  return evidence;
}

Files scrubFiles(const Files &files, Scrubber &scrubber) {
  Files clean;
  for (const auto &[name, contents] : files)
    clean[scrubber.scrub(name)] =
        StringRef(contents).contains('\0') ? contents : scrubber.scrubCode(contents);
  return clean;
}

/// The case as others may see it. The outputs of runs on the whole source quote it, so they are cut
/// to their diagnostic.
Expected<Case> shareableCase(const Settings &settings, Case subject, Scrubber &scrubber) {
  bool own = subject.origin == Origin::Exact && !settings.includeSource;
  if (subject.isolated && (subject.isolated->job.commands.empty() || (own && !subject.reduction)))
    subject.isolated.reset();
  // Whatever the input, the flags that the reduction dropped were the log's.
  if (subject.reduction && !settings.includeSource && (own || !hasBuiltInRole(*subject.job)))
    subject.job = subject.reduction->job;
  if (!mayShareInput(settings, subject)) {
    subject.job = Job();
    subject.reduction.reset();
    subject.isolated.reset();
    subject.missing =
        "its source was left out; ask its author for a bundle made with --include-source";
  }
  subject.draft.reset();
  subject.privateNames = {};
  Failure &failure = subject.failure;
  failure = {.signature = failure.signature,
             .backend = failure.backend,
             .tool = failure.tool,
             .driver = failure.driver,
             .source = Path(failure.source).filename(),
             .archs = failure.archs,
             .kernel = failure.kernel,
             .toolchains = failure.toolchains,
             .headline = failure.headline};
  failure.signature.file = subject.signature.file = "";
  auto cut = [&](Sample &run) {
    if (own)
      run.output = run.verdict == Verdict::Pass ? "" : run.complaint();
  };
  cut(*subject.reproduction);
  llvm::for_each(subject.bisection->timeline, cut);
  json::Value value = toJson(subject);
  forEachText(value,
              [&](json::Value &text) { text = jsonText(scrubber.scrub(*text.getAsString())); });
  Case clean = TRY(fromJson<Case>(value));
  clean.job->files = scrubFiles(subject.job->files, scrubber);
  if (subject.reduction)
    clean.reduction->job.files = scrubFiles(subject.reduction->job.files, scrubber);
  if (subject.isolated)
    clean.isolated->job.files = scrubFiles(subject.isolated->job.files, scrubber);
  return clean;
}

Expected<std::string> hostCompilerOf(const Job &job, const Toolchain &toolchain) {
  if (!needsOf(job).contains(Role::HostCompiler))
    return "";
  Finished banner =
      TRY(runProcess({.argv = {TRY(toolchain.part(Role::HostCompiler)), "--version"}}));
  return StringRef(banner.output).split('\n').first.str();
}

const char *sourceOf(const Toolchain &toolchain) {
  const Path &root = toolchain.roots.back();
  return isInside(root, realPath(Store::folder())) ? "conda-forge's packages."
         : isInside(root, "/usr") && !isInside(root, "/usr/local")
             ? "The distribution's packages."
             : "A local installation or build.";
}

class Reporter {
public:
  Reporter(Session &session, Case &subject, Toolchain bad)
      : session(session), subject(subject), bad(std::move(bad)),
        scrubber(evidenceIn(subject), subject.privateNames) {}

  Error write(Tracker tracker) {
    if (hasBuiltInRole(*subject.job) && !subject.isolated)
      if (std::optional<Job> flat = TRY(isolateStage(
              session, subject.smallestJob(), bad, subject.signature, limitsFor(session, subject))))
        subject.isolated = {.job = *flat};
    shared = TRY(shareableCase(session.settings, subject, scrubber));
    bundle = caseFiles(shared);
    Shown shown = TRY(addScripts());
    TRY(addExtras());
    shown.source = sourceOf(bad);
    std::string issue = bundle[issueFile] = issueText(shared, tracker, shown);
    std::string zip = TRY(makeZip(bundle));
    if (zip.size() > maxBundleBytes)
      return failed("the bundle is larger than the 25 MB that GitHub takes",
                    "reduce the case first, and leave out --include-source");
    TRY(writeFile(subject.folder / issueFile, issue));
    TRY(writeFile(subject.folder / bundleFile, zip));
    auto names = llvm::make_first_range(bundle);
    subject.report = {issueTitle(shared, tracker), spell(tracker), {names.begin(), names.end()}};
    return Error::success();
  }

private:
  /// What is shared is run once more, as it is, since scrubbing may have changed it.
  Expected<Shown> addScripts() {
    Shown shown = {.output = shared.reproduction->output};
    const Reduction *reduced = standaloneReduction(shared);
    const Job &job = reduced ? reduced->job : *shared.job;
    const char *inputs = !reduced                      ? inputFolder
                         : hasBuiltInRole(*shared.job) ? stageFolder
                                                       : reducedFolder;
    if (runsCode(job) && mayShareInput(session.settings, subject)) {
      bundle.merge(TRY(runtimeBundle(session, shared, bad)));
      shown.whyNoInput = "Unzip the bundle on a machine with such a GPU, and run `sh repro.sh "
                         "ROOT`. Its folder `run` holds the code.";
      return shown;
    }
    if (!mayShareInput(session.settings, subject))
      shown.whyNoInput = "The source is left out, as its reduction has not finished: run `gpurepro "
                         "reduce`, or pass --include-source.";
    else if (hasBuiltInRole(job))
      shown.whyNoInput =
          "This failure needs gpurepro to run: `gpurepro " + std::string(bundleFile) + "`.";
    if (!shown.whyNoInput.empty()) {
      bundle["repro.sh"] = bundle["check.sh"] = refusingScript(shown.whyNoInput);
      return shown;
    }
    Sampling sampling = confirmingRuns(session, subject);
    sampling.freshness = Freshness::Cached;
    Sample seen = TRY(sample(session, job, bad, shared.signature, sampling));
    std::string lost = isBad(seen.verdict) ? TRY(passLostToScrubbing(job)) : "fails on " + bad.name;
    if (!lost.empty())
      return failed("the repro no longer " + lost + " once private names are taken out of it",
                    "rename them in " + (subject.folder / inputs).string() + " and report again");
    bundle["repro.sh"] = reproScript(job, inputs, shared.signature, sampling.limits, bad);
    bundle["check.sh"] = checkScript(job, shared.signature, seen);
    shown.job = &job;
    if (shared.isolated && &shared.isolated->job != &job)
      shown.stageJob = &shared.isolated->job;
    shown.output = scrubber.scrub(seen.output);
    shown.hostCompiler = TRY(hostCompilerOf(job, bad));
    return shown;
  }

  /// Broken text can fail as the original does, so the good side is asked too.
  Expected<std::string> passLostToScrubbing(const Job &scrubbed) {
    const Reduction *reduced = standaloneReduction(subject);
    const Job &original = reduced ? reduced->job : *subject.job;
    const Boundary *boundary = nearestBoundary(subject);
    if (!boundary || scrubbed == original)
      return "";
    Toolchain good = TRY(toolchainOf(session, subject, boundary->good));
    RunOptions options = {.limits = limitsFor(session, subject)};
    if (TRY(replay(session, scrubbed, good, options)).passed() ||
        !TRY(replay(session, original, good, options)).passed())
      return "";
    return "passes on " + good.name;
  }

  Error addExtras() {
    if (const KnownIssue *issue = findKnownIssue(subject); issue && issue->wrapper)
      bundle[wrapperPath(*issue)] = issue->wrapper;
    if (subject.origin != Origin::Exact)
      for (const auto &[name, contents] :
           scrubFiles(TRY(kernelViews(session.workers, *subject.job, bad)), scrubber))
        bundle["kernel/" + name] = contents;
    return Error::success();
  }

  Session &session;
  Case &subject;
  Toolchain bad;
  Scrubber scrubber;
  Case shared;
  Files bundle;
};

} // namespace

Error writeReport(Session &session, Case &subject, std::optional<Tracker> tracker) {
  Toolchain bad = TRY(toolchainOf(session, subject, subject.reproduction->toolchain));
  return Reporter(session, subject, std::move(bad))
      .write(tracker.value_or(suggestTracker(subject)));
}

std::string postingCommand(const Case &subject) {
  Tracker tracker = parseEnum<Tracker>(subject.report->tracker).value_or(Tracker::Generic);
  if (tracker == Tracker::Nvidia)
    return "";
  Strings words = {"gh",
                   "issue",
                   "create",
                   "--title",
                   subject.report->title,
                   "--body-file",
                   subject.folder / issueFile};
  if (const char *repository = formOf(tracker).repository)
    words.insert(words.begin() + 3, {"--repo", repository});
  return shellJoin(words);
}

} // namespace gpurepro
