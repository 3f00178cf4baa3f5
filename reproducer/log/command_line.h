// Compiler commands, as shells, Python, cargo, Bazel and MSBuild print them.
#pragma once

#include "backends/command.h"
#include "reproducer/diagnostics/tool.h"
#include "reproducer/log/scan.h"

namespace gpurepro {

/// One of these is in every line that holds a command of ours.
extern const char *const programCues;

struct CommandLine : LoggedCommand {
  /// Empty for Bazel's crosstool wrapper, which runs a host or a GPU compiler.
  std::optional<Tool> tool;
  /// Empty unless the command shows that it builds for a GPU.
  std::optional<Backend> backend;
  std::string output;
  unsigned skippedArguments = 0;
};

/// Where the command in `text` starts, after any prompt, `cd`, `env`, sandbox or ccache. Cheap.
std::optional<size_t> findProgram(StringRef text);
std::optional<CommandLine> parseCommandLine(StringRef text, StringRef folder);
/// `argv`, for its program's flag table.
Command commandOf(const Strings &argv);

/// True for TensorFlow's kernel generators.
bool isGenerator(std::optional<Tool> tool);

/// By the extension of a source, or of an object that is named after one.
std::optional<Backend> backendOfFile(StringRef path);
/// True for what a compiler is given, as opposed to a header.
bool isSourceFile(StringRef path);
/// `dir/a.cu.o` gives `a`.
StringRef stemOf(StringRef path);

} // namespace gpurepro
