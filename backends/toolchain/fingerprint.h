#pragma once

#include "backends/support/text.h"
#include "backends/toolchain/toolchain.h"

namespace gpurepro {

/// A digest of the contents of the programs, libraries and headers behind `needs`: a compiler
/// rebuilt in place gets another, and a copy of one gets the same. Files are read again only when
/// their size or times change. Thread-safe.
std::string fingerprint(const Toolchain &toolchain, const Roles &needs);

/// A digest of the current contents of the system headers that a compiler said it read.
std::string digestHeaders(const Strings &headers);

} // namespace gpurepro
