// The command that a quiet log leaves out, from what the build system wrote down.
#pragma once

#include "reproducer/log/failure.h"
#include "reproducer/steps/reconstruct/source_tree.h"

namespace gpurepro {

struct RecordedCommand {
  Strings argv;
  std::string folder;
  std::string recordedIn;
};

/// From `compile_commands.json`, or else the makefiles of CMake. A database is parsed once, and one
/// that is damaged is `BadInput`. The host compiler's commands count only for a failure of
/// `Tool::HostCompiler`.
Expected<std::optional<RecordedCommand>> findRecordedCommand(SourceTree tree,
                                                             const Failure &failure);

} // namespace gpurepro
