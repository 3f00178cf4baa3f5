#pragma once

#include "backends/support/files.h"

namespace gpurepro {

/// A file of the user's as UTF-8 text, however it is encoded or compressed.
Expected<std::string> readUserText(const Path &file);

} // namespace gpurepro
