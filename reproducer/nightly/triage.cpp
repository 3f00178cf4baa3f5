#include "reproducer/nightly/triage.h"

#include "backends/support/clock.h"
#include "backends/support/progress.h"
#include "reproducer/case/storage.h"
#include "reproducer/log/scan.h"
#include "reproducer/nightly/retention.h"
#include "reproducer/pipeline/pipeline.h"
#include "reproducer/reconstruct/reconstruct.h"
#include "reproducer/reconstruct/reproduce.h"
#include "reproducer/run/observe.h"
#include "reproducer/run/target.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::nightly {
namespace {

/// The new cells that share a Signature.
struct Group {
  FailureId failure = 0;
  /// The one that is bisected and reduced.
  const Finding *example = nullptr;
  size_t cells = 0;
};

std::vector<Group> openGroups(const Night &night, Ledger &ledger) {
  std::map<FailureId, Group> byFailure;
  for (const Finding &finding : night.findings) {
    if (finding.status != Status::New)
      continue;
    Dossier &dossier = ledger.failures.at(finding.failure).dossier;
    if (dossier.bundled && !isFile(Path(dossier.folder) / bundleFile))
      dossier = {};
    if (dossier.isClosed())
      continue;
    Group &group = byFailure.try_emplace(finding.failure, finding.failure, &finding).first->second;
    // A catalog kernel is small and public, and a log may not give its input at all.
    if (finding.cell.work < group.example->cell.work)
      group.example = &finding;
    ++group.cells;
  }
  auto all = llvm::make_second_range(byFailure);
  std::vector<Group> groups(all.begin(), all.end());
  std::ranges::stable_sort(groups, std::greater(), &Group::cells);
  return groups;
}

/// A folder has no place among the releases until it is given one: after those up to its own.
Strings seriesAround(const Cell &cell) {
  Strings series;
  std::optional<Release> own;
  for (auto [part, release] : llvm::zip(splitList(cell.place, '+'), splitList(cell.release, '+')))
    if (!own && !isReleaseName(part))
      own = Release::parse(release);
  for (const Toolchain &other : Toolchains(Network::Offline).installed())
    if (own && other.releases[0].family == own->family) {
      if (other.releases[0].version > own->version)
        addOnce(series, cell.place);
      series.push_back(other.name);
    }
  addOnce(series, cell.place);
  return series;
}

Expected<Case> caseFromLog(Session &session, const Cell &cell) {
  ScanResult scanned = TRY(scanLog(cell.place));
  for (const Failure &failure : scanned.failures)
    if (sameFailure(*cell.evidence->logged, failure.signature))
      return reconstruct(session, failure, findPrivateNames(scanned.opening));
  return failed(cell.label + " no longer shows this failure");
}

/// The cell's input, and nothing that was learnt about it on other toolchains.
Expected<Case> inputOf(const Rows &rows, const Cell &cell) {
  if (cell.work == Work::Case) {
    if (!rows.cases.contains(cell.id.name))
      return failed("the case " + cell.id.name + " can no longer be read");
    const Case &saved = rows.cases.at(cell.id.name);
    return Case{.failure = saved.failure,
                .signature = saved.signature,
                .origin = saved.origin,
                .job = saved.job,
                .assumptions = saved.assumptions,
                .timeLimit = saved.timeLimit,
                .memoryLimit = saved.memoryLimit};
  }
  StringRef arch = cell.id.arch;
  arch.consume_front(launchPrefix);
  Family family =
      parseEnum<Family>(StringRef(cell.release).split('@').first).value_or(Family::Llvm);
  Case compiling =
      catalogCase(TRY(kernels::selectKernels({cell.id.name})).front(), {arch.str()}, family);
  if (cell.work == Work::Compile)
    return compiling;
  return launchCase(compiling, TRY(kernels::Architecture::parse(arch)), {});
}

Expected<Case> caseFromCell(Session &session, const Rows &rows, const Cell &cell) {
  Case subject = TRY(inputOf(rows, cell));
  Toolchain toolchain = TRY(session.toolchains.obtain(cell.place, needsOf(*subject.job)));
  if (hasFailure(subject) && sameFailure(subject.signature, cell.evidence->signature())) {
    subject.reproduction = Sample{.toolchain = toolchain.name};
    TRY(reproduceAgain(session, subject));
    return subject;
  }
  Limits limits = limitsFor(session, subject);
  subject.signature = {};
  subject.failure.headline.clear();
  addObservation(subject, toolchain,
                 TRY(replay(session, *subject.job, toolchain, {Freshness::Fresh, limits})));
  subject.bisection.reset();
  return subject;
}

void record(Dossier &dossier, const Case &subject) {
  dossier.folder = subject.folder;
  dossier.seal = sealOf(subject.folder);
  dossier.bundled = subject.report.has_value();
  dossier.title = subject.report ? subject.report->title : "";
  dossier.trouble = subject.reproduction ? "" : "not reproduced: " + subject.missing;
  if (subject.explanation)
    dossier.workarounds = subject.explanation->workarounds;
  if (!subject.bisection)
    return;
  dossier.boundaries = subject.bisection->boundaries;
  dossier.timeline.clear();
  for (const Sample &run : subject.bisection->timeline)
    dossier.timeline.push_back({.toolchain = run.toolchain, .verdict = run.verdict});
}

Error investigate(Settings settings, const Rows &rows, const Finding &example, Dossier &dossier) {
  const Cell &cell = example.cell;
  bool logged = cell.work == Work::Log;
  if (!logged) {
    // Unattended, a search takes the releases at hand, and fills no disk with others.
    settings.network = Network::Offline;
    if (!isReleaseName(cell.place))
      settings.toolchains = seriesAround(cell);
  }
  Session session(settings);
  Case subject = TRY(logged ? caseFromLog(session, cell) : caseFromCell(session, rows, cell));
  if (!example.goodRelease.empty())
    subject.knownGood = {example.goodRelease};
  OpenCase open = TRY(placeCase(session, std::move(subject)));
  Error error = finishCase(session, open);
  record(dossier, open.subject);
  // What a log lacks tonight, it will lack tomorrow: the account of that is its report.
  if (logged && !open.subject.reproduction)
    dossier.attempts = Dossier::maxAttempts;
  return error;
}

} // namespace

Error triage(const Settings &settings, double budget, const Rows &rows, const Night &night,
             Ledger &ledger) {
  // A case's two reductions each take a share, and bisecting and explaining take the third.
  constexpr double sharesOfAGroup = 3;
  constexpr size_t mostGroupsSharing = 10;
  Stopwatch spent;
  std::vector<Group> groups = openGroups(night, ledger);
  for (auto [index, group] : llvm::enumerate(groups)) {
    Dossier &dossier = ledger.failures.at(group.failure).dossier;
    double left = budget - spent.seconds();
    if (left <= 0) {
      dossier.trouble = "the night's budget ran out; the next run takes it up";
      continue;
    }
    const Cell &cell = group.example->cell;
    progress::note("bisecting and reducing " + cell.id.name + " on " + cell.label);
    Settings own = settings;
    own.budget = std::min(settings.budget, left / sharesOfAGroup /
                                               std::min(groups.size() - index, mostGroupsSharing));
    // The case of an earlier spell is replaced, unless the user has made it theirs.
    if (dossier.attempts++ == 0)
      discardCase(dossier, rows.casePaths);
    own.outputFolder =
        dossier.folder.empty()
            ? settings.outputFolder / "failures" /
                  (std::to_string(night.number) + "-" + std::to_string(group.failure))
            : Path(dossier.folder).parent_path();
    std::vector<Loss> trouble;
    TRY(surviveAsLoss(investigate(own, rows, *group.example, dossier), "", trouble));
    if (!trouble.empty())
      dossier.trouble = trouble.front().why;
  }
  return Error::success();
}

} // namespace gpurepro::nightly
