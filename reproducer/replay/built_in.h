// The roles that gpurepro carries out itself, from a toolchain's programs and the worker.
#pragma once

#include "reproducer/replay/job.h"
#include "reproducer/replay/workspace.h"

namespace gpurepro {

struct BuiltInRole {
  Role role;
  Roles (*needs)(const Command &command, const Job &job);
  /// Leaves its result in `workspace.outcome`. Its arguments may come from a stranger's case: it
  /// checks them itself, and lets none reach a program or name a file outside the workspace.
  Error (*run)(Workspace &workspace, const Command &command);
  /// Roles that it uses where the toolchain has them.
  Roles alsoUses;
  /// True when it runs the job's code. Such an outcome is never stored.
  bool runsCode = false;
};

/// Null for a role that a toolchain's program fills.
const BuiltInRole *findBuiltInRole(Role role);

} // namespace gpurepro
