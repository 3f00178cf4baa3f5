#include "reproducer/nightly/compare.h"

#include "reproducer/nightly/lanes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

namespace gpurepro::nightly {
namespace {

/// Where a toolchain stands among its kin: those with the same families.
struct Age {
  std::vector<Family> families;
  std::vector<llvm::VersionTuple> versions;
  /// A folder is a later build than the release whose number it bears.
  bool isFolder = false;

  Age(StringRef lane, StringRef release) : isFolder(!isReleaseName(lane)) {
    for (const std::string &name : splitList(release, '+'))
      if (std::optional<Release> parsed = Release::parse(name)) {
        families.push_back(parsed->family);
        versions.push_back(parsed->version);
      }
  }

  bool operator<(const Age &other) const {
    return std::tie(families, versions, isFolder) <
           std::tie(other.families, other.versions, other.isFolder);
  }
};

/// Finds failures by Signature without comparing each with all.
class FailureIndex {
public:
  explicit FailureIndex(Ledger &ledger) : ledger(ledger) {
    for (const auto &[id, failure] : ledger.failures)
      enter(id, failure.evidence.signature());
  }

  /// Adds a failure that is not there. One bare crash can match several, so `likely` goes first.
  FailureId find(const Evidence &evidence, FailureId likely) {
    if (likely && ledger.failures.at(likely).evidence.output == evidence.output &&
        ledger.failures.at(likely).evidence.status == evidence.status && !evidence.logged)
      return likely;
    Signature signature = evidence.signature();
    if (likely && sameFailure(signatures.at(likely), signature))
      return likely;
    for (FailureId id : buckets[bucketOf(signature)])
      if (sameFailure(signatures.at(id), signature))
        return id;
    FailureId id = ledger.failures.empty() ? 1 : ledger.failures.rbegin()->first + 1;
    ledger.failures[id] = {evidence};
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

  Ledger &ledger;
  std::map<FailureId, Signature> signatures;
  llvm::StringMap<std::vector<FailureId>> buckets;
};

class Comparison {
public:
  Comparison(Ledger &ledger, const Config &config)
      : ledger(ledger), config(config), failures(ledger),
        tonight(ledger.nights.empty() ? 1 : ledger.nights.rbegin()->first + 1) {
    for (const auto &[id, record] : ledger.cells) {
      if (record.standing != Standing::Unknown)
        earlierLanes.insert(id.lane);
      byKey.try_emplace(record.key, record);
      openFailures.insert(record.failure);
    }
    isBaseline = earlierLanes.empty() &&
                 (config.logs.empty() || llvm::all_of(ledger.nights, [](const auto &night) {
                    return night.second.losses > 0;
                  }));
  }

  Night run(Results results, int64_t time) {
    Night night = {tonight, {}, std::move(results.losses)};
    for (Cell &cell : inOrderOfAge(std::move(results.cells)))
      night.findings.push_back(enter(std::move(cell)));
    markAbsent(night);
    addLostLanes(night);
    llvm::sort(night.losses);
    night.losses.erase(llvm::unique(night.losses), night.losses.end());
    tally(night, time);
    return night;
  }

private:
  const Age &ageOf(const std::string &lane, const std::string &release) {
    return ages.try_emplace(lane + "\n" + release, lane, release).first->second;
  }

  /// A predecessor is entered before the toolchain that is compared with it.
  std::vector<Cell> inOrderOfAge(std::vector<Cell> cells) {
    std::vector<std::pair<const Age *, Cell *>> order;
    order.reserve(cells.size());
    for (Cell &cell : cells)
      order.emplace_back(&ageOf(cell.id.lane, cell.release), &cell);
    std::ranges::sort(order, {}, [](const auto &entry) {
      const CellId &id = entry.second->id;
      return std::tie(*entry.first, id.lane, id.arch, id.name);
    });
    std::vector<Cell> sorted;
    sorted.reserve(cells.size());
    for (const auto &entry : order)
      sorted.push_back(std::move(*entry.second));
    return sorted;
  }

  /// The same row and architecture on the newest other toolchain that is no newer, and could tell.
  const CellRecord *predecessorOf(const Cell &cell) {
    const Age &own = ageOf(cell.id.lane, cell.release);
    const Age *newest = nullptr;
    const CellRecord *found = nullptr;
    for (auto other = ledger.cells.lower_bound({cell.id.name, cell.id.arch, ""});
         other != ledger.cells.end() && other->first.name == cell.id.name &&
         other->first.arch == cell.id.arch;
         ++other) {
      const Age &age = ageOf(other->first.lane, other->second.release);
      if (other->second.standing == Standing::Unknown || age.families != own.families ||
          own < age || (newest && age < *newest))
        continue;
      newest = &age;
      found = &other->second;
    }
    return found;
  }

  /// A toolchain under a new name is still the toolchain that the history knows by its contents.
  CellRecord &recordOf(const Cell &cell) {
    auto [entry, isFirst] = ledger.cells.try_emplace(cell.id, CellRecord{.firstNight = tonight});
    if (auto twin = byKey.find(cell.key); isFirst && !cell.key.empty() && twin != byKey.end())
      entry->second = twin->second;
    return entry->second;
  }

  Status enterFailure(Finding &finding, CellRecord &record) {
    const Cell &cell = finding.cell;
    bool isNew = record.awaitsReport || record.failure != finding.failure;
    if (cell.work == Work::Log) {
      isNew &= !isBaseline;
    } else if (record.standing == Standing::Unknown) {
      const CellRecord *before = predecessorOf(cell);
      bool passed = before && before->standing == Standing::Passing;
      if (cell.result == Result::Refused && !passed &&
          (!before || before->failure == 0 || before->result != Result::Refused))
        return Status::Skipped;
      // A night that lost a shard leaves a toolchain new to only some rows.
      isNew = passed && !isBaseline &&
              (!earlierLanes.contains(cell.id.lane) || before->firstNight < tonight);
      if (passed)
        record.lastGoodRelease = before->release;
    }
    FailureRecord &failure = ledger.failures.at(finding.failure);
    // What another cell could not reproduce, this one may.
    if (isNew && !record.awaitsReport && !failure.dossier.bundled)
      failure.dossier.attempts = 0;
    // A failure that comes back is another regression, with its own bisection.
    if (openFailures.insert(finding.failure).second) {
      failure.evidence = *cell.evidence;
      failure.dossier = {.folder = failure.dossier.folder, .seal = failure.dossier.seal};
    }
    record.standing = Standing::Failing;
    record.failure = finding.failure;
    record.awaitsReport = isNew;
    finding.goodRelease = record.lastGoodRelease;
    return isNew ? Status::New : Status::Known;
  }

  static Status enterPass(Finding &finding, CellRecord &record) {
    finding.failure = std::exchange(record.failure, 0);
    record.standing = Standing::Passing;
    record.awaitsReport = false;
    record.lastGoodRelease = finding.cell.release;
    return finding.failure ? Status::Fixed : Status::Pass;
  }

  Finding enter(Cell given) {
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
      finding.status = record.standing == Standing::Unknown ? Status::Skipped : Status::Lost;
    else
      finding.status = enterFailure(finding, record);
    if (finding.status == Status::Skipped)
      finding.failure = 0;
    std::tie(record.key, record.release, record.result, record.reason, record.reusable) =
        std::tie(cell.key, cell.release, cell.result, cell.reason, cell.reusable);
    record.absentSince = 0;
    return finding;
  }

  /// No entry of the configuration names a range's release or a GPU that was simply found, so only
  /// the history can tell that one has gone.
  void markAbsent(Night &night) {
    std::set<std::string> lanes, releases;
    bool launched = false;
    for (const Finding &finding : night.findings) {
      lanes.insert(finding.cell.id.lane);
      releases.insert(finding.cell.release);
      launched |= finding.cell.work == Work::Launch;
    }
    bool explained = !night.losses.empty();
    bool logsLost = llvm::any_of(night.losses, [](Loss &loss) { return loss.what == logLane; });
    std::set<std::string> absentLanes;
    for (auto entry = ledger.cells.begin(); entry != ledger.cells.end();) {
      auto &[id, record] = *entry;
      bool absent = !present.contains(&record);
      if (absent && record.absentSince == 0) {
        record.absentSince = tonight;
        if (id.lane == record.release && !releases.contains(record.release))
          absentLanes.insert(id.lane);
        if (id.arch.starts_with(launchPrefix) && !launched && !explained && config.gpu == anyGpu &&
            !config.kernels.empty() && lanes.contains(id.lane))
          night.losses.push_back({"GPU", "the GPU that the last run used is gone"});
      }
      // A build may not have got as far, so this is no fix; but if it shows again, that is news.
      entry = absent && id.lane == logLane && !logsLost ? ledger.cells.erase(entry) : ++entry;
    }
    for (const std::string &entry : config.toolchains)
      for (const std::string &lane : absentLanes)
        if (std::optional<ReleaseRange> range = ReleaseRange::parse(entry);
            range && range->holds(lane) && !explained)
          night.losses.push_back({lane, "this release of " + entry + " is gone"});
  }

  /// A toolchain that has lost a program, or has none that any of its cells takes.
  static void addLostLanes(Night &night) {
    std::set<std::string> working, reported;
    for (const Finding &finding : night.findings)
      if (finding.cell.result != Result::Unavailable)
        working.insert(finding.cell.id.lane);
    for (Finding &finding : night.findings) {
      const Cell &cell = finding.cell;
      if (!working.contains(cell.id.lane))
        finding.status = Status::Lost;
      if (finding.status == Status::Lost && reported.insert(cell.id.lane).second)
        night.losses.push_back({cell.label, cell.reason});
    }
  }

  void tally(const Night &night, int64_t time) {
    NightRecord &record = ledger.nights[tonight] = {time, night.findings.size()};
    record.losses = night.losses.size();
    std::map<FailureId, uint64_t> sightings;
    for (const Finding &finding : night.findings) {
      ++record.counts[static_cast<size_t>(finding.status)];
      record.cached += finding.cell.reused;
      if (finding.failure && finding.status != Status::Fixed)
        ++sightings[finding.failure];
    }
    for (auto [id, cells] : sightings) {
      std::vector<Spell> &spells = ledger.failures.at(id).spells;
      if (spells.empty() || spells.back().last != tonight - 1 || spells.back().cells != cells)
        spells.push_back({tonight, tonight, cells});
      spells.back().last = tonight;
    }
  }

  Ledger &ledger;
  const Config &config;
  FailureIndex failures;
  const NightNumber tonight;
  /// True until a night has told something.
  bool isBaseline = false;
  std::set<std::string> earlierLanes;
  llvm::StringMap<CellRecord> byKey;
  /// Those that are some cell's last conclusive result.
  std::set<FailureId> openFailures;
  std::set<const CellRecord *> present;
  llvm::StringMap<Age> ages;
};

} // namespace

Night compare(Ledger &ledger, const Config &config, Results results, int64_t time) {
  return Comparison(ledger, config).run(std::move(results), time);
}

void closeReported(Ledger &ledger) {
  for (auto &[id, record] : ledger.cells)
    if (record.awaitsReport && !record.absentSince &&
        ledger.failures.at(record.failure).dossier.isClosed())
      record.awaitsReport = false;
}

} // namespace gpurepro::nightly
