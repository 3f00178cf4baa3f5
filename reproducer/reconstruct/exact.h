#pragma once

#include "reproducer/reconstruct/draft.h"
#include "reproducer/reconstruct/project_files.h"

namespace gpurepro {

/// `command` with its response files read, its paths made the case's own, and the files it uses.
Expected<Draft> draftFromTree(Session &session, SourceTree &tree, const Command &command,
                              IncludePath completeness);

} // namespace gpurepro
