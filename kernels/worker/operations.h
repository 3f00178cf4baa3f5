// The handlers of the kernels' requests. Free of MLIR, so that the table compiles quickly.
#pragma once

#include "kernels/execution.h"
#include "kernels/intrinsic_call.h"
#include "kernels/lowering.h"

namespace gpurepro::kernels {

Expected<Lowered> answerLower(const LowerRequest &request);
Expected<std::vector<Interface>> answerInspect(const InspectRequest &request);
Expected<std::string> answerRunOnCpu(const RunOnCpuRequest &request);
Expected<Strings> answerIntrinsicCall(const IntrinsicCallRequest &request);

} // namespace gpurepro::kernels
