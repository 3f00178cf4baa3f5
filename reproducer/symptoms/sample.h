// The flake policy: how many runs a verdict takes. A crash can be flaky on one release and certain
// on the next, so one pass proves little.
#pragma once

#include "reproducer/replay/replay.h"

namespace gpurepro {

/// Passes in a row after which a failure rate of 25% would have shown 99 times in 100.
constexpr unsigned runsToTrustAPass = 17;
/// The same for a rate of 4%. It applies once a crash has been seen to be flaky on any release.
constexpr unsigned runsToTrustAPassOnceFlaky = 120;
/// Failures in a row after which a crash counts as certain. Any other failure takes two.
constexpr unsigned runsToTrustACrash = 4;

/// Enough runs to see a failure of this rate nine times in ten.
unsigned runsToSee(double failureRate);

/// What a job gave on one toolchain.
struct Sample {
  std::string toolchain;
  Strings roots;
  Verdict verdict = Verdict::Unavailable;
  unsigned runs = 0;
  unsigned failures = 0; ///< The runs that showed the Signature.
  /// The run that decided the verdict, kept raw so that better recognizers can judge it again.
  ExitStatus status;
  std::optional<Stage> stage;
  std::string output;
  double seconds = 0;
  uint64_t peakBytes = 0;
  Strings assumptions;
  /// The system's headers that the runs read.
  Strings headers;
  /// In a timeline: a digest of the toolchain's files and the limits that gave this verdict.
  std::string inputs;
  /// In a timeline: true when the reduced input gave this verdict, and the original was not run.
  bool onReduced = false;
  bool cached = false;

  double failureRate() const { return 1.0 * std::max(1U, failures) / std::max(1U, runs); }
  /// One line on a run that neither passed nor showed the Signature.
  std::string complaint() const;
  /// The Signature of a run that failed.
  Signature signature() const;

  static void fields(auto &self, auto field) {
    field("toolchain", self.toolchain);
    field("roots", self.roots);
    field("verdict", self.verdict);
    field("runs", self.runs);
    field("failures", self.failures);
    field("status", self.status);
    field("stage", self.stage);
    field("output", self.output);
    field("seconds", self.seconds);
    field("peak_bytes", self.peakBytes);
    field("inputs", self.inputs);
    field("on_reduced", self.onReduced);
  }
};

/// What a verdict is for, which decides how long its runs may be repeated.
enum class Rigor {
  Glance,  ///< One run.
  Search,  ///< It guides a search, which confirms its result.
  Confirm, ///< The report will rest on it.
  Exhaust, ///< As `Confirm`, however long the runs take.
};

struct Sampling {
  Limits limits;
  Rigor rigor = Rigor::Search;
  /// True when the failure is known or suspected to be flaky.
  bool isFlaky = false;
  Freshness freshness = rigor >= Rigor::Confirm ? Freshness::Fresh : Freshness::Cached;
  /// Runs wanted even when the first one fails, to tell a flaky crash from a certain one.
  unsigned failingRuns = 1;
  unsigned passingRuns = runsToTrustAPass;
};

/// The time allowed for repeating the runs of one verdict.
double repeatSeconds(const Signature &signature, const Sampling &sampling);

/// The sample that one run makes.
Sample sampleOf(const Outcome &outcome, const Toolchain &toolchain, const Signature &signature);

/// A toolchain that crashes or hangs in the same way on an empty input is `Unavailable`.
Expected<Sample> sample(Session &session, const Job &job, const Toolchain &toolchain,
                        const Signature &signature, const Sampling &sampling);

/// The verdict of one more run, folded into that of the earlier ones.
Verdict combine(Verdict earlier, Verdict next);

/// Calls `run` until a crash's verdict can be trusted, or `hasTime` says no. `run(n)` makes n runs
/// and gives their verdicts. Returns the verdicts' combination.
Expected<Verdict>
repeatUntilTrusted(Verdict first, const Sampling &sampling, unsigned batch,
                   llvm::function_ref<bool()> hasTime,
                   llvm::function_ref<Expected<std::vector<Verdict>>(unsigned)> run);

} // namespace gpurepro
