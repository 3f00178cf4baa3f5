// Tonight's results against the ledger: what is new, fixed, known or flaky. Runs nothing.
#pragma once

#include "reproducer/nightly/config.h"
#include "reproducer/nightly/ledger.h"

namespace gpurepro::nightly {

struct Finding {
  Cell cell;
  Status status = Status::Pass;
  /// The failure that it shows, or that it no longer shows.
  FailureId failure = 0;
  /// For a new failure: a release on which the cell passed.
  std::string goodRelease;
};

struct Night {
  NightNumber number = 0;
  /// By toolchain, oldest release first, then by architecture and name.
  std::vector<Finding> findings;
  std::vector<Loss> losses;
};

/// Enters the night in the ledger. Its new cells await their report: see `closeReported`.
Night compare(Ledger &ledger, const Config &config, Results results, int64_t time);

/// Makes known, from the next night on, each new cell whose failure's dossier is closed.
void closeReported(Ledger &ledger);

} // namespace gpurepro::nightly
