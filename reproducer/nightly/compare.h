// Compares tonight's results with the history to decide what is new, known, fixed or flaky.
//
// A cell (input, architecture, toolchain) is compared with its own last conclusive result. A cell
// on a toolchain that the history has not seen is compared with the nearest older release. For one
// kernel on sm_80, where A and B are different failures:
//
//   night  cuda@12.9     cuda@13.0
//   1      pass                      the first night is the baseline
//   2      pass          A: new      13.0 was added, and 12.9 passes
//   3      unavailable   A: known    A has its bundle; 12.9 is lost, and its pass is remembered
//   4      A: new        B: new      12.9 last passed; 13.0 fails in another way
//   5      pass: fixed   B: known
//
// Failing cells with the same Signature share a FailureRecord, so that triage handles them once. A
// bare crash has no message to compare, so its cells must also have the same `Evidence::input`.
#pragma once

#include "reproducer/nightly/config.h"
#include "reproducer/nightly/history.h"

namespace gpurepro::nightly {

struct Finding {
  Cell cell;
  Status status = Status::Pass;
  /// The cell's failure, or for a fixed cell, its previous one.
  FailureId failure = 0;
  /// For a new failure: a release on which the cell passed.
  std::string goodRelease;
};

struct Night {
  NightNumber number = 0;
  /// By toolchain, oldest release first, then by architecture and name.
  std::vector<Finding> findings;
  std::vector<MissingInput> missing;

  std::map<FailureId, std::vector<const Finding *>> newByFailure() const;
};

/// Adds the night to the history. New cells stay new until `closeReported` clears them.
Night compare(History &history, const Config &config, Results results, int64_t time);

/// Marks new cells as known for later nights, if their failure's investigation is closed.
void closeReported(History &history);

} // namespace gpurepro::nightly
