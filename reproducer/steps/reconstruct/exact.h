#pragma once

#include "reproducer/steps/reconstruct/draft.h"
#include "reproducer/steps/reconstruct/project_files.h"

namespace gpurepro {

/// `command` with its response files read, its paths made the case's own, and the files it uses.
Expected<Draft> draftFromTree(Session &session, SourceTree &tree, const Command &command,
                              IncludePath completeness);

} // namespace gpurepro
