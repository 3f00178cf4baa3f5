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
