// `repro.sh` and the replay must start the same command, for every driver.
#include "backends/drivers/driver.h"
#include "backends/drivers/script.h"
#include "backends/support/regex.h"
#include "tests/support/harness.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::test {
namespace {

class Plans : public FolderTest {
protected:
  void expectEqual(const Command &command, const std::string &name) const {
    SCOPED_TRACE(spell(command.role) + " on " + name);
    Job job = {{command}};
    Toolchain toolchain = realToolchain(name, needsOf(job));
    Strings argv = {"sh", write("repro.sh", must(scriptOf(job, "input", "")))};
    llvm::append_range(argv, toolchain.roots);
    if (command.role == Role::OwnGenerator)
      toolchain.parts[command.role] = "/bin/true";
    Ran ran = run(argv, {"TRACE=1", "HLO_TO_KERNEL=/bin/true"});
    Invocation replayed = must(invocationOf(command, toolchain));
    llvm::append_range(replayed.environment, replayed.argv);
    std::string expected = llvm::join(replayed.environment, " ");
    std::string printed = firstGroup(ran.err, RE2(R"((?m)^#\$ (.*))"));
    // The script builds its own copy of a helper.
    if (const char *helper = driverOf(command.role).facts.helper)
      RE2::Replace(&printed, R"(\S+/helper)", helperProgram(helper).string());
    EXPECT_EQ(printed, expected) << ran.err;
  }
};

TEST_F(Plans, TheScriptAndTheReplayAgreeForEveryDriver) {
  const Strings args = {"-DA=$(x) 'y'", "missing.cu"};
  size_t drivers = 0;
  for (size_t index = 0; index < spellings(Role{}).size(); ++index) {
    auto role = static_cast<Role>(index);
    const Driver &driver = driverOf(role);
    if (driver.facts.role != role || driver.isBuiltIn() || role == Role::Libdevice ||
        role == Role::Clang)
      continue;
    Family family = factsOf(role) ? factsOf(role)->family : Family::Cuda;
    expectEqual({role, args}, family == Family::Llvm   ? "llvm@22"
                              : family == Family::Rocm ? "rocm@5.2.3"
                                                       : "cuda@12.9");
    ++drivers;
  }
  EXPECT_GE(drivers, 15);
}

TEST_F(Plans, TheScriptAndTheReplayAgreeForClangAndPairs) {
  const Strings hip = {"-x", "hip", "--offload-arch=gfx90a", "-c", "missing.hip"};
  for (const char *name : {"rocm@5.2.3", "rocm@5.2.3+llvm@19", "rocm@5.2.3+llvm@22"})
    for (Role role : {Role::Clang, Role::Hipcc})
      expectEqual({role, hip}, name);
  for (Role role : {Role::Nvcc, Role::HostCompiler})
    expectEqual({role, {"-c", "missing.cu"}}, "cuda@12.9+gcc@14");
  for (const char *name : {"llvm@19+cuda@12.4", "llvm@18+cuda@12.2"})
    expectEqual({Role::Clang, {"--cuda-gpu-arch=sm_80", "-c", "missing.cu"}}, name);
}

} // namespace
} // namespace gpurepro::test
