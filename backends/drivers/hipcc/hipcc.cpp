// hipcc, which is a wrapper around clang.
#include "backends/drivers/clang/clang.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

class Hipcc : public ClangDriver {
public:
  using ClangDriver::ClangDriver;

  Roles needs(const Command &, const Job &) const override {
    return {Role::Hipcc, Role::HipHeaders, Role::DeviceLibraries,
            Role::Clang, Role::Lld,        Role::Bundler};
  }

  std::optional<Vendor> vendor(const Command &) const override { return Vendor::Rocm; }

  std::vector<Job> jobsFor(const Command &flags, const Input &input) const override {
    if (input.language != Language::RuntimeHip)
      return {ClangDriver::jobsFor(flags, input).back()};
    return {jobOf(withFlags(without(flags, {FlagKind::Action}),
                            {"--cuda-device-only", "-include", "hip/hip_runtime.h", "-c"}),
                  "kernel" + extensionOf(input.language), input.text)};
  }

  // hipcc cannot be made to run another clang. So a paired toolchain calls that clang directly,
  // with the flags that hipcc would put before the user's.
  Plans plan(const Command &command) const override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): hipcc itself needs none of clang's set-up.
    Plan paired = setUp(command), own = Driver::plan(command).front();
    paired.when = "paired";
    paired.facts.push_back({"old_hipcc", R"(echo "$hip_version" | grep '^\([0-4]\|5\.[0-4]\)\.')"});
    paired.add({"-std=c++11"}, "old_hipcc");
    std::optional<Option> level = findOption(command, FlagKind::Optimization);
    if (!level)
      paired.add({"-O3"});
    if (!level || level->value != "0")
      paired.add(
          {"-mllvm", "-amdgpu-early-inline-all=true", "-mllvm", "-amdgpu-function-calls=false"});
    paired.add({"-x", "hip"});
    paired.addLiteral(command.args);
    llvm::append_values(own.environment, Word{"HIP_PLATFORM=amd"}, Word{"ROCM_PATH=${rocm_root}"});
    for (Plan *plan : {&paired, &own})
      plan->add({"-fno-crash-diagnostics"});
    return {paired, own};
  }
};

DriverFacts hipccFacts() {
  DriverFacts facts = clangFacts(Role::Hipcc);
  facts.languages = {Language::Hip, Language::RuntimeHip};
  facts.usesShell = true;
  llvm::append_values(facts.flagVariables, FlagVariable{"HIPCC_COMPILE_FLAGS_APPEND"},
                      FlagVariable{"HCC_AMDGPU_TARGET", "--offload-arch=", ','});
  llvm::append_values(facts.otherVariables, "HIP_CLANG_PATH", "DEVICE_LIB_PATH");
  return facts;
}

const RegisterDriver<Hipcc> hipcc(hipccFacts());

} // namespace
} // namespace gpurepro
