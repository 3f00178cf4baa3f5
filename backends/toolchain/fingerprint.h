#pragma once

#include "backends/toolchain/toolchain.h"

namespace gpurepro {

/// A digest of the contents of the programs, libraries and headers behind `needs`: a compiler
/// rebuilt in place gets another, and a copy of one gets the same. Files are read again only when
/// their size or times change. Thread-safe.
std::string fingerprint(const Toolchain &toolchain, const Roles &needs);

} // namespace gpurepro
