#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// The changes under which the user's original input was really seen to compile, those that change
/// least first. `found` holds the culprits and architectures.
Expected<std::vector<Workaround>> findWorkarounds(Session &session, const Case &subject,
                                                  const Toolchain &bad, const Explanation &found);

} // namespace gpurepro
