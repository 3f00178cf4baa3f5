// What one night's runs gave, before it is compared with earlier nights.
#pragma once

#include "reproducer/replay/outcome.h"

namespace gpurepro::nightly {

/// What a row of the matrix does.
enum class Work { Compile, Launch, Case, Log };
constexpr auto spellings(Work) { return std::array{"compile", "launch", "case", "log"}; }

enum class Result {
  Pass,
  Fail,
  Flaky,
  Refused, ///< The toolchain does not know the architecture: a failure only if it once did.
  Unavailable,
};
constexpr auto spellings(Result) {
  return std::array{"pass", "fail", "flaky", "refused", "unavailable"};
}

/// Before the architecture of a cell that runs on the GPU.
constexpr const char *launchPrefix = "gpu:";
/// The lane of the failures in build logs.
constexpr const char *logLane = "build logs";

struct CellId {
  std::string name;
  std::string arch;
  std::string lane;

  auto operator<=>(const CellId &) const = default;
  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("arch", self.arch);
    field("lane", self.lane);
  }
};

/// A failing run, kept raw so that better recognizers can judge it again.
struct Evidence {
  ExitStatus status;
  std::optional<Stage> stage;
  std::string output;
  /// For a failure in a log, which has no exit status of its own.
  std::optional<Signature> logged;
  /// True when the output may quote the user's source.
  bool quotesSource = false;

  static Evidence of(const Outcome &outcome, bool quotesSource);
  Signature signature() const;
  /// One line for people.
  std::string message() const;

  static void fields(auto &self, auto field) {
    field("status", self.status);
    field("stage", self.stage);
    field("output", self.output);
    field("logged", self.logged);
    field("quotes_source", self.quotesSource);
  }
};

struct Cell {
  CellId id;
  Work work = Work::Compile;
  std::string label;   ///< The toolchain, as people see it.
  std::string release; ///< What orders it among its kin.
  std::string place;   ///< The name by which to obtain the toolchain, or the log's path.
  std::string content; ///< A digest of the toolchain's files and of gpurepro.
  std::string key;     ///< A digest of `content` and the input.
  Result result = Result::Unavailable;
  std::optional<Evidence> evidence;
  std::string reason; ///< Why it is unavailable.
  /// False where the same key may give another result: a launch, a time-out, a flaky crash.
  bool reusable = false;
  bool reused = false;

  static void fields(auto &self, auto field) {
    field("id", self.id);
    field("work", self.work);
    field("label", self.label);
    field("release", self.release);
    field("place", self.place);
    field("content", self.content);
    field("key", self.key);
    field("result", self.result);
    field("evidence", self.evidence);
    field("reason", self.reason);
    field("reusable", self.reusable);
    field("reused", self.reused);
  }
};

/// A toolchain, GPU, case, log or shard that should have been there.
struct Loss {
  std::string what;
  std::string why;

  auto operator<=>(const Loss &) const = default;
  static void fields(auto &self, auto field) {
    field("what", self.what);
    field("why", self.why);
  }
};

struct Results {
  std::vector<Cell> cells;
  std::vector<Loss> losses;

  static void fields(auto &self, auto field) {
    field("cells", self.cells);
    field("losses", self.losses);
  }
};

/// Makes any trouble but an interrupt a loss, so that one bad input does not end the night.
Error surviveAsLoss(Error error, const std::string &what, std::vector<Loss> &losses);

} // namespace gpurepro::nightly
