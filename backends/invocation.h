// How a toolchain runs a command, and what the driver's output says about the stages.
#pragma once

#include "backends/command.h"
#include "backends/toolchain/toolchain.h"

namespace gpurepro {

struct Invocation {
  Strings argv;
  Strings environment;
};

/// The roles that a toolchain must fill to run `command`.
Roles needsOf(const Command &command);

/// `Unavailable` when the toolchain lacks one of the command's needs.
Expected<Invocation> invocationOf(const Command &command, const Toolchain &toolchain);

/// Variables that make GCC's and Clang's preprocessors list the files that they read, as `-M` does.
/// Unlike `-M`, they work inside any driver, and also when the compile fails.
Strings headerListVariables(const Path &folder);

/// The absolute paths in the lists that those variables left in `folder`, sorted.
Strings readHeaderLists(const Path &folder);

/// `command` with the flags that the caller's environment adds to it, such as `NVCC_APPEND_FLAGS`.
Command withEnvironmentFlags(Command command);

/// The variables that are set and that change what `role` does, but that no flag can replace.
Strings ignoredVariables(Role role);

struct DriverOutput {
  /// What a user would have seen: without what `invocationOf` asked the driver to add.
  std::string text;
  /// The command lines of the stages that the driver started, where it lists them.
  Strings steps;
  /// The stage that ran last, where the role or the driver tells.
  std::optional<Stage> lastStage;
};

DriverOutput readOutput(Role role, StringRef output);

} // namespace gpurepro
