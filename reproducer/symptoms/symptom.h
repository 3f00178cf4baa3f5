// What differs between the kinds of failure. The steps ask a Symptom, and never which kind it is.
#pragma once

#include "reproducer/symptoms/sample.h"

namespace gpurepro {

/// The defaults describe an error message, which every run prints alike.
class Symptom {
public:
  virtual ~Symptom() = default;

  /// Completes "ptxas ...", as in "crashes".
  virtual const char *verb() const { return "fails"; }
  virtual Verdict judge(const Outcome &outcome, const Signature &wanted) const {
    return gpurepro::judge(outcome, wanted);
  }
  /// True when a faulty compiler may pass by chance, so that runs are worth repeating.
  virtual bool mayBeFlaky() const { return false; }
  /// True when the failure is a limit that was reached. Other work on the machine can change such a
  /// verdict, so those runs go one at a time, and their results are never reused.
  virtual bool isLimit() const { return false; }
  /// The smallest limits that still tell the failure from `good`, a run that passed.
  virtual Limits tightened(Limits limits, const Sample & /*good*/) const { return limits; }
  /// The limits under which a failure counts, given a run that passed.
  virtual Limits widened(Limits limits, const Sample & /*good*/) const { return limits; }

  /// Shell that goes before a command in `repro.sh`, to apply the limit.
  virtual std::string shellGuard(const Limits &) const { return ""; }
  /// Shell tests that all hold when `$output` and `$status` show the failure. `seen` is a real run.
  virtual Strings shellTests(const Signature &signature, const Sample &seen) const;
};

const Symptom &symptomOf(const Signature &signature);

} // namespace gpurepro
