#pragma once

#include "backends/drivers/driver.h"
#include "reproducer/case/case.h"

namespace gpurepro {

/// The changes under which the user's original input was really seen to compile, those that change
/// least first. `found` holds the culprits and architectures.
Expected<std::vector<Workaround>> findWorkarounds(Session &session, const Case &subject,
                                                  const Toolchain &bad, const Explanation &found);

/// What the case's driver has on record about this failure, or null.
const KnownIssue *findKnownIssue(const Case &subject);

/// Where a case's folder and bundle hold the wrapper.
std::string wrapperPath(const KnownIssue &issue);

} // namespace gpurepro
