#pragma once

#include "reproducer/steps/reconstruct/draft.h"
#include "reproducer/steps/reconstruct/project_files.h"

namespace gpurepro {

/// A command as the build ran it.
struct BuildCommand {
  Command command;
  std::string folder;
  /// The name that its output gets in the case.
  std::string output = "output";
  /// The outputs of earlier commands that it reads.
  Strings products;
};

/// The commands with their response files read, their paths made the case's own, and the files that
/// they use. `printed` is what the failing command printed.
Expected<Draft> draftFromTree(Session &session, SourceTree &tree,
                              const std::vector<BuildCommand> &commands, IncludePath completeness,
                              StringRef printed);

} // namespace gpurepro
