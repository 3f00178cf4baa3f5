#include "reproducer/steps/explain/explain.h"

#include "backends/drivers/options.h"
#include "backends/support/parallel.h"
#include "backends/support/progress.h"
#include "backends/support/regex.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/kernel_jobs/other_vendor.h"
#include "reproducer/steps/explain/culprit.h"
#include "reproducer/steps/explain/workarounds.h"
#include "reproducer/steps/isolate/isolate.h"
#include "reproducer/symptoms/symptom.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

namespace gpurepro {
namespace {

Error findAffected(Session &session, const Case &subject, const Toolchain &bad,
                   const std::optional<Job> &reduced, Explanation &found) {
  Strings own = architecturesOf(*subject.job), archs = own;
  // Other architectures are tried only when the build is for one generation of GPUs.
  auto generation = [](StringRef arch) { return arch.drop_until(llvm::isDigit); };
  bool oneGeneration = !own.empty() && llvm::all_equal(llvm::map_range(own, generation));
  // `compute_80` and `sm_80` are one compile as far as ptxas.
  bool ownAreOne =
      own.size() == 1 ||
      (oneGeneration &&
       (subject.signature.stage == Stage::Cudafe || subject.signature.stage == Stage::Cicc) &&
       own.size() == 2 && isVirtual(own[0]));
  if (oneGeneration && !symptomOf(subject.signature).isLimit())
    llvm::append_range(archs, otherArchitectures(*subject.job));
  Sampling sampling = samplingFor(session, subject, Rigor::Search);

  std::vector<char> failsReduced(archs.size());
  std::vector<Verdict> verdicts(archs.size(), subject.reproduction->verdict);
  TRY(forEachIndex(archs.size(), session.settings.jobs, [&](size_t index) -> Error {
    // PTX alone meets ptxas only when the driver loads it, so its build shows nothing.
    if (subject.signature.stage == Stage::Ptxas && isVirtual(archs[index]))
      verdicts[index] = Verdict::Unavailable;
    if (verdicts[index] == Verdict::Unavailable || (ownAreOne && index < own.size()))
      return Error::success();
    if (reduced && index >= own.size() &&
        isBad(TRY(sample(session, replaceArchitectures(*reduced, {archs[index]}), bad,
                         subject.signature, sampling))
                  .verdict)) {
      failsReduced[index] = true;
      return Error::success();
    }
    Job job = index < own.size() ? keepArchitectures(*subject.job, {archs[index]})
                                 : replaceArchitectures(*subject.job, {archs[index]});
    verdicts[index] = TRY(sample(session, job, bad, subject.signature, sampling)).verdict;
    return Error::success();
  }));
  // Only what the original showed is said of the user's code.
  Strings others;
  for (auto [arch, verdict, isReduced] : llvm::zip(archs, verdicts, failsReduced))
    if (isBad(verdict) || verdict == Verdict::Pass)
      (isReduced ? others : isBad(verdict) ? found.affected : found.unaffected).push_back(arch);
  if (!others.empty())
    found.findings.push_back("The reduced input also fails for " + llvm::join(others, ", ") + ".");
  return Error::success();
}

/// For a kernel whose plain commands were reduced: what was left of the kernel and of the flags.
void describeReduction(const Case &subject, Explanation &found) {
  static const LazyRE2 instruction = {R"((?m)^\s*(?:ld|st|mov|call|atom)\b)"};
  if (!hasBuiltInRole(*subject.job) || !subject.isolated || !subject.isolated->finished)
    return;
  const Job &job = subject.isolated->job;
  Strings needed;
  for (const Option &option : parseOptions(job.commands.back()))
    if (option.kind != FlagKind::Output && option.kind != FlagKind::Input)
      addOnce(needed, option.name + (option.value.empty() ? "" : "="));
  bool emptied = llvm::all_of(job.files, [](const auto &file) {
    return languageOfFile(file.first) == Language::Ptx && !occurs(file.second, *instruction);
  });
  if (emptied)
    found.findings.emplace_back(
        "The kernel's body does not matter: the failure stays with all of it removed.");
  if (!needed.empty())
    found.findings.push_back(spell(job.commands.back().role) + " fails with no argument but " +
                             llvm::join(needed, " and ") + ".");
}

/// For a link: the objects' other symbols that have the name of the one in the error.
Error findNamesakes(Session &session, const Case &subject, const Toolchain &bad,
                    Explanation &found) {
  static const LazyRE2 mangled = {R"((_Z\w+))", RE2::Latin1};
  std::string wanted = linkedSymbol(subject.signature.message);
  if (wanted.empty() || subject.job->commands.size() == 1 || subject.origin != Origin::Exact)
    return Error::success();
  Strings others;
  for (const auto &[name, bytes] :
       TRY(replay(session, *subject.job, bad, {.keep = "*.o"})).products)
    for (const std::string &symbol : allGroups(bytes, *mangled))
      if (std::string other = llvm::demangle(symbol);
          other != wanted &&
          StringRef(other).split('(').first == StringRef(wanted).split('(').first)
        addOnce(others, other);
  if (!others.empty())
    found.namesakes = "The link asks for " + wanted + ", and the objects have " +
                      llvm::join(others, " and ") + ".";
  return Error::success();
}

} // namespace

Nature natureOf(const Case &subject, bool isInterfaceChange) {
  const Boundary *boundary = nearestBoundary(subject);
  if (subject.signature.kind != FailureKind::Error)
    return Nature::CompilerBug;
  if (!boundary)
    return llvm::count_if(subject.bisection->timeline,
                          [](auto &run) { return isBad(run.verdict); }) > 1
               ? Nature::Rejected
               : Nature::Unknown;
  if (!isInterfaceChange && !reportsAbsence(subject.signature.message))
    return Nature::CompilerBug;
  return boundary->change == Change::Regression ? Nature::Removal : Nature::NotYetSupported;
}

std::string explanationInputs(const Case &subject) {
  std::string inputs = subject.reproduction->toolchain + digestOf(subject.smallestJob()) +
                       subject.bisection->headersDigest;
  for (const Bisection *axis : subject.bisection->axes())
    for (const Sample &entry : axis->timeline)
      inputs += entry.toolchain + entry.inputs;
  if (subject.isolated && subject.isolated->finished)
    inputs += digestOf(subject.isolated->job);
  return digest(inputs);
}

Error explain(Session &session, Case &subject) {
  progress::status("explaining");
  Explanation found;
  Toolchain reproducing = TRY(toolchainOf(session, subject, subject.reproduction->toolchain));
  const Boundary *boundary = nearestBoundary(subject);
  auto obtained = [&](const std::string &name) {
    return llvm::expectedToStdOptional(toolchainOf(session, subject, name));
  };
  std::optional<Toolchain> goodEnd = boundary ? obtained(boundary->good) : std::nullopt;
  std::optional<Toolchain> badEnd = boundary ? obtained(boundary->bad) : std::nullopt;
  if (goodEnd && badEnd) {
    found.culprits = TRY(findCulprits(session, subject, *goodEnd, *badEnd));
  } else if (boundary && subject.explanation) {
    found.culprits = subject.explanation->culprits;
  }
  if (const Sample *good = boundary ? sampleOn(subject, boundary->good) : nullptr;
      good && boundary->change == Change::Regression)
    found.deprecation = findDeprecation(subject.signature, good->output);
  found.nature = natureOf(subject, !found.deprecation.empty() || (found.culprits.size() == 1 &&
                                                                  isHeaders(found.culprits[0])));
  found.pass = TRY(findPass(session, subject, reproducing));
  std::optional<Job> reduced = TRY(quickerJob(session, subject));
  TRY(findAffected(session, subject, reproducing, reduced, found));

  describeReduction(subject, found);
  TRY(findNamesakes(session, subject, reproducing, found));
  if (std::string other = TRY(tryOtherVendor(session, *subject.job)); !other.empty())
    found.findings.push_back(other);

  if (const KnownIssue *issue = findKnownIssue(subject)) {
    found.findings.emplace_back(issue->fact);
    if (issue->wrapper)
      TRY(writeScript(subject.folder / wrapperPath(*issue), issue->wrapper));
  }
  found.workarounds = TRY(findWorkarounds(session, subject, reproducing, found));
  found.inputs = explanationInputs(subject);
  subject.explanation = found;
  return Error::success();
}

} // namespace gpurepro
