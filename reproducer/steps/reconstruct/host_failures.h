// Errors that the host's compiler or linker prints, but that the GPU toolkit may decide. The
// message cannot tell, so another toolkit is tried under the same host compiler.
#pragma once

#include "reproducer/case/case.h"
#include "reproducer/log/scan.h"

namespace gpurepro {

/// The host failures whose command includes the toolkit's headers, or links objects.
Expected<std::vector<Failure>> hostSuspects(const Settings &settings, const ScanResult &scanned);

/// True when the reproduced case passes on the previous, the oldest or the newest release.
Expected<bool> dependsOnToolkit(Session &session, const Case &subject);

} // namespace gpurepro
