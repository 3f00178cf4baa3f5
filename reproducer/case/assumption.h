// What gpurepro took for granted on the way to a reproduction.
#pragma once

#include "backends/support/text.h"

namespace gpurepro {

class Assumption {
public:
  enum class Kind {
    DroppedFlags,
    LostFolders,
    LostResponseFile,
    OtherHostCompiler,
    IgnoredVariables,
    RestoredArguments,
    OtherMessage,
    InferredToolchain,
    StandInToolchain,
    /// A sentence that holds none of the user's words.
    General,
  };

  Assumption(std::string sentence = "") : sentence(std::move(sentence)) {}
  Assumption(const char *sentence) : sentence(sentence) {}
  /// The kind's own sentence, completed by its details.
  Assumption(Kind kind, StringRef detail, StringRef second = "");
  /// Reads what `text` printed.
  static Assumption parse(StringRef text);

  const std::string &text() const { return sentence; }
  /// The form for a report, without the user's flags, folders and file names.
  Assumption shareable() const;
  /// True when it speaks of the toolchain that reproduced the failure, and not of the input.
  bool isAboutToolchain() const;
  bool is(Kind wanted) const { return kind == wanted; }
  bool operator==(const Assumption &) const = default;

private:
  Kind kind = Kind::General;
  std::string sentence;
};

using Assumptions = std::vector<Assumption>;

Strings textsOf(const Assumptions &assumptions);

} // namespace gpurepro
