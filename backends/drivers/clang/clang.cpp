#include "backends/drivers/clang/clang.h"

#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"

namespace gpurepro {
namespace {

bool hasFlag(const std::vector<Option> &options, StringRef name) {
  return llvm::any_of(options, [&](const Option &option) {
    return option.name == name || option.words[0] == name;
  });
}

void setUpHip(Plan &plan, const Command &command) {
  llvm::append_values(
      plan.facts, Fact{"rocm_path", R"sh(echo "${hip_headers%/*}")sh"},
      Fact{
          "hip_version",
          R"sh(sed -n 's/^#define HIP_VERSION_\(MAJOR\|MINOR\|PATCH\) //p' "$hip_headers/hip/hip_version.h" | paste -sd.)sh"},
      Fact{"clang_major",
           R"sh("$clang" --version | sed -n 's/.*clang version \([0-9]*\).*/\1/p')sh"},
      // Clang 20 defaults to a code object that older device libraries do not know.
      Fact{
          "old_libraries",
          R"sh([ "${clang_major:-0}" -lt 20 ] || [ -e "$device_libraries/oclc_abi_version_600.bc" ] || echo yes)sh"},
      // Clang 22 dropped a macro that the headers before ROCm 7 need.
      Fact{"old_headers",
           R"sh([ "${clang_major:-0}" -lt 22 ] || [ "${hip_version%%.*}" -ge 7 ] || echo yes)sh"});
  plan.add({"--rocm-path=${rocm_path}", "--hip-version=${hip_version}",
            "--rocm-device-lib-path=${device_libraries}"});
  plan.add({"-mcode-object-version=5"}, "old_libraries");
  plan.add({"-D__AMDGCN_WAVEFRONT_SIZE=64"}, "old_headers");
  static const LazyRE2 rdna = {R"sh(gfx1\w{3}(?::.*)?)sh"};
  for (const std::string &arch : architecturesOf(command))
    if (matches(arch, *rdna) && !llvm::is_contained(command.args, "-mwavefrontsize64"))
      plan.addLiteral({"-Xarch_" + arch, "-U__AMDGCN_WAVEFRONT_SIZE", "-Xarch_" + arch,
                       "-D__AMDGCN_WAVEFRONT_SIZE=32"},
                      "old_headers");
}

DriverFacts ownFacts() {
  DriverFacts facts = clangFacts(Role::Clang);
  facts.ladders.push_back(
      {{Stage::Ptxas}, {{"-Xcuda-ptxas -O1", lessOptimized}, {"-Xcuda-ptxas -O0", lessOptimized}}});
  facts.knownIssues = {{"Unknown option '-image'",
                        "Known, not measured here: clang's driver changed to --image3 in "
                        "https://github.com/llvm/llvm-project/pull/151760 (2025-08-01)."}};
  return facts;
}

const RegisterDriver<ClangDriver> clang(ownFacts());

} // namespace

DriverFacts clangFacts(Role role) {
  return {.role = role,
          .flags = clangFlags,
          .isTyped = true,
          .ladders = {{{Stage::LlvmOpt, Stage::LlvmCodegen, Stage::Lld},
                       {{"-Xarch_device -O2", lessOptimized},
                        {"-Xarch_device -O1", lessOptimized},
                        {"-Xarch_device -O0", lessOptimized}}},
                      standardsLadder()},
          .flagVariables = {{"CPATH", "-I"}, {"CPLUS_INCLUDE_PATH", "-isystem"}},
          .otherVariables = {"CCC_OVERRIDE_OPTIONS", "HIP_DEVICE_LIB_PATH"}};
}

std::optional<Vendor> ClangDriver::vendor(const Command &command) const {
  std::optional<Vendor> found;
  for (const Option &option : parseOptions(command)) {
    StringRef value = option.value;
    if (option.kind == FlagKind::Architecture)
      return vendorOf(value);
    if (option.kind == FlagKind::Language && (value == "hip" || value == "cuda"))
      found = value == "hip" ? Vendor::Rocm : Vendor::Cuda;
    for (Vendor one : {Vendor::Cuda, Vendor::Rocm})
      if (option.kind == FlagKind::Input && !found &&
          languageOfFile(value) == sourceLanguageOf(one))
        found = one;
  }
  return found;
}

Roles ClangDriver::needs(const Command &command, const Job &) const {
  using enum Role;
  std::vector<Option> options = parseOptions(command);
  std::optional<Vendor> gpu = vendor(command);
  Roles needs = {Clang};
  if (!gpu || hasFlag(options, "-cc1"))
    return needs;
  bool hip = gpu == Vendor::Rocm;
  if (!hasFlag(options, "-nogpuinc"))
    needs.insert(hip ? HipHeaders : CudaHeaders);
  if (!hasFlag(options, "-nogpulib"))
    needs.insert(hip ? DeviceLibraries : Libdevice);
  bool stopsEarly =
      hasFlag(options, "-fsyntax-only") || (hasFlag(options, "--cuda-device-only") &&
                                            (hasFlag(options, "-S") || hasFlag(options, "-E")));
  if (!stopsEarly)
    needs.merge(hip ? Roles{Lld, Bundler} : Roles{Ptxas, Fatbinary, CudaHeaders});
  return needs;
}

Strings ClangDriver::architectureFlags(const Strings &archs) const {
  Strings flags;
  for (const std::string &arch : archs)
    flags.push_back("--offload-arch=" + arch);
  return flags;
}

std::vector<Job> ClangDriver::jobsFor(const Command &flags, const Input &input) const {
  std::string name = "kernel" + extensionOf(input.language);
  // Without the GPU headers, the input also suits a clang that is too old or too new for them.
  std::string keywords = "#define __global__ __attribute__((global))\n"
                         "#define __device__ __attribute__((device))\n";
  return {
      jobOf(withFlags(flags, {"-nogpuinc", "-nogpulib"}), name, keywords + input.text),
      jobOf(flags, name,
            (input.vendor == Vendor::Rocm ? "#include <hip/hip_runtime.h>\n\n" : "") + input.text)};
}

Plan ClangDriver::setUp(const Command &command) const {
  Plan plan = Driver::plan({Role::Clang}).front();
  plan.facts = {{"from_conda", R"sh([ ! -d "${clang%/bin/*}/conda-meta" ] || echo yes)sh"}};
  plan.add(
      {"--no-default-config", "--sysroot=/", "--gcc-toolchain=/usr", "--target=" LLVM_HOST_TRIPLE},
      "from_conda");
  Roles roles = needs(command, {});
  if (usesFamily(roles, Family::Rocm))
    setUpHip(plan, command);
  if (usesFamily(roles, Family::Cuda)) {
    // A conda toolkit has its headers and libdevice together only in its target's folder.
    plan.facts.push_back(
        {"cuda_path",
         R"sh([ -d "$cuda_root/conda-meta" ] && [ -n "$cuda_headers" ] && echo "${cuda_headers%/*}" || echo "$cuda_root")sh"});
    plan.add({"--cuda-path=${cuda_path}"});
    plan.add({"-isystem", "${library_headers}"}, "library_headers");
  }
  // Clang runs the programs that lie beside it, unless it is told where the toolchain's are.
  if (roles.contains(Role::Lld))
    plan.facts.push_back({"tools", R"sh([ "${lld%/*}" = "${clang%/*}" ] || echo "${lld%/*}")sh"});
  else if (roles.contains(Role::Ptxas))
    plan.facts.push_back(
        {"tools", R"sh([ "${ptxas%/*}" = "${clang%/*}" ] || echo "${ptxas%/*}")sh"});
  if (roles.contains(Role::Lld) || roles.contains(Role::Ptxas))
    plan.add({"-B${tools}"}, "tools");
  return plan;
}

Plans ClangDriver::plan(const Command &command) const {
  if (!command.args.empty() && command.args[0] == "-cc1")
    return Driver::plan(command);
  Plan plan = setUp(command);
  plan.addLiteral(command.args);
  // A crash report would compile the file again.
  plan.add({"-fno-crash-diagnostics"});
  return {plan};
}

Command ClangDriver::translate(const Strings &args, Vendor vendor) const {
  return withFlags(SourceDriver::translate(args, vendor),
                   {"-x", vendor == Vendor::Cuda ? "cuda" : "hip"});
}

} // namespace gpurepro
