// A compiler's command line as a list of options, read through that compiler's flag table.
#pragma once

#include "backends/drivers/command.h"

namespace gpurepro {

/// What a flag does, as far as gpurepro cares.
enum class FlagKind {
  Plain,  ///< Changes what is compiled, and touches nothing else.
  Action, ///< How far to compile: -c, -ptx, -S.
  Architecture,
  Optimization,
  Standard,
  Language,
  Define, ///< -D and -U.
  IncludeFolder,
  IncludeFile,
  Output,
  ResponseFile,
  HostCompiler,
  ToolchainPath, ///< Names a folder that the toolchain under test supplies instead.
  Forward,       ///< Carries flags for another program: -Xcompiler, -Xptxas, -mllvm.
  Bookkeeping,   ///< Dependency files, colours, linking: no effect on the failure.
  Unsafe,        ///< Loads, runs, reads or writes something of the log's choosing.
  Unknown,
  Input, ///< Not a flag.
};

struct Option {
  FlagKind kind = FlagKind::Unknown;
  std::string name;  ///< The table's first spelling of it; empty for an input.
  std::string value; ///< For an input, its path.
  Strings words;     ///< As written: one argument or two.
};

std::vector<Option> parseOptions(const Command &command);
Command makeCommand(Role role, const std::vector<Option> &options);
/// `option` with another value, in the spelling that it had.
Option withValue(const Option &option, const std::string &value);
/// The last option of that kind, which is the one that counts.
std::optional<Option> findOption(const Command &command, FlagKind kind);
Command without(const Command &command, std::initializer_list<FlagKind> kinds);
Command withFlags(Command command, const Strings &flags);

/// The architectures that the command builds for, in order, each once: `sm_80`, `compute_90`.
Strings architecturesOf(const Command &command);
/// `command` building only for those of its architectures that are in `kept`.
Command keepArchitectures(const Command &command, const Strings &kept);
/// `command` building for `archs` instead of its own.
Command replaceArchitectures(const Command &command, const Strings &archs);

} // namespace gpurepro
