#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Names what changed and what gets around it, for a bisected case, in `subject.explanation`.
Error explain(Session &session, Case &subject);

} // namespace gpurepro
