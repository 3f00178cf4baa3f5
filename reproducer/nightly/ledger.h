// All that the nightly job remembers. A cell has one record, not one for each night, so the ledger
// grows with the matrix and hardly with time.
#pragma once

#include "reproducer/case/case.h"
#include "reproducer/nightly/results.h"

namespace gpurepro::nightly {

/// Nights and failures are numbered from 1, and 0 is none.
using NightNumber = int64_t;
using FailureId = int64_t;

/// What a cell means tonight, from the least notable to the most.
enum class Status { Skipped, Pass, Fixed, Known, Flaky, Lost, New };
constexpr auto spellings(Status) {
  return std::array{"skipped", "pass", "fixed", "known", "flaky", "lost", "new"};
}

/// A cell's last conclusive result.
enum class Standing { Unknown, Passing, Failing };
constexpr auto spellings(Standing) { return std::array{"unknown", "passing", "failing"}; }

struct CellRecord {
  /// The latest run, which an unchanged cell need not repeat.
  std::string key;
  std::string release;
  Result result = Result::Unavailable;
  FailureId seen = 0;
  std::string reason;
  bool reusable = false;

  Standing standing = Standing::Unknown;
  FailureId failure = 0;
  /// It stays new while this is set.
  bool awaitsReport = false;
  std::string lastGoodRelease;
  NightNumber firstNight = 0;
  NightNumber absentSince = 0;

  bool operator==(const CellRecord &) const = default;
};

/// Where a failure's bisection, reduction and report got to.
struct Dossier {
  std::string folder; ///< The case's.
  /// A digest of the folder as the nightly job left it. Once that changes, it is the user's.
  std::string seal;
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
    field("seal", self.seal);
    field("title", self.title);
    field("timeline", self.timeline);
    field("boundaries", self.boundaries);
    field("workarounds", self.workarounds);
    field("bundled", self.bundled);
    field("trouble", self.trouble);
    field("attempts", self.attempts);
  }
};

/// Nights in a row on which a failure showed in the same number of cells.
struct Spell {
  NightNumber first = 0;
  NightNumber last = 0;
  uint64_t cells = 0;

  static void fields(auto &self, auto field) {
    field("first", self.first);
    field("last", self.last);
    field("cells", self.cells);
  }
};

/// The cells that share a Signature, over all nights.
struct FailureRecord {
  Evidence evidence;
  std::vector<Spell> spells;
  Dossier dossier;

  static void fields(auto &self, auto field) {
    field("evidence", self.evidence);
    field("spells", self.spells);
    field("dossier", self.dossier);
  }
};

struct NightRecord {
  int64_t time = 0; ///< In seconds since 1970.
  uint64_t cells = 0;
  uint64_t cached = 0;
  uint64_t losses = 0;
  std::array<uint64_t, spellings(Status{}).size()> counts = {};

  uint64_t count(Status status) const { return counts[static_cast<size_t>(status)]; }

  static void fields(auto &self, auto field) {
    field("time", self.time);
    field("cells", self.cells);
    field("cached", self.cached);
    field("losses", self.losses);
    for (size_t index = 0; index < self.counts.size(); ++index)
      field(spellings(Status{})[index], self.counts[index]);
  }
};

struct Ledger {
  std::map<CellId, CellRecord> cells;
  std::map<FailureId, FailureRecord> failures;
  std::map<NightNumber, NightRecord> nights;
};

} // namespace gpurepro::nightly
