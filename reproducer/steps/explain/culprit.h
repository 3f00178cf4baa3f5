// Which program changed: at a boundary, the two toolchains swap one component at a time.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// The components that bring the failure with them into `good`. If none does, those without which
/// `bad` gets past the failing stage.
Expected<std::vector<Role>> findCulprits(Session &session, const Case &subject,
                                         const Toolchain &good, const Toolchain &bad);

/// The LLVM pass that fails: from the stack dump, or else by `-opt-bisect-limit`. Empty if neither
/// tells.
Expected<std::string> findPass(Session &session, const Case &subject, const Toolchain &bad);

} // namespace gpurepro
