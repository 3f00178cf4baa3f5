// The results of one night's runs, before they are compared with the history.
#pragma once

#include "reproducer/log/private_names.h"
#include "reproducer/replay/verdict.h"

namespace gpurepro::nightly {

/// What a cell runs or reads.
enum class CellKind { Compile, Launch, Case, Log };
constexpr auto spellings(CellKind) { return std::array{"compile", "launch", "case", "log"}; }

enum class Result {
  Pass,
  Fail,
  Flaky,
  Refused, ///< Unknown architecture. This is a failure only if an earlier release knew it.
  Unavailable,
};
constexpr auto spellings(Result) {
  return std::array{"pass", "fail", "flaky", "refused", "unavailable"};
}

/// Prefixed to the architecture of a cell that runs on the GPU.
constexpr const char *launchPrefix = "gpu:";
/// The toolchain name under which failures from build logs are filed.
constexpr const char *logToolchain = "build logs";

struct CellId {
  std::string name;
  std::string arch;
  std::string toolchain;

  auto operator<=>(const CellId &) const = default;
  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("arch", self.arch);
    field("lane", self.toolchain);
  }
};

/// A failing run. The raw output is kept so that later recognizers can diagnose it again.
struct Evidence {
  ExitStatus status;
  std::optional<Stage> stage;
  std::string output;
  /// Set for a failure found in a log, where there is no exit status to diagnose.
  std::optional<Signature> logged;
  /// True when the output may quote the user's source.
  bool quotesSource = false;
  /// What failed: "case NAME", "log SOURCE", or "" for every catalog kernel. Bare crashes are the
  /// same failure only if this agrees. Unset in histories written before the field existed.
  std::optional<std::string> input;

  static Evidence of(const Outcome &outcome, bool quotesSource);
  Signature signature() const;
  /// One line for people.
  std::string message() const;
  /// The same without the folders, functions and suggestions that the failure does not need.
  std::string shareableMessage() const;

  static void fields(auto &self, auto field) {
    field("status", self.status);
    field("stage", self.stage);
    field("output", self.output);
    field("logged", self.logged);
    field("quotes_source", self.quotesSource);
    field("input", self.input);
  }
};

struct Cell {
  CellId id;
  CellKind kind = CellKind::Compile;
  std::string label;    ///< The toolchain, as people see it.
  std::string release;  ///< The full release name, used for ordering.
  std::string location; ///< The toolchain's name or folder, or the log's path.
  std::string content;  ///< A digest of the toolchain's files and of gpurepro.
  std::string key;      ///< A digest of `content` and the input.
  Result result = Result::Unavailable;
  std::optional<Evidence> evidence;
  std::string reason; ///< Why the cell could not run.
  /// False if the same key may give another result: a launch, a timeout or a flaky crash.
  bool reusable = false;
  bool reused = false;
  /// The user and host names in the cell's log or case, which the reports must not show.
  PrivateNames privateNames;

  static void fields(auto &self, auto field) {
    field("id", self.id);
    field("work", self.kind);
    field("label", self.label);
    field("release", self.release);
    field("place", self.location);
    field("content", self.content);
    field("key", self.key);
    field("result", self.result);
    field("evidence", self.evidence);
    field("reason", self.reason);
    field("reusable", self.reusable);
    field("reused", self.reused);
    field("private_names", self.privateNames);
  }
};

/// A toolchain, GPU, case, log or shard that was expected but not there. Reports call it "lost".
struct MissingInput {
  std::string what;
  std::string why;

  auto operator<=>(const MissingInput &) const = default;
  static void fields(auto &self, auto field) {
    field("what", self.what);
    field("why", self.why);
  }
};

struct Results {
  std::vector<Cell> cells;
  std::vector<MissingInput> missing;

  void append(Results other) {
    std::ranges::move(other.cells, std::back_inserter(cells));
    std::ranges::move(other.missing, std::back_inserter(missing));
  }

  static void fields(auto &self, auto field) {
    field("cells", self.cells);
    field("losses", self.missing);
  }
};

/// Adds `error` to `missing`, so that one bad input does not end the night. Only an interrupt is
/// returned.
Error recordAsMissing(Error error, const std::string &what, std::vector<MissingInput> &missing);

} // namespace gpurepro::nightly
