// Passes over a job's commands, and over the list of its files.
#pragma once

#include "reproducer/steps/reduce/pass.h"

namespace gpurepro::reducer {

/// Drops commands, and the options of later commands that name the dropped outputs.
Passes commandPasses();
/// Tries each architecture alone, then tries dropping architectures from the list.
Passes architecturePasses();
/// Drops flags and defines, and the items of a list that a flag forwards.
Passes flagPasses();
/// Drops the files that the commands do not name.
Pass filePass();

} // namespace gpurepro::reducer
