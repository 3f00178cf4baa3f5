// From the command that a log or a build shows to one that names a role.
#pragma once

#include "backends/drivers/driver.h"
#include "reproducer/log/failure.h"

namespace gpurepro {

/// The role that a command's first word names. A log chooses a role, never a program.
std::optional<Role> roleOfProgram(StringRef program);

/// The driver that compiles source for the failure's back end.
Role sourceRoleOf(const Failure &failure);

/// True for a command that a user could have typed, unlike a Bazel wrapper's or `clang -cc1`.
bool isDriverCommand(const Strings &argv);

/// `argv` under its role. Of another program's command, the flags that mean the same to the
/// failure's driver are kept.
Command commandOf(const Failure &failure, const Strings &argv);

/// What the log tells of the command, as flags for `role`, with no input, output or include path.
Command flagsOnly(const Failure &failure, Role role);

/// The failure's architectures; without any, those that its diagnostic names.
Strings architecturesNamed(const Failure &failure);

} // namespace gpurepro
