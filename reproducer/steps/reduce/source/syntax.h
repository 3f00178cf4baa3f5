// What the reducer asks of the worker that holds Clang.
#pragma once

#include "backends/process/worker.h"
#include "reproducer/steps/reduce/source/use_graph.h"
#include "reproducer/steps/reduce/text/patch.h"

#include <array>

namespace gpurepro::reducer {

inline WorkerSpec clangWorker() { return {"gpurepro-clang-worker"}; }

/// How a text is to be read.
struct Dialect {
  bool isHip = false;
  /// True where nvcc or a host compiler reads it. Those do not overload on `__host__` and
  /// `__device__`.
  bool ignoresSides = false;
  unsigned standard = 20;

  static void fields(auto &self, auto field) {
    field("hip", self.isHip);
    field("ignores_sides", self.ignoresSides);
    field("standard", self.standard);
  }
};

struct Parsed {
  /// Sorted, each once.
  Strings errors;
  std::vector<Edit> edits;
  /// Nothing was parsed: this worker has yet to be sent the prelude.
  bool lacksPrelude = false;

  static void fields(auto &self, auto field) {
    field("errors", self.errors);
    field("edits", self.edits);
    field("lacks_prelude", self.lacksPrelude);
  }
};

enum class Wanted { Errors, Edits };
constexpr auto spellings(Wanted) { return std::array{"errors", "edits"}; }

/// Reads no file: the prelude holds all that the text uses.
struct ParseRequest {
  static constexpr const char *operation = "parse";
  using Reply = Parsed;

  std::string prelude;
  /// Where this is set, the worker precompiles the prelude, and needs it only once.
  std::string preludeKey;
  std::string text;
  Dialect dialect;
  Wanted wanted = Wanted::Errors;

  static void fields(auto &self, auto field) {
    field("prelude", self.prelude);
    field("prelude_key", self.preludeKey);
    field("text", self.text);
    field("dialect", self.dialect);
    field("wanted", self.wanted);
  }
};

/// A function to append, which reaches one function, statement or type directly. All that it does
/// not need can then go, host code and libraries included.
struct Probe {
  std::string text;
  /// Where the function begins in `text`, inside the namespaces around it.
  size_t start = 0;
  static void fields(auto &self, auto field) {
    field("text", self.text);
    field("start", self.start);
  }
};

struct Analysis {
  UseGraph graph;
  /// Where Clang found errors in the text.
  std::vector<size_t> errors;
  /// As in `Parsed::errors`.
  Strings messages;
  /// The cheapest first, so each comes before the probes of its callers.
  std::vector<Probe> probes;
  /// Makes all members public, for the probes.
  Edit opening;
  /// Each replaces a computed type or constant with the one value that it ever has.
  std::vector<Edit> folds;
  /// Each puts one operand in the place of its whole statement.
  std::vector<Edit> narrowings;

  static void fields(auto &self, auto field) {
    field("graph", self.graph);
    field("errors", self.errors);
    field("messages", self.messages);
    field("probes", self.probes);
    field("opening", self.opening);
    field("folds", self.folds);
    field("narrowings", self.narrowings);
  }
};

enum class Probing { None, Device, HostAndDevice };
constexpr auto spellings(Probing) { return std::array{"none", "device", "all"}; }

/// Parses with every function body and instantiation, which takes seconds for a whole library.
struct AnalysisRequest {
  static constexpr const char *operation = "analyze";
  using Reply = Analysis;

  std::string prelude;
  std::string text;
  Dialect dialect;
  /// With `None`, only the graph and the errors are wanted.
  Probing probing = Probing::None;
  /// Where the diagnostic points in `text`.
  std::optional<size_t> hint;

  static void fields(auto &self, auto field) {
    field("prelude", self.prelude);
    field("text", self.text);
    field("dialect", self.dialect);
    field("probing", self.probing);
    field("hint", self.hint);
  }
};

struct FormatRequest {
  static constexpr const char *operation = "format";
  using Reply = std::string;

  std::string text;

  static void fields(auto &self, auto field) { field("text", self.text); }
};

} // namespace gpurepro::reducer
