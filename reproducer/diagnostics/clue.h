// A clue is what one line of a compiler's output says about a failure.
#pragma once

#include "reproducer/diagnostics/pattern.h"
#include "reproducer/diagnostics/signature.h"
#include "reproducer/diagnostics/tool.h"

namespace gpurepro {

/// How much a line explains. A failure's root is its first line with the highest weight.
enum class Weight {
  Nothing, ///< Only looks like an error: a warning, or quoted source.
  Context, ///< Names the running tool or vendor. A later rule may still match the line.
  Echo,    ///< A driver's notice that one of its steps failed.
  Death,   ///< The program crashed or was killed, and the line gives no cause.
  Summary, ///< Names the cause only roughly.
  Cause,
};

enum Trait : unsigned {
  EndsRun = 1,    ///< The next cause comes from another run of the compiler.
  HostFault = 2,  ///< The machine or the host linker is at fault, whichever tool reports it.
  Unlocated = 4,  ///< If a stack dump follows, this line is the crash's message.
  AnyProgram = 8, ///< Scripts and package managers print the same form.
};

struct ClueFacts {
  Weight weight = Weight::Cause;
  FailureKind kind = FailureKind::Error;
  std::optional<Stage> stage;
  std::optional<Tool> tool;
  std::optional<Tool> driver;
  std::optional<Vendor> vendor;
  unsigned traits = 0;
};

/// The strings point into the line.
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

/// Parses `Segmentation fault`, `SIGSEGV` or a Windows status code.
std::optional<int> signalNamed(StringRef name);
/// Decodes a shell's exit code of 128 plus a signal, for the signals that kill compilers.
std::optional<int> signalOfExitCode(int code);

} // namespace gpurepro
