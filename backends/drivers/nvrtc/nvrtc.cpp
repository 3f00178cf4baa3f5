// NVRTC is a library, so a small program of ours (program/nvrtc.cpp) loads the release's own copy.
#include "backends/drivers/driver.h"

namespace gpurepro {
namespace {

const FlagTable &nvrtcFlags() {
  using enum FlagKind;
  using enum FlagForm;
  // clang-format off
  static const FlagTable table = {
      {Architecture, Value, "--gpu-architecture|-arch"},
      {Standard, Value, "-std|--std"},
      {Define, Short, "-D|--define-macro -U|--undefine-macro"},
      {IncludeFolder, Short, "-I|--include-path"},
      {IncludeFile, Value, "-include|--pre-include"},
      {Output, Value, "-o"},
      {Forward, Value, "-Xptxas|--ptxas-options", flagsOfRole<Role::Ptxas>},
      {Unsafe, Joined, "-pch|--pch -create-pch|--create-pch -use-pch|--use-pch -time|--time "
                       "-fdevice-time-trace|--fdevice-time-trace"},
      {Plain, Bare, "-G|--device-debug -lineinfo|--generate-line-info -dc|--device-c -dw|--device-w "
                    "-use_fast_math|--use_fast_math -default-device|--device-as-default-execution-space "
                    "-device-int128|--device-int128 -device-float128|--device-float128 -dlto|--dlink-time-opt "
                    "-extra-device-vectorization|--extra-device-vectorization -restrict|--restrict "
                    "-ewp|--extensible-whole-program -w|--disable-warnings -minimal|--minimal"},
      {Plain, Value, "-rdc|--relocatable-device-code -maxrregcount|--maxrregcount -ftz|--ftz -dopt|--dopt "
                     "-prec-div|--prec-div -prec-sqrt|--prec-sqrt -fmad|--fmad -diag-suppress|--diag-suppress"},
  };
  // clang-format on
  return table;
}

class Nvrtc : public Driver {
public:
  using Driver::Driver;

  // The library loads its built-in functions from another one beside it.
  Plans plan(const Command &command) const override {
    Plan plan = {.facts = {{"nvrtc_folder", R"(dirname "$nvrtc")"}},
                 .environment = {{"LD_LIBRARY_PATH=${nvrtc_folder}"}},
                 .argv = {{"${helper}"},
                          {"${nvrtc}"},
                          {"-I${cuda_headers}", "cuda_headers"},
                          {"-I${cuda_headers}/cccl", "cuda_headers"}}};
    plan.addLiteral(command.args);
    return {plan};
  }
};

const RegisterDriver<Nvrtc> nvrtc({
    .role = Role::Nvrtc,
    .flags = nvrtcFlags,
    .architectureFlag = "--gpu-architecture=",
    .languages = {Language::RuntimeCuda},
    .frontEnd = std::nullopt,
    .alsoUses = {Role::CudaHeaders},
    .helper = "gpurepro-nvrtc",
    .ladders = {standardsLadder(),
                {.steps = {{"-default-device", "functions without __device__ become device code"}},
                 .forErrorsOnly = true}},
});

} // namespace
} // namespace gpurepro
