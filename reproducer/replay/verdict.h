// How a run is judged against a Signature.
#pragma once

#include "backends/drivers/outcome.h"
#include "reproducer/diagnostics/recognize.h"

namespace gpurepro {

enum class Verdict { Pass, Reproduced, Flaky, Different, Unavailable };
constexpr auto spellings(Verdict) {
  return std::array{"pass", "reproduced", "flaky", "different", "unavailable"};
}

inline bool isBad(Verdict verdict) {
  return verdict == Verdict::Reproduced || verdict == Verdict::Flaky;
}

/// The failure in an outcome that ran and did not pass.
Diagnosis diagnose(const Outcome &outcome);

/// One run is never `Flaky`; see sample.h.
Verdict judge(const Outcome &outcome, const Signature &wanted);

} // namespace gpurepro
