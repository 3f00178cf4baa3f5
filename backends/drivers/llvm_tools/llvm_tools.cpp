// LLVM's programs other than clang.
#include "backends/drivers/driver.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

using enum FlagKind;
using enum FlagForm;

/// The flags of llc, opt, mlir-opt and `-mllvm`.
const FlagTable &llvmFlags() {
  // clang-format off
  static const FlagTable table = {
      {Architecture, Value, "-mcpu|--mcpu"},
      {Optimization, Joined, "-O"},
      {Output, Value, "-o"},
      {Action, Value, "-filetype|--filetype"},
      {Action, Bare, "-S -disable-output|--disable-output"},
      {Unsafe, Value, "-load|--load -load-pass-plugin|--load-pass-plugin|--load-dialect-plugin "
                      "-info-output-file|--info-output-file -split-dwarf-output "
                      "-pass-remarks-output|--pass-remarks-output"},
      // These flags name a diff or dot program that LLVM would run.
      {Unsafe, Joined, "-print-changed|--print-changed -exec-on-ir-change|--exec-on-ir-change "
                       "-view-|--view-"},
      {Plain, Value, "-mtriple|--mtriple -march|--march -mattr|--mattr -passes|--passes "
                     "-relocation-model|--relocation-model -opt-bisect-limit|--opt-bisect-limit "
                     "-inline-threshold|--inline-threshold -unroll-threshold|--unroll-threshold"},
      {Plain, Joined, "-amdgpu-|--amdgpu- -nvptx-|--nvptx- -amdhsa-|--amdhsa- -enable-|--enable- "
                      "-disable-|--disable- -verify-|--verify- -global-isel|--global-isel "
                      "--run-reproducer --allow-unregistered-dialect --mlir-disable-threading"},
  };
  // clang-format on
  return table;
}

const FlagTable &linkerFlags() {
  static const FlagTable table = {
      {Output, Value, "-o --output|--outputs|-output|-outputs"},
      {Unsafe, Value, "--plugin|-plugin --load-pass-plugin -mllvm --error-handling-script"},
      {Plain, Bare, "-shared --no-undefined"},
      {Plain, Value, "-flavor --threads --inputs|--input --targets --type"},
  };
  return table;
}

/// llc and opt.
class IrCompiler : public Driver {
public:
  using Driver::Driver;

  std::vector<Job> jobsFor(const Command &flags, const gpurepro::Input &input) const override {
    Command command = flags;
    if (!StringRef(input.text).contains("target triple") &&
        llvm::none_of(parseOptions(flags), [](auto &option) { return option.name == "-mtriple"; }))
      command.args.insert(command.args.begin(), "-mtriple=" + tripleOf(input.vendor));
    // opt runs no pass unless it is told to.
    if (facts.role == Role::Opt && command.args.size() <= 2)
      command.args.emplace_back("-O3");
    return Driver::jobsFor(command, input);
  }
};

class MlirOpt : public Driver {
public:
  using Driver::Driver;

  std::vector<Job> jobsFor(const Command &, const gpurepro::Input &input) const override {
    return {jobOf({Role::MlirOpt, {"--run-reproducer"}}, "reproducer.mlir", input.text)};
  }
};

DriverFacts irCompiler(Role role) {
  return {.role = role,
          .flags = llvmFlags,
          .architectureFlag = "-mcpu=",
          .languages = {Language::LlvmIr},
          .isTyped = true,
          .ladders = {levelsLadder()}};
}

const RegisterDriver<IrCompiler> opt(irCompiler(Role::Opt));
const RegisterDriver<IrCompiler> llc(irCompiler(Role::Llc));
const RegisterDriver<MlirOpt> mlirOpt(
    {.role = Role::MlirOpt, .flags = llvmFlags, .languages = {Language::Mlir}, .isTyped = true});
const RegisterDriver<> mlirTranslate({Role::MlirTranslate, llvmFlags});
const RegisterDriver<> llvmLink({Role::LlvmLink, llvmFlags});
const RegisterDriver<> lld({Role::Lld, linkerFlags});
const RegisterDriver<> bundler({Role::Bundler, linkerFlags});

} // namespace
} // namespace gpurepro
