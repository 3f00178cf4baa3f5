#pragma once

#include "backends/drivers/flag_table.h"

namespace gpurepro {

const FlagTable &nvccFlags();
/// The flags of cudafe++ and cicc, which share a front end.
const FlagTable &edgFlags();
/// nvlink takes these flags too.
const FlagTable &ptxasFlags();
const FlagTable &fatbinaryFlags();

} // namespace gpurepro
