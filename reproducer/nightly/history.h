// What the nightly job remembers between runs. Each cell has one record, not one per night, so the
// history grows with the matrix and hardly at all with time.
#pragma once

#include "reproducer/case/case.h"
#include "reproducer/nightly/results.h"

namespace gpurepro::nightly {

/// Nights and failures are numbered from 1; 0 means none.
using NightNumber = int64_t;
using FailureId = int64_t;

/// A cell's status tonight, from the least important to the most.
enum class Status { Skipped, Pass, Fixed, Known, Flaky, Lost, New };
constexpr auto spellings(Status) {
  return std::array{"skipped", "pass", "fixed", "known", "flaky", "lost", "new"};
}

/// A cell's last conclusive result. Flaky and unavailable runs do not change it.
enum class LastResult { Unknown, Passing, Failing };
constexpr auto spellings(LastResult) { return std::array{"unknown", "passing", "failing"}; }

struct CellRecord {
  /// The latest run. Its result is reused while the key stays the same.
  std::string key;
  std::string release;
  Result result = Result::Unavailable;
  FailureId seen = 0;
  std::string reason;
  bool reusable = false;

  LastResult lastResult = LastResult::Unknown;
  FailureId failure = 0;
  /// The cell is reported as new until this is cleared.
  bool awaitsReport = false;
  std::string lastGoodRelease;
  NightNumber firstNight = 0;
  NightNumber absentSince = 0;

  bool operator==(const CellRecord &) const = default;
};

/// How far a failure's bisection, reduction and report have got.
struct Investigation {
  std::string folder; ///< The case folder.
  /// The folder as the nightly job left it. If the user changes the folder, it is never deleted.
  std::string folderDigest;
  std::string title;
  std::vector<Sample> timeline;
  std::vector<Boundary> boundaries;
  std::vector<Workaround> workarounds;
  bool bundled = false;
  std::string trouble; ///< Why there is no bundle.
  unsigned attempts = 0;

  /// True when no further night will work on it.
  bool isClosed() const { return bundled || attempts >= maxAttempts; }
  static constexpr unsigned maxAttempts = 3;

  static void fields(auto &self, auto field) {
    field("folder", self.folder);
    field("seal", self.folderDigest);
    field("title", self.title);
    field("timeline", self.timeline);
    field("boundaries", self.boundaries);
    field("workarounds", self.workarounds);
    field("bundled", self.bundled);
    field("trouble", self.trouble);
    field("attempts", self.attempts);
  }
};

/// Consecutive nights on which a failure appeared in the same number of cells.
struct Streak {
  NightNumber first = 0;
  NightNumber last = 0;
  uint64_t cells = 0;

  static void fields(auto &self, auto field) {
    field("first", self.first);
    field("last", self.last);
    field("cells", self.cells);
  }
};

/// One failure over all nights, shared by every cell that shows it.
struct FailureRecord {
  Evidence evidence;
  std::vector<Streak> streaks;
  Investigation investigation;

  static void fields(auto &self, auto field) {
    field("evidence", self.evidence);
    field("spells", self.streaks);
    field("dossier", self.investigation);
  }
};

struct NightRecord {
  int64_t time = 0; ///< In seconds since 1970.
  uint64_t cells = 0;
  uint64_t cached = 0;
  uint64_t missing = 0;
  std::array<uint64_t, spellings(Status{}).size()> counts = {};

  uint64_t count(Status status) const { return counts[static_cast<size_t>(status)]; }

  static void fields(auto &self, auto field) {
    field("time", self.time);
    field("cells", self.cells);
    field("cached", self.cached);
    field("losses", self.missing);
    for (size_t index = 0; index < self.counts.size(); ++index)
      field(spellings(Status{})[index], self.counts[index]);
  }
};

struct History {
  std::map<CellId, CellRecord> cells;
  std::map<FailureId, FailureRecord> failures;
  std::map<NightNumber, NightRecord> nights;
};

} // namespace gpurepro::nightly
