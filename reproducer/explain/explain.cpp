#include "reproducer/explain/explain.h"

#include "backends/flags/options.h"
#include "backends/support/parallel.h"
#include "backends/support/progress.h"
#include "backends/support/regex.h"
#include "reproducer/bisect/bisect.h"
#include "reproducer/explain/culprit.h"
#include "reproducer/explain/known_issues.h"
#include "reproducer/explain/workarounds.h"
#include "reproducer/generator/other_backend.h"
#include "reproducer/replay/isolate.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

Error findAffected(Session &session, const Case &subject, const Toolchain &bad,
                   Explanation &found) {
  Strings own = architecturesOf(*subject.job), archs = own;
  // A build for several generations shows the difference by itself.
  auto generation = [](StringRef arch) { return arch.drop_until(llvm::isDigit); };
  bool oneGeneration = !own.empty() && llvm::all_equal(llvm::map_range(own, generation));
  // `compute_80` and `sm_80` are one compile as far as ptxas.
  bool ownAreOne =
      own.size() == 1 ||
      (oneGeneration &&
       (subject.signature.stage == Stage::Cudafe || subject.signature.stage == Stage::Cicc) &&
       own.size() == 2 && own[0].starts_with("compute_"));
  if (oneGeneration && subject.signature.kind != FailureKind::Hang)
    llvm::append_range(archs, otherArchitectures(*subject.job));
  Sampling sampling = confirmingRuns(session, subject);
  sampling.freshness = Freshness::Cached;
  sampling.repeatSeconds = subject.reproduction->verdict == Verdict::Flaky ? 8 : 1;

  std::vector<Verdict> verdicts(archs.size(), subject.reproduction->verdict);
  TRY(forEachIndex(archs.size(), session.settings.jobs, [&](size_t index) -> Error {
    // PTX alone meets ptxas only when the driver loads it, so its build shows nothing.
    if (subject.signature.stage == Stage::Ptxas && archs[index].starts_with("compute_"))
      verdicts[index] = Verdict::Unavailable;
    if (verdicts[index] == Verdict::Unavailable || (ownAreOne && index < own.size()))
      return Error::success();
    // The report says this of the user's code, so the reduced job cannot stand in.
    Job job = index < own.size() ? keepArchitectures(*subject.job, {archs[index]})
                                 : replaceArchitectures(*subject.job, {archs[index]});
    verdicts[index] = TRY(sample(session, job, bad, subject.signature, sampling)).verdict;
    return Error::success();
  }));
  for (auto [arch, verdict] : llvm::zip(archs, verdicts))
    if (isBad(verdict) || verdict == Verdict::Pass)
      (isBad(verdict) ? found.affected : found.unaffected).push_back(arch);
  return Error::success();
}

Nature natureOf(const Case &subject, bool wasDeprecated) {
  static const LazyRE2 absence = {
      "[Uu]nsupported|[Uu]nknown (?:option|argument|type name)|not defined for option|no member|is "
      "undefined|"
      "undeclared|not supported|invalid target ID|No such file|file not found|requires \\.target"};
  const Boundary *boundary = nearestBoundary(subject);
  if (subject.signature.kind != FailureKind::Error)
    return Nature::CompilerBug;
  if (!boundary)
    return subject.bisection->timeline.size() > 1 ? Nature::Rejected : Nature::Unknown;
  if (!wasDeprecated && !occurs(subject.signature.message, *absence))
    return Nature::CompilerBug;
  return boundary->change == Change::Regression ? Nature::Removal : Nature::NotYetSupported;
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
    return file.first.ends_with(".ptx") && !occurs(file.second, *instruction);
  });
  if (emptied)
    found.findings.emplace_back(
        "The kernel's body does not matter: the failure stays with all of it removed.");
  if (!needed.empty())
    found.findings.push_back("Of " + spell(job.commands.back().role) +
                             "'s arguments, it takes only " + llvm::join(needed, " and ") +
                             " to fail.");
}

} // namespace

std::string findDeprecation(const Signature &signature, StringRef output) {
  static const LazyRE2 warning = {R"((?im)^(.*warning.*(?:deprecated|will be removed).*)$)"};
  static const LazyRE2 quoted = {R"(['"]-*([\w:.]+)['"])"};
  Strings names = allGroups(signature.message, *quoted);
  if (StringRef(signature.message).contains("architecture"))
    names.emplace_back("architectures");
  for (const std::string &line : allGroups(output, *warning))
    if (!names.empty() && StringRef(line).contains(names.back()))
      return abbreviate(line, 300);
  return "";
}

std::string explanationInputs(const Case &subject) {
  std::string inputs = subject.reproduction->toolchain + digestOf(subject.smallestJob()) +
                       subject.bisection->headersDigest;
  for (const Sample &entry : subject.bisection->timeline)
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
    const Toolchain &good = *goodEnd, &bad = *badEnd;
    // The reduced job stands for the original only where it gives the same two verdicts.
    Case swapped = subject;
    Sampling sampling = confirmingRuns(session, subject);
    if (subject.reduction &&
        (subject.reduction->passesOn != good.name ||
         (bad.name != reproducing.name &&
          !isBad(TRY(sample(session, subject.reduction->job, bad, subject.signature, sampling))
                     .verdict))))
      swapped.reduction.reset();
    found.culprits = TRY(findCulprits(session, swapped, good, bad));
  } else if (boundary && subject.explanation) {
    found.culprits = subject.explanation->culprits;
  }
  if (const Sample *good = boundary ? sampleOn(subject, boundary->good) : nullptr;
      good && boundary->change == Change::Regression)
    found.deprecation = findDeprecation(subject.signature, good->output);
  found.nature = natureOf(subject, !found.deprecation.empty());
  found.pass = TRY(findPass(session, subject, reproducing));
  TRY(findAffected(session, subject, reproducing, found));

  describeReduction(subject, found);
  if (std::string other = TRY(tryOtherBackend(session, *subject.job)); !other.empty())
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
