#include "reproducer/nightly/compare.h"

#include "reproducer/nightly/toolchains.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

namespace gpurepro::nightly {
namespace {

/// Orders toolchains by release. Only toolchains of the same families are comparable.
struct ReleaseOrder {
  std::vector<Family> families;
  std::vector<llvm::VersionTuple> versions;
  /// A folder sorts after the release with the same version number.
  bool isFolder = false;

  ReleaseOrder(const ToolchainId &toolchain, const ToolchainId &id)
      : isFolder(!toolchain.isRelease()) {
    for (const Release &release : id.releases()) {
      families.push_back(release.family);
      versions.push_back(release.version);
    }
  }

  bool operator<(const ReleaseOrder &other) const {
    return std::tie(families, versions, isFolder) <
           std::tie(other.families, other.versions, other.isFolder);
  }
};

/// Looks up failures by Signature, bucketed by message.
class FailureIndex {
public:
  explicit FailureIndex(History &history) : history(history) {
    for (const auto &[id, failure] : history.failures)
      enter(id, failure.evidence.signature());
  }

  /// Returns the matching failure, adding one if there is none. `previous` is the cell's own last
  /// failure. It is tried first, because a bare crash can match several records.
  FailureId find(const Evidence &evidence, FailureId previous) {
    if (previous) {
      Evidence &known = history.failures.at(previous).evidence;
      if ((known.output == evidence.output && known.status == evidence.status &&
           !evidence.logged) ||
          sameFailure(signatures.at(previous), evidence.signature())) {
        // An older history has no inputs. Its cells keep their failure, and the first one names it.
        if (!known.input)
          known.input = evidence.input;
        return previous;
      }
    }
    Signature signature = evidence.signature();
    for (FailureId id : buckets[bucketOf(signature)])
      if ((!signature.bare ||
           history.failures.at(id).evidence.input.value_or("") == evidence.input) &&
          sameFailure(signatures.at(id), signature))
        return id;
    FailureId id = history.failures.empty() ? 1 : history.failures.rbegin()->first + 1;
    history.failures[id] = {evidence};
    enter(id, signature);
    return id;
  }

private:
  static std::string bucketOf(const Signature &signature) {
    return signature.bare ? "" : comparableMessage(signature.message);
  }

  void enter(FailureId id, const Signature &signature) {
    signatures[id] = signature;
    buckets[bucketOf(signature)].push_back(id);
  }

  History &history;
  std::map<FailureId, Signature> signatures;
  llvm::StringMap<std::vector<FailureId>> buckets;
};

class Comparison {
public:
  Comparison(History &history, const Config &config)
      : history(history), config(config), failures(history),
        tonight(history.nights.empty() ? 1 : history.nights.rbegin()->first + 1) {
    for (const auto &[id, record] : history.cells) {
      if (record.lastResult != LastResult::Unknown)
        earlierToolchains.insert(id.toolchain);
      byKey.try_emplace(record.key, record);
      openFailures.insert(record.failure);
    }
    isBaseline = earlierToolchains.empty() &&
                 (config.logs.empty() || llvm::all_of(history.nights, [](const auto &night) {
                    return night.second.missing > 0;
                  }));
  }

  Night run(Results results, int64_t time) {
    Night night = {tonight, {}, std::move(results.missing)};
    // Oldest release first, so that a cell's predecessor is recorded before the cell is judged.
    std::vector<std::pair<const ReleaseOrder *, Cell *>> sorted;
    sorted.reserve(results.cells.size());
    for (Cell &cell : results.cells)
      sorted.emplace_back(&orderOf(cell.id.toolchain, cell.release), &cell);
    std::ranges::sort(sorted, {}, [](const auto &entry) {
      const CellId &id = entry.second->id;
      return std::tie(*entry.first, id.toolchain, id.arch, id.name);
    });
    for (Cell *cell : llvm::make_second_range(sorted))
      night.findings.push_back(enter(std::move(*cell)));
    markAbsent(night);
    addLostToolchains(night);
    llvm::sort(night.missing);
    night.missing.erase(llvm::unique(night.missing), night.missing.end());
    tally(night, time);
    return night;
  }

private:
  const ReleaseOrder &orderOf(const std::string &toolchain, const std::string &release) {
    return orders.try_emplace(toolchain + "\n" + release, toolchain, release).first->second;
  }

  /// The same input and architecture on the newest toolchain that is no newer than the cell's and
  /// has a conclusive result.
  const CellRecord *predecessorOf(const Cell &cell) {
    const ReleaseOrder &own = orderOf(cell.id.toolchain, cell.release);
    const ReleaseOrder *newest = nullptr;
    const CellRecord *found = nullptr;
    for (auto other = history.cells.lower_bound({cell.id.name, cell.id.arch, ""});
         other != history.cells.end() && other->first.name == cell.id.name &&
         other->first.arch == cell.id.arch;
         ++other) {
      const ReleaseOrder &order = orderOf(other->first.toolchain, other->second.release);
      if (other->second.lastResult == LastResult::Unknown || order.families != own.families ||
          own < order || (newest && order < *newest))
        continue;
      newest = &order;
      found = &other->second;
    }
    return found;
  }

  /// A renamed toolchain keeps its records, because keys depend on contents and not on names.
  CellRecord &recordOf(const Cell &cell) {
    auto [entry, isFirst] = history.cells.try_emplace(cell.id, CellRecord{.firstNight = tonight});
    if (auto twin = byKey.find(cell.key); isFirst && !cell.key.empty() && twin != byKey.end())
      entry->second = twin->second;
    // An older history names a logged bare crash without the suffix for its source path.
    if (size_t hash = cell.id.name.rfind('#'); isFirst && cell.kind == CellKind::Log)
      if (size_t suffix = cell.id.name.find('-', hash); suffix != std::string::npos)
        if (auto old =
                history.cells.extract({cell.id.name.substr(0, suffix), cell.id.arch, logToolchain}))
          entry->second = old.mapped();
    return entry->second;
  }

  Status enterFailure(Finding &finding, CellRecord &record) {
    const Cell &cell = finding.cell;
    bool isNew = record.awaitsReport || record.failure != finding.failure;
    if (cell.kind == CellKind::Log) {
      isNew &= !isBaseline;
    } else if (record.lastResult == LastResult::Unknown) {
      const CellRecord *before = predecessorOf(cell);
      bool passed = before && before->lastResult == LastResult::Passing;
      if (cell.result == Result::Refused && !passed &&
          (!before || before->failure == 0 || before->result != Result::Refused))
        return Status::Skipped;
      // The toolchain may be new to this row only, if the row's shard was missing when the
      // toolchain was added.
      isNew = passed && !isBaseline &&
              (!earlierToolchains.contains(cell.id.toolchain) || before->firstNight < tonight);
      if (passed)
        record.lastGoodRelease = before->release;
    }
    FailureRecord &failure = history.failures.at(finding.failure);
    // Retry a failed investigation: this cell may reproduce what the earlier one did not.
    if (isNew && !record.awaitsReport && !failure.investigation.bundled)
      failure.investigation.attempts = 0;
    // A failure that returns after a fix is another regression, so it is bisected again.
    if (openFailures.insert(finding.failure).second) {
      failure.evidence = *cell.evidence;
      failure.investigation = {.folder = failure.investigation.folder,
                               .folderDigest = failure.investigation.folderDigest};
    }
    record.lastResult = LastResult::Failing;
    record.failure = finding.failure;
    record.awaitsReport = isNew;
    finding.goodRelease = record.lastGoodRelease;
    return isNew ? Status::New : Status::Known;
  }

  static Status enterPass(Finding &finding, CellRecord &record) {
    finding.failure = std::exchange(record.failure, 0);
    record.lastResult = LastResult::Passing;
    record.awaitsReport = false;
    record.lastGoodRelease = finding.cell.release;
    return finding.failure ? Status::Fixed : Status::Pass;
  }

  Finding enter(Cell given) {
    if (given.evidence && given.kind != CellKind::Log)
      given.evidence->input = given.kind == CellKind::Case ? "case " + given.id.name : "";
    Finding finding = {std::move(given)};
    const Cell &cell = finding.cell;
    CellRecord &record = recordOf(cell);
    present.insert(&record);
    if (cell.evidence)
      finding.failure =
          failures.find(*cell.evidence, record.failure ? record.failure : record.seen);
    else if (cell.result == Result::Flaky)
      finding.failure = record.seen;
    record.seen = finding.failure;
    if (cell.result == Result::Pass)
      finding.status = enterPass(finding, record);
    else if (cell.result == Result::Flaky)
      finding.status = Status::Flaky;
    else if (cell.result == Result::Unavailable)
      finding.status = record.lastResult == LastResult::Unknown ? Status::Skipped : Status::Lost;
    else
      finding.status = enterFailure(finding, record);
    if (finding.status == Status::Skipped)
      finding.failure = 0;
    std::tie(record.key, record.release, record.result, record.reason, record.reusable) =
        std::tie(cell.key, cell.release, cell.result, cell.reason, cell.reusable);
    record.absentSince = 0;
    return finding;
  }

  /// Marks the cells that did not run tonight. The configuration names neither a range's releases
  /// nor an auto-detected GPU, so only the history shows when one disappears.
  void markAbsent(Night &night) {
    std::set<std::string> toolchains, releases;
    bool launched = false;
    for (const Finding &finding : night.findings) {
      toolchains.insert(finding.cell.id.toolchain);
      releases.insert(finding.cell.release);
      launched |= finding.cell.kind == CellKind::Launch;
    }
    bool explained = !night.missing.empty();
    bool logsLost =
        llvm::any_of(night.missing, [](MissingInput &input) { return input.what == logToolchain; });
    std::set<std::string> absentToolchains;
    for (auto entry = history.cells.begin(); entry != history.cells.end();) {
      auto &[id, record] = *entry;
      bool absent = !present.contains(&record);
      if (absent && record.absentSince == 0) {
        record.absentSince = tonight;
        if (id.toolchain == record.release && !releases.contains(record.release))
          absentToolchains.insert(id.toolchain);
        if (id.arch.starts_with(launchPrefix) && !launched && !explained && config.gpu == anyGpu &&
            !config.kernels.empty() && toolchains.contains(id.toolchain))
          night.missing.push_back({"GPU", "the GPU that the last run used is gone"});
      }
      // Forget a logged failure that is absent, so that it is new if it returns. It is not called
      // fixed, because the build may have stopped earlier.
      entry = absent && id.toolchain == logToolchain && !logsLost ? history.cells.erase(entry)
                                                                  : ++entry;
    }
    for (const std::string &entry : config.toolchains)
      for (const std::string &toolchain : absentToolchains)
        if (std::optional<ReleaseRange> range = ReleaseRange::parse(entry);
            range && range->holds(toolchain) && !explained)
          night.missing.push_back({toolchain, "this release of " + entry + " is gone"});
  }

  /// Reports each toolchain that has lost a program, or that could run none of its cells.
  static void addLostToolchains(Night &night) {
    std::set<std::string> working, reported;
    for (const Finding &finding : night.findings)
      if (finding.cell.result != Result::Unavailable)
        working.insert(finding.cell.id.toolchain);
    for (Finding &finding : night.findings) {
      const Cell &cell = finding.cell;
      if (!working.contains(cell.id.toolchain))
        finding.status = Status::Lost;
      if (finding.status == Status::Lost && reported.insert(cell.id.toolchain).second)
        night.missing.push_back({cell.label, cell.reason});
    }
  }

  void tally(const Night &night, int64_t time) {
    NightRecord &record = history.nights[tonight] = {time, night.findings.size()};
    record.missing = night.missing.size();
    std::map<FailureId, uint64_t> sightings;
    for (const Finding &finding : night.findings) {
      ++record.counts[static_cast<size_t>(finding.status)];
      record.cached += finding.cell.reused;
      if (finding.failure && finding.status != Status::Fixed)
        ++sightings[finding.failure];
    }
    for (auto [id, cells] : sightings) {
      std::vector<Streak> &streaks = history.failures.at(id).streaks;
      if (streaks.empty() || streaks.back().last != tonight - 1 || streaks.back().cells != cells)
        streaks.push_back({tonight, tonight, cells});
      streaks.back().last = tonight;
    }
  }

  History &history;
  const Config &config;
  FailureIndex failures;
  const NightNumber tonight;
  /// True until some night has had a conclusive result.
  bool isBaseline = false;
  std::set<std::string> earlierToolchains;
  llvm::StringMap<CellRecord> byKey;
  /// The failures that are some cell's last conclusive result.
  std::set<FailureId> openFailures;
  std::set<const CellRecord *> present;
  llvm::StringMap<ReleaseOrder> orders;
};

} // namespace

std::map<FailureId, std::vector<const Finding *>> Night::newByFailure() const {
  std::map<FailureId, std::vector<const Finding *>> groups;
  for (const Finding &finding : findings)
    if (finding.status == Status::New)
      groups[finding.failure].push_back(&finding);
  return groups;
}

Night compare(History &history, const Config &config, Results results, int64_t time) {
  return Comparison(history, config).run(std::move(results), time);
}

void closeReported(History &history) {
  for (auto &[id, record] : history.cells)
    if (record.awaitsReport && !record.absentSince &&
        history.failures.at(record.failure).investigation.isClosed())
      record.awaitsReport = false;
}

} // namespace gpurepro::nightly
