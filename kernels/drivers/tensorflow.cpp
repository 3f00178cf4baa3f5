// TensorFlow's kernel generator: the user's own build of it, and gpurepro's copy of its last stage.
#include "backends/drivers/driver.h"
#include "kernels/drivers/last_stage.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

constexpr const char *imageWrapper = R"(#!/bin/sh
# Runs fatbinary with each --image=profile= argument rewritten to --image3=.
# Link the real program beside this file as fatbinary.real, and put this folder first on PATH.
for argument do
  shift
  case $argument in
    --image=profile=sm_*) argument="--image3=kind=elf,sm=${argument#--image=profile=sm_}" ;;
    --image=profile=compute_*) argument="--image3=kind=ptx,sm=${argument#--image=profile=compute_}" ;;
  esac
  set -- "$@" "$argument"
done
exec "$0.real" "$@"
)";

constexpr const char *xlaFix = "Known, not measured here: XLA changed to --image3 in commit "
                               "475320424a66cf7e46bcada0236c8727a51d2ca7 (2025-08-21, "
                               "https://github.com/openxla/xla/commit/475320424a66). It is not "
                               "a clean backport: TensorFlow's blob pass changes with it.";

DriverFacts generatorFacts(Role role) {
  return {.role = role,
          .isGenerator = true,
          .shellDefault = "${HLO_TO_KERNEL:?set it to your hlo_to_kernel}",
          .knownIssues = {{"Unknown option '-image'", xlaFix, Role::Fatbinary, imageWrapper,
                           "rewrites --image= to --image3="}}};
}

class OwnGenerator : public Driver {
public:
  using Driver::Driver;

  Roles needs(const Command &command, const Job &) const override {
    if (vendor(command) == Vendor::Rocm)
      return {Role::OwnGenerator, Role::DeviceLibraries, Role::Lld, Role::Bundler};
    return {Role::OwnGenerator, Role::Ptxas, Role::Fatbinary, Role::Libdevice};
  }

  Plans plan(const Command &command) const override {
    Plans plans = Driver::plan(command);
    std::string root = vendor(command) == Vendor::Rocm ? "${rocm_root}" : "${cuda_root}";
    llvm::append_values(plans[0].environment, Word{"PATH=" + root + "/bin:/usr/bin:/bin"},
                        Word{"ROCM_PATH=" + root},
                        Word{"XLA_FLAGS=--xla_gpu_cuda_data_dir=" + root});
    return plans;
  }
};

const RegisterDriver<OwnGenerator> ownGenerator(generatorFacts(Role::OwnGenerator));
const RegisterDriver<BuiltInDriver> lastStage(generatorFacts(Role::KernelGenerator), lastStageNeeds,
                                              runLastStage);

} // namespace
} // namespace gpurepro
