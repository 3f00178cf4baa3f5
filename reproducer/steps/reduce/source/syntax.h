// What the reducer asks of the worker that holds Clang.
#pragma once

#include "backends/process/worker.h"
#include "reproducer/steps/reduce/text/patch.h"

namespace gpurepro::reducer {

inline WorkerSpec clangWorker() { return {"gpurepro-clang-worker"}; }

/// A kernel to add, which reaches one function, statement or type directly. All that it does not
/// need can then go, host code and libraries included.
struct Probe {
  /// To be appended.
  std::string text;
  /// Where what it reaches is written.
  size_t begin = 0;
  size_t end = 0;

  static void fields(auto &self, auto field) {
    field("text", self.text);
    field("begin", self.begin);
    field("end", self.end);
  }
};

struct Parsed {
  /// Sorted, each once.
  Strings errors;
  std::vector<Edit> edits;
  /// The likeliest first.
  std::vector<Probe> probes;
  /// Nothing was parsed: this worker has yet to be sent the prelude.
  bool lacksPrelude = false;

  static void fields(auto &self, auto field) {
    field("errors", self.errors);
    field("edits", self.edits);
    field("probes", self.probes);
    field("lacks_prelude", self.lacksPrelude);
  }
};

enum class Wanted {
  Errors,
  Edits,
  Probes,
  /// Also of the templates that only a library's functions instantiate, which takes seconds.
  DeepProbes,
};
constexpr auto spellings(Wanted) { return std::array{"errors", "edits", "probes", "deep-probes"}; }

/// Reads no file: the prelude holds all that the text uses.
struct ParseRequest {
  static constexpr const char *operation = "parse";
  using Reply = Parsed;

  std::string prelude;
  /// Where this is set, the worker precompiles the prelude, and needs it only once.
  std::string preludeKey;
  std::string text;
  bool isHip = false;
  Wanted wanted = Wanted::Errors;
  /// Where the diagnostic points in `text`: the statement there gets a probe of its own.
  std::optional<size_t> hint;

  static void fields(auto &self, auto field) {
    field("prelude", self.prelude);
    field("prelude_key", self.preludeKey);
    field("text", self.text);
    field("hip", self.isHip);
    field("wanted", self.wanted);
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
