// From a Launch to what is really started: the warden, inside bubblewrap where that works.
#pragma once

#include "backends/process/process.h"

namespace gpurepro {

struct Wrapped {
  Strings argv;
  Strings environment;
};

Wrapped wrap(const Launch &launch);

/// False when neither namespaces nor Landlock keep a program from the user's files.
bool confinesFiles(Isolation isolation);

} // namespace gpurepro
