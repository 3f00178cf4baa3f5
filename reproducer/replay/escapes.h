// The last guard, for a kernel with neither namespaces nor Landlock.
#pragma once

#include "backends/support/files.h"

namespace gpurepro {

/// A line that may make a compiler read a file outside the job and the system's headers. Empty if
/// there is none. What cannot be told from the text, such as `#include MACRO`, counts as one.
std::string findEscape(const Files &files);

} // namespace gpurepro
