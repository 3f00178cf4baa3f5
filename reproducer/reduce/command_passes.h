// Passes over a job's commands, and over the list of its files.
#pragma once

#include "reproducer/reduce/pass.h"

namespace gpurepro::reducer {

/// Drops commands, with the options of the others that name their products.
Pass commandPass();
/// Keeps one architecture where one is enough, and else as few as it can.
Passes architecturePasses();
/// Drops flags and defines, and the items of a list that a flag forwards.
Passes flagPasses();
/// Drops the files that the commands do not name.
Pass filePass();

} // namespace gpurepro::reducer
