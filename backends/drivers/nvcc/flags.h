#pragma once

#include "backends/drivers/flag_table.h"

namespace gpurepro {

const FlagTable &nvccFlags();
/// Of cudafe++ and cicc, which share a front end.
const FlagTable &edgFlags();
/// Also nvlink's.
const FlagTable &ptxasFlags();
const FlagTable &fatbinaryFlags();

} // namespace gpurepro
