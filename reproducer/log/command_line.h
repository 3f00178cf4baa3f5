// Compiler commands, as shells, Python, cargo, Bazel and MSBuild print them.
#pragma once

#include "backends/drivers/command.h"
#include "reproducer/diagnostics/tool.h"
#include "reproducer/log/scan.h"

namespace gpurepro {

/// Every line with a GPU tool's command contains one of these literals, separated by `|`.
extern const char *const programCues;

struct CommandLine : LoggedCommand {
  /// Empty for Bazel's crosstool wrapper, which runs a host or a GPU compiler.
  std::optional<Tool> tool;
  /// Empty unless the command shows that it builds for a GPU.
  std::optional<Vendor> vendor;
  unsigned skippedArguments = 0;
};

/// Where the command in `text` starts, after any prompt, `cd`, `env`, sandbox or ccache. Cheap.
std::optional<size_t> findProgram(StringRef text);
std::optional<CommandLine> parseCommandLine(StringRef text, StringRef folder);
/// The same for a command of the host's compiler, which the scanner does not follow.
std::optional<CommandLine> parseHostCommand(StringRef text, StringRef folder);
/// True for a command that reads object files, and no source.
bool isLink(const Strings &argv);
/// The object files that a command links.
Strings objectsOf(const Strings &argv);
/// Those, and the members of archives that the linker's `output` names.
Strings linkedObjects(const Strings &argv, StringRef output);
/// Converts `argv` to a Command, so that the program's flag table can parse it.
Command commandOf(const Strings &argv);

/// True for TensorFlow's kernel generators.
bool isGenerator(std::optional<Tool> tool);

/// Guesses the vendor from the extension of a source, or of an object such as `a.cu.o`.
std::optional<Vendor> vendorOfFile(StringRef path);
/// True for a compiler's input file; false for a header.
bool isSourceFile(StringRef path);
/// `dir/a.cu.o` gives `a`.
StringRef stemOf(StringRef path);

} // namespace gpurepro
