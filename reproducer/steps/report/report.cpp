#include "reproducer/steps/report/report.h"

#include "backends/drivers/host/host.h"
#include "backends/drivers/script.h"
#include "backends/support/interrupt.h"
#include "backends/support/progress.h"
#include "backends/toolchain/sources/conda.h"
#include "reproducer/case/storage.h"
#include "reproducer/case/zip.h"
#include "reproducer/steps/explain/workarounds.h"
#include "reproducer/steps/report/findings.h"
#include "reproducer/steps/report/issue.h"
#include "reproducer/steps/report/runtime_bundle.h"
#include "reproducer/steps/report/scripts.h"
#include "reproducer/steps/report/share.h"
#include "reproducer/symptoms/symptom.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

constexpr size_t maxBundleBytes = 25'000'000;

const char *sourceOf(const Toolchain &toolchain) {
  const Path &root = toolchain.roots.back();
  return isInside(root, realPath(CondaSource::folder())) ? "conda-forge's packages."
         : isInside(root, "/usr") && !isInside(root, "/usr/local")
             ? "The distribution's packages."
             : "A local installation or build.";
}

/// Adds the bundle's two scripts, and says what they run.
Expected<Shown> addScripts(Session &session, const SharedCase &shared, const Toolchain &bad,
                           Files &bundle) {
  const Case &subject = shared.subject;
  Shown shown = {.output = subject.reproduction->output};
  const Reduction *reduced = standaloneReduction(subject);
  const Job &job = reduced ? reduced->job : *subject.job;
  if (runsCode(job)) {
    bundle.merge(TRY(runtimeBundle(session, subject, bad)));
    shown.whyNoInput = "Unzip the bundle on a machine with such a GPU, and run `sh repro.sh "
                       "ROOT`. Its folder `run` holds the code.";
    return shown;
  }
  if (!shared.whyNoInput.empty()) {
    shown.whyNoInput = "The input is left out, as " + shared.whyNoInput + ".";
    shown.output = subject.signature.message;
  } else if (hasBuiltInRole(job)) {
    shown.whyNoInput =
        "This failure needs gpurepro to run: `gpurepro " + std::string(bundleFile) + "`.";
  }
  if (!shown.whyNoInput.empty()) {
    bundle["repro.sh"] = bundle["check.sh"] = refusingScript(shown.whyNoInput);
    return shown;
  }
  const char *inputs = !reduced                       ? inputFolder
                       : hasBuiltInRole(*subject.job) ? stageFolder
                                                      : reducedFolder;
  bundle["repro.sh"] = TRY(
      scriptOf(job, inputs, symptomOf(subject.signature).shellGuard(limitsFor(session, subject))));
  bundle["check.sh"] = checkScript(job, subject.signature, *subject.reproduction);
  shown.job = &job;
  if (subject.isolated && &subject.isolated->job != &job)
    shown.stageJob = &subject.isolated->job;
  return shown;
}

/// Writes the issue, and returns its file's name. A file that the user has edited is never
/// replaced. The last bundle holds the text as it was written, which tells whether they did.
Expected<std::string> writeIssue(const Case &subject, const std::string &text) {
  std::string last = subject.report ? Path(subject.report->issue).filename().string() : issueFile;
  std::string written = llvm::expectedToStdOptional(readZip(subject.folder / bundleFile))
                            .value_or(Files())[issueFile];
  if (written == text && isFile(subject.folder / last))
    return last;
  for (unsigned number = 1;; ++number) {
    std::string name = number == 1 ? issueFile : "issue-" + std::to_string(number) + ".md";
    std::optional<std::string> present = readFileIfAny(subject.folder / name);
    if (present && present != written && present != text)
      continue;
    TRY(writeFile(subject.folder / name, text));
    if (name != issueFile && !present)
      progress::note("your edited issue is kept, and the new text is in " + name);
    return name;
  }
}

} // namespace

std::string reportInputs(const Case &subject) {
  return subject.explanation ? subject.explanation->inputs : "unexplained";
}

Error writeReport(Session &session, Case &subject, std::optional<Tracker> chosen) {
  if (!chosen && subject.report)
    chosen = parseEnum<Tracker>(subject.report->chosenTracker);
  Tracker tracker = chosen.value_or(suggestTracker(subject));
  Toolchain bad = TRY(toolchainOf(session, subject, subject.reproduction->toolchain));
  SharedCase shared = TRY(shareCase(session, subject, bad));
  Files bundle = caseFiles(shared.subject);
  Shown shown = TRY(addScripts(session, shared, bad, bundle));
  shown.hostCompiler = TRY(hostCompilerOf(*subject.job, bad));
  shown.source = sourceOf(bad);
  shown.originalLibraries = librariesIncludedBy(subject.job->files);
  if (const KnownIssue *issue = findKnownIssue(subject); issue && issue->wrapper)
    bundle[wrapperPath(*issue)] = issue->wrapper;
  for (const auto &[name, contents] : shared.kernelViews)
    bundle["kernel/" + name] = contents;
  bundle[issueFile] = issueText(shared.subject, tracker, shown);
  std::string zip = TRY(makeZip(bundle));
  if (zip.size() > maxBundleBytes)
    return failed("the bundle is larger than the 25 MB that GitHub takes",
                  "reduce the case first, and leave out --include-source");
  TRY(checkInterrupt());
  std::string issue = TRY(writeIssue(subject, bundle[issueFile]));
  TRY(writeFile(subject.folder / bundleFile, zip));
  auto names = llvm::make_first_range(bundle);
  subject.report = {issueTitle(shared.subject, tracker),
                    spell(tracker),
                    {names.begin(), names.end()},
                    issue,
                    shared.whyNoInput,
                    isAnonymized(session.settings, subject),
                    chosen ? spell(*chosen) : "",
                    reportInputs(subject)};
  return Error::success();
}

std::string postingCommand(const Case &subject) {
  Tracker tracker = parseEnum<Tracker>(subject.report->tracker).value_or(Tracker::Generic);
  if (tracker == Tracker::Nvidia || !subject.explanation)
    return "";
  Strings words = {"gh",
                   "issue",
                   "create",
                   "--title",
                   subject.report->title,
                   "--body-file",
                   subject.folder / subject.report->issue};
  if (const char *repository = formOf(tracker).repository)
    words.insert(words.begin() + 3, {"--repo", repository});
  return shellJoin(words);
}

} // namespace gpurepro
