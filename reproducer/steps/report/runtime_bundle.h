#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// For the bundle of a failure at run time: a prepared folder `run/`, and the `repro.sh` and
/// `check.sh` that build its code with the toolchain at their arguments and run it on a GPU.
Expected<Files> runtimeBundle(Session &session, const Case &subject, const Toolchain &bad);

} // namespace gpurepro
