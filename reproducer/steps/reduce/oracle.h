// Whether a candidate still shows the failure.
#pragma once

#include "reproducer/steps/reduce/reduction.h"

#include "llvm/ADT/StringMap.h"

namespace gpurepro::reducer {

/// Turns a candidate into the job that is run for it, or none where it cannot be run. Without
/// a builder, the candidate itself is run.
using TestBuilder = std::function<Expected<std::optional<Job>>(const Job &candidate)>;

/// Thread-safe, and asks no question twice.
class Oracle {
public:
  /// With `OneStage`, a test is one stage on a small input, so a hang shows long before the limit.
  enum class Runs { RealDriver, OneStage };

  explicit Oracle(Reduction &reduction, TestBuilder bad = {}, TestBuilder good = {},
                  Runs runs = Runs::RealDriver)
      : reduction(reduction), badTest(std::move(bad)), goodTest(std::move(good)), runs(runs) {}

  struct Answer {
    bool isYes = false;
    /// True where the compiler failed, but not in the way that was asked about.
    bool failsOtherwise = false;
  };
  /// A flaky failure gets far more runs where missing it would undo work.
  enum class Patience { Usual, Long };

  Expected<Answer> tryOnBad(const Job &candidate, const std::stop_token &stop = {},
                            Patience patience = Patience::Usual);
  /// It fails on the bad toolchain with the Signature, or the user's script accepts it.
  Expected<bool> fails(const Job &candidate, const std::stop_token &stop = {},
                       Patience patience = Patience::Usual) {
    return TRY(tryOnBad(candidate, stop, patience)).isYes;
  }
  /// It fails, and passes on the good toolchain. The two run side by side.
  Expected<bool> holds(const Job &candidate);

private:
  using Question = llvm::function_ref<Expected<Answer>()>;
  Expected<Answer> remembered(const std::string &key, const std::stop_token &stop, Question ask);
  Expected<bool> passes(const Job &candidate, const std::stop_token &stop);
  Expected<Answer> failsOnce(const Job &job, const std::stop_token &stop);
  Expected<bool> isTheOriginalError(const Outcome &outcome);
  Expected<bool> scriptAccepts(const Job &job, const std::stop_token &stop);
  Limits limitsFor(const Job &job);
  Freshness freshness() const;

  Reduction &reduction;
  TestBuilder badTest;
  TestBuilder goodTest;
  Runs runs;
  std::mutex mutex;
  llvm::StringMap<Answer> answers;
  /// The slowest run that showed the failure.
  double slowest = 0;
  std::mutex originalMutex;
  std::optional<Diagnosis> original;
};

} // namespace gpurepro::reducer
