#include "backends/flags/table.h"

namespace gpurepro {

const FlagTable &generatorFlags() {
  using enum FlagKind;
  using enum FlagForm;
  static const FlagTable table = {
      {Architecture, Value, "--arch"},
      {Output, Value, "--output"},
      {Plain, Value, "--input --tile_sizes --unroll_factors --host-triple --max-supported-rank"},
      {Plain, Joined, "--enable_ftz --jit --cpu_codegen --index_64bit --portable"},
      {Plain, Bare, "--strict-ptxas --llvm"},
      {Plain, Value, "--platform --program --expect --seed"},
  };
  return table;
}

} // namespace gpurepro
