// What one line of a compiler's output says.
#pragma once

#include "reproducer/diagnostics/pattern.h"
#include "reproducer/diagnostics/signature.h"
#include "reproducer/diagnostics/tool.h"

namespace gpurepro {

/// The root of a failure is its first line of the greatest weight.
enum class Weight {
  Nothing, ///< Looks like an error and is none: a warning, or quoted source.
  Context, ///< Tells who was running. A later rule may still match the line.
  Echo,    ///< A driver's word that a step failed.
  Death,   ///< The program crashed or was killed, and the line says no more.
  Summary, ///< Names the cause only roughly.
  Cause,
};

enum Trait : unsigned {
  EndsRun = 1,    ///< The next cause comes from another run of the compiler.
  HostFault = 2,  ///< The machine's or the host linker's, whoever ran into it.
  Unlocated = 4,  ///< Followed by a stack dump, it is the message of that crash.
  AnyProgram = 8, ///< Scripts and package managers print the same form.
};

struct ClueFacts {
  Weight weight = Weight::Cause;
  FailureKind kind = FailureKind::Error;
  std::optional<Stage> stage;
  std::optional<Tool> tool;
  std::optional<Tool> driver;
  std::optional<Backend> backend;
  unsigned traits = 0;
};

/// Views into the line.
struct Clue : ClueFacts {
  StringRef message;
  StringRef headline; ///< The message, with the words before it that a reader needs.
  StringRef file;
  unsigned line = 0;
  StringRef source;
  StringRef arch;
  std::optional<int> signal;
};

/// A row of the table in rules.cpp. The groups of `pattern` fill the Clue: `message` (else the rest
/// of the line, which `from` extends leftwards), `lead` (starts the headline), `file`, `line`,
/// `source`, `arch`, `tool`, `driver`, and a signal as `signal`, `exit` (128 + it), `wait` (a raw
/// wait status) or `death` (its name).
struct Rule {
  const char *cues;
  Pattern pattern;
  ClueFacts facts;
};
const PatternTable<Rule> &ruleTable();

std::optional<Clue> readClue(StringRef line);

/// From `Segmentation fault`, `SIGSEGV` or a Windows status.
std::optional<int> signalNamed(StringRef name);
/// From a shell's 128 plus the signal, for the signals that end a compiler.
std::optional<int> signalOfExitCode(int code);

} // namespace gpurepro
