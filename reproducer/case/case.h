// A failure, an input that shows it, and all that has been learnt about it so far.
#pragma once

#include "reproducer/case/assumption.h"
#include "reproducer/log/failure.h"
#include "reproducer/log/private_names.h"
#include "reproducer/symptoms/sample.h"

namespace gpurepro {

enum class Origin { Exact, Dumped, Regenerated, Synthesized };
constexpr auto spellings(Origin) {
  return std::array{"exact", "dumped", "regenerated", "synthesized"};
}

enum class Change { Regression, Fix };
constexpr auto spellings(Change) { return std::array{"regression", "fix"}; }

struct Boundary {
  std::string good; ///< For a fix, the newer.
  std::string bad;
  Change change = Change::Regression;
  /// Releases between the two that could not tell; with any, this is a range.
  Strings between;

  static void fields(auto &self, auto field) {
    field("good", self.good);
    field("bad", self.bad);
    field("change", self.change);
    field("between", self.between);
  }
};

struct Bisection {
  std::vector<Sample> timeline;     ///< Oldest first.
  std::vector<Boundary> boundaries; ///< The nearest to the reproducing release first.
  Strings notTried;
  Strings gaps; ///< Why some releases could not be had.
  /// The system's headers that the runs read, and a digest of their contents then.
  Strings headers;
  std::string headersDigest;
  /// True when an interrupt or the budget ended the search.
  bool stoppedEarly = false;
  /// True when the reduced input's history was not the original's, so the original was searched.
  bool reducedDiffers = false;
  /// Sentences on the releases that were given another release's library headers.
  Strings borrowed;
  /// For a toolchain of two releases: the one that this search varied.
  std::optional<Family> varied;
  /// The search that varied the other one. The search that found a boundary is the outer one.
  std::vector<Bisection> otherAxis;

  std::vector<const Bisection *> axes() const {
    return otherAxis.empty() ? std::vector{this} : std::vector{this, otherAxis.data()};
  }

  static void fields(auto &self, auto field) {
    field("timeline", self.timeline);
    field("boundaries", self.boundaries);
    field("not_tried", self.notTried);
    field("gaps", self.gaps);
    field("headers", self.headers);
    field("headers_digest", self.headersDigest);
    field("stopped_early", self.stoppedEarly);
    field("reduced_differs", self.reducedDiffers);
    field("borrowed", self.borrowed);
    field("varied", self.varied);
    field("other_axis", self.otherAxis);
  }
};

struct Reduction {
  Job job;
  bool finished = false;
  std::string passesOn; ///< The good toolchain that every step was held to, if any.
  uint64_t tokensBefore = 0;
  uint64_t tests = 0;
  /// A digest of what it was made from. Empty in a case from gpurepro 0.2.
  std::string inputs;

  static void fields(auto &self, auto field) {
    field("job", self.job);
    field("finished", self.finished);
    field("passes_on", self.passesOn);
    field("tokens_before", self.tokensBefore);
    field("tests", self.tests);
    field("inputs", self.inputs);
  }
};

struct Workaround {
  std::string change;
  std::string verifiedOn;
  /// How it changes what gets built, or what the run does not prove.
  std::string caveat;
  /// The flag of the user's that it drops, if it drops one.
  std::string flag;

  static void fields(auto &self, auto field) {
    field("change", self.change);
    field("verified_on", self.verifiedOn);
    field("caveat", self.caveat);
    field("flag", self.flag);
  }
};

enum class Nature { Unknown, CompilerBug, Removal, NotYetSupported, Rejected, LoadError };
constexpr auto spellings(Nature) {
  return std::array{"unknown",           "compiler-bug", "removal",
                    "not-yet-supported", "rejected",     "load-error"};
}

struct Explanation {
  Nature nature = Nature::Unknown;
  std::vector<Role> culprits; ///< The components whose swap moves the failure.
  std::string pass;
  Strings affected;
  Strings unaffected;
  /// Whole sentences: what the reduction showed, or a known upstream fix.
  Strings findings;
  std::vector<Workaround> workarounds;
  /// The warning with which the last good release announced the change. It may quote the source.
  std::string deprecation;
  /// A sentence on the user's symbols that resemble one that a link lacks. It is never shared.
  std::string namesakes;
  std::string inputs; ///< As in `Reduction`.

  static void fields(auto &self, auto field) {
    field("nature", self.nature);
    field("culprits", self.culprits);
    field("pass", self.pass);
    field("affected", self.affected);
    field("unaffected", self.unaffected);
    field("findings", self.findings);
    field("workarounds", self.workarounds);
    field("deprecation", self.deprecation);
    field("namesakes", self.namesakes);
    field("inputs", self.inputs);
  }
};

/// What the report wrote into the case's folder.
struct Report {
  std::string title;
  std::string tracker;
  Strings bundled;
  /// The issue's file. It gets another name when the user has edited the earlier one.
  std::string issue = "issue.md";
  /// Why the bundle holds no input. Empty when it holds one.
  std::string whyNoInput;
  /// Later reports keep these two choices of the user's.
  bool isAnonymized = false;
  std::string chosenTracker;
  std::string inputs; ///< As in `Reduction`.

  static void fields(auto &self, auto field) {
    field("title", self.title);
    field("tracker", self.tracker);
    field("bundled", self.bundled);
    field("issue", self.issue);
    field("why_no_input", self.whyNoInput);
    field("anonymized", self.isAnonymized);
    field("chosen_tracker", self.chosenTracker);
    field("inputs", self.inputs);
  }
};

struct Case {
  Path folder;
  Failure failure;
  /// The failure's Signature, completed by the first replay that matched it.
  Signature signature;
  std::optional<Origin> origin;
  std::optional<Job> job;
  /// The digest of `job` when the results below were found. It tells whether `input/` was edited.
  std::string jobDigest;
  Assumptions assumptions;
  /// When not reproduced: what is missing, and the command that would supply it.
  std::string missing;
  /// The limits under which a hang or a memory blow-up was seen.
  std::optional<double> timeLimit;
  std::optional<uint64_t> memoryLimit;
  /// Releases that a passing build's log named.
  Strings knownGood;
  /// User and host names found elsewhere in the log; used to scrub reports.
  PrivateNames privateNames;

  std::optional<Sample> reproduction;
  std::optional<Bisection> bisection;
  std::optional<Reduction> reduction;
  /// The latest step of an unfinished reduction. The real driver may not have confirmed it.
  std::optional<Job> draft;
  /// The failing stage's own input, with its command where that can be run alone.
  std::optional<Reduction> isolated;
  std::optional<Explanation> explanation;
  std::optional<Report> report;

  /// The reduced job, where there is one.
  const Job &smallestJob() const { return reduction ? reduction->job : *job; }

  static void fields(auto &self, auto field) {
    field("failure", self.failure);
    field("signature", self.signature);
    field("origin", self.origin);
    field("job", self.job);
    field("job_digest", self.jobDigest);
    field("assumptions", self.assumptions);
    field("missing", self.missing);
    field("time_limit", self.timeLimit);
    field("memory_limit", self.memoryLimit);
    field("known_good", self.knownGood);
    field("private_names", self.privateNames);
    field("reproduction", self.reproduction);
    field("bisection", self.bisection);
    field("reduction", self.reduction);
    field("draft", self.draft);
    field("isolated", self.isolated);
    field("explanation", self.explanation);
    field("report", self.report);
  }
};

/// The limits of one compile of this case.
Limits limitsFor(const Session &session, const Case &subject);

/// How to run a reproduced case for a verdict of that rigor.
Sampling samplingFor(const Session &session, const Case &subject, Rigor rigor);

/// A compile that takes longer than this is worth avoiding.
constexpr double slowSeconds = 2;

/// A toolchain that the case names. A case may name a release; only the user may name a folder.
Expected<Toolchain> toolchainOf(Session &session, const Case &subject, StringRef name);

/// As `toolchainOf`, but nothing for a toolchain that is not installed or not allowed.
std::optional<Toolchain> installedToolchainOf(Session &session, const Case &subject,
                                              StringRef name);

/// The timeline's entry for a toolchain, or null.
const Sample *sampleOn(const Case &subject, StringRef toolchain);

/// The boundary nearest to the release that reproduces, or null.
const Boundary *nearestBoundary(const Case &subject);

} // namespace gpurepro
