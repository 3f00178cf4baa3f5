// Which program changed: at a boundary, the two toolchains swap one component at a time.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// The components of `bad` that make `good` fail when they are swapped in. If there are none, the
/// components of `good` that get `bad` past the failing stage.
Expected<std::vector<Role>> findCulprits(Session &session, const Case &subject,
                                         const Toolchain &good, const Toolchain &bad);

/// The LLVM pass that fails: from the stack dump, or else by `-opt-bisect-limit`. Empty if neither
/// tells.
Expected<std::string> findPass(Session &session, const Case &subject, const Toolchain &bad);

} // namespace gpurepro
