#include "reproducer/nightly/triage.h"

#include "backends/support/clock.h"
#include "backends/support/progress.h"
#include "reproducer/case/storage.h"
#include "reproducer/nightly/measure.h"
#include "reproducer/nightly/retention.h"
#include "reproducer/pipeline/pipeline.h"
#include "reproducer/pipeline/run_target.h"
#include "reproducer/steps/reconstruct/observe.h"
#include "reproducer/steps/reconstruct/reconstruct.h"
#include "reproducer/steps/reconstruct/reproduce.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::nightly {
namespace {

/// The new cells of each failure that still needs a bundle, the largest group first.
std::vector<std::vector<const Finding *>> openGroups(const Night &night, History &history) {
  std::vector<std::vector<const Finding *>> groups;
  for (const auto &[id, cells] : night.newByFailure()) {
    Investigation &investigation = history.failures.at(id).investigation;
    if (investigation.bundled && !isFile(Path(investigation.folder) / bundleFile))
      investigation = {};
    if (!investigation.isClosed())
      groups.push_back(cells);
  }
  std::ranges::stable_sort(groups, std::greater(), std::ranges::size);
  return groups;
}

/// The installed releases to bisect over, with the cell's folder inserted after the releases up to
/// its own version.
Strings seriesAround(const Cell &cell) {
  Strings series;
  std::optional<Release> own;
  ToolchainId id(cell.location);
  for (auto [part, release] : llvm::zip(id.parts, ToolchainId(cell.release).releases()))
    if (!own && std::holds_alternative<Path>(part))
      own = release;
  for (const Toolchain &other : Toolchains(Network::Offline).installed())
    if (own && other.releases[0].family == own->family) {
      if (other.releases[0].version > own->version)
        addOnce(series, cell.location);
      series.push_back(other.name);
    }
  addOnce(series, cell.location);
  return series;
}

Expected<Case> caseFromLog(Session &session, const Cell &cell) {
  ScanResult scanned = TRY(scanLog(cell.location));
  if (const Failure *failure = findLogFailure(scanned, cell))
    return reconstruct(session, *failure, findPrivateNames(scanned.opening));
  return failed(cell.label + " no longer shows this failure");
}

/// A case with the cell's input, without any results from other toolchains.
Expected<Case> inputOf(const Rows &rows, const Cell &cell) {
  if (cell.kind == CellKind::Case) {
    if (!rows.cases.contains(cell.id.name))
      return failed("the case " + cell.id.name + " can no longer be read");
    const Case &saved = rows.cases.at(cell.id.name);
    return Case{.failure = saved.failure,
                .signature = saved.signature,
                .origin = saved.origin,
                .job = saved.job,
                .assumptions = saved.assumptions,
                .timeLimit = saved.timeLimit,
                .memoryLimit = saved.memoryLimit,
                .privateNames = saved.privateNames};
  }
  StringRef arch = cell.id.arch;
  arch.consume_front(launchPrefix);
  Family family = ToolchainId(cell.release).family().value_or(Family::Llvm);
  Case compiling =
      catalogCase(TRY(kernels::selectKernels({cell.id.name})).front(), {arch.str()}, family);
  if (cell.kind == CellKind::Compile)
    return compiling;
  return launchCase(compiling, TRY(Architecture::parse(arch)), {});
}

Expected<Case> caseFromCell(Session &session, const Rows &rows, const Cell &cell) {
  Case subject = TRY(inputOf(rows, cell));
  Toolchain toolchain = TRY(session.toolchains.obtain(cell.location, needsOf(*subject.job)));
  if (hasFailure(subject) && sameFailure(subject.signature, cell.evidence->signature())) {
    subject.reproduction = Sample{.toolchain = toolchain.name};
    return reproduceAgain(session, subject);
  }
  Limits limits = limitsFor(session, subject);
  subject.signature = {};
  subject.failure.headline.clear();
  addObservation(subject, toolchain,
                 TRY(replay(session, *subject.job, toolchain, {Freshness::Fresh, limits})));
  subject.bisection.reset();
  return subject;
}

void record(Investigation &investigation, const Case &subject) {
  investigation.folder = subject.folder;
  investigation.folderDigest = digestOfFolder(subject.folder);
  investigation.bundled = subject.report && subject.report->whyNoInput.empty();
  investigation.title = subject.report ? subject.report->title : "";
  investigation.trouble = !subject.reproduction ? "not reproduced: " + subject.missing
                          : subject.report      ? subject.report->whyNoInput
                                                : "";
  // The night's reports show the workarounds as the bundle has them.
  if (std::optional<Case> shared =
          llvm::expectedToStdOptional(loadCase(subject.folder / bundleFile, Isolation::Namespaces));
      subject.report && shared && shared->explanation)
    investigation.workarounds = shared->explanation->workarounds;
  if (!subject.bisection)
    return;
  investigation.boundaries = subject.bisection->boundaries;
  investigation.timeline.clear();
  for (const Sample &run : subject.bisection->timeline)
    investigation.timeline.push_back({.toolchain = run.toolchain, .verdict = run.verdict});
}

Error investigate(Settings settings, const Rows &rows, const Finding &example,
                  Investigation &investigation) {
  const Cell &cell = example.cell;
  bool logged = cell.kind == CellKind::Log;
  if (!logged) {
    // Bisect over installed releases only, so that an unattended run does not fill the disk.
    settings.network = Network::Offline;
    if (!ToolchainId(cell.location).isRelease())
      settings.toolchains = seriesAround(cell);
  }
  Session session(settings);
  Case subject = TRY(logged ? caseFromLog(session, cell) : caseFromCell(session, rows, cell));
  if (!example.goodRelease.empty())
    subject.knownGood = {example.goodRelease};
  OpenCase open = TRY(placeCase(std::move(subject), settings.outputFolder, session.isolation));
  Error error = runSteps(session, open);
  record(investigation, currentView(session, open));
  // Do not retry a logged failure that cannot be reproduced: the log will not gain what it lacks.
  if (logged && !open.replayed->reproduction)
    investigation.attempts = Investigation::maxAttempts;
  return error;
}

} // namespace

Error triage(const Settings &settings, double budget, const Rows &rows, const Night &night,
             History &history) {
  constexpr size_t mostGroupsSharing = 10;
  Stopwatch spent;
  auto groups = openGroups(night, history);
  for (auto [index, group] : llvm::enumerate(groups)) {
    // Prefer a catalog kernel (small and public) to a case, and a case to a log.
    const Finding &example = *std::ranges::min(group, {}, [](auto *one) { return one->cell.kind; });
    Investigation &investigation = history.failures.at(example.failure).investigation;
    double left = budget - spent.seconds();
    if (left <= 0) {
      investigation.trouble = "the night's budget ran out; the next run takes it up";
      continue;
    }
    progress::note("bisecting and reducing " + example.cell.id.name + " on " + example.cell.label);
    Settings own = settings;
    own.budget =
        std::min(settings.budget, left / std::min(groups.size() - index, mostGroupsSharing));
    // Replace the case from an earlier occurrence, unless the user has changed it.
    if (investigation.attempts++ == 0)
      discardCase(investigation, rows.casePaths);
    own.outputFolder =
        investigation.folder.empty()
            ? settings.outputFolder / "failures" /
                  (std::to_string(night.number) + "-" + std::to_string(example.failure))
            : Path(investigation.folder).parent_path();
    std::vector<MissingInput> trouble;
    TRY(recordAsMissing(investigate(own, rows, example, investigation), "", trouble));
    if (!trouble.empty())
      investigation.trouble = trouble.front().why;
  }
  return Error::success();
}

} // namespace gpurepro::nightly
