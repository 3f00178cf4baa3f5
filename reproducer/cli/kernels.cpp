// gpurepro kernels list|show|compile|case
#include "reproducer/cli/kernels.h"

#include "kernels/catalog/sources.h"
#include "kernels/drivers/worker_stage.h"
#include "reproducer/cli/case_output.h"
#include "reproducer/cli/subcommands.h"
#include "reproducer/kernel_jobs/catalog_jobs.h"
#include "reproducer/pipeline/pipeline.h"
#include "reproducer/pipeline/run_target.h"
#include "reproducer/steps/reconstruct/observe.h"

#include "llvm/Support/FormatVariadic.h"

namespace gpurepro::cli {
namespace {

using kernels::Kernel;

enum class View { Mlir, Dump, Llvm, Ptx, Amdgcn, Cuda, Hip };
constexpr auto spellings(View) {
  return std::array{"mlir", "dump", "llvm", "ptx", "amdgcn", "cuda", "hip"};
}

Expected<Kernel> oneKernel(const std::string &name) {
  std::vector<Kernel> named = TRY(kernels::selectKernels({name}));
  if (named.size() > 1)
    return badInput("'" + name + "' names " + counted(named.size(), "kernel"),
                    "choose one, such as " + named.front().name());
  return named.front();
}

/// The user's architectures, or else one that suits the user's toolchain or `usual`.
Expected<std::vector<Architecture>> chosenArchs(const Settings &settings, Vendor usual) {
  if (!settings.toolchains.empty() && settings.toolchains.front().starts_with("rocm"))
    usual = Vendor::Rocm;
  Strings names = settings.archs;
  if (names.empty())
    names = {usual == Vendor::Rocm ? "gfx90a" : "sm_80"};
  std::vector<Architecture> archs;
  for (const std::string &name : names)
    archs.push_back(TRY(Architecture::parse(name)));
  return archs;
}

/// An LLVM release needs a different job from a CUDA or ROCm release.
Family chosenFamily(const Settings &settings) {
  bool llvm = !settings.toolchains.empty() &&
              ToolchainId(settings.toolchains.front()).family() == Family::Llvm;
  return llvm ? Family::Llvm : Family::Cuda;
}

Expected<int> list(const Common &common) {
  for (const Kernel &kernel : kernels::catalog())
    if (common.json)
      printJsonLine(json::Object{{"name", kernel.name()},
                                 {"symbol", kernel.symbol()},
                                 {"stem", kernel.stem()},
                                 {"mode", spell(kernel.mode)},
                                 {"tile", kernel.op->tile},
                                 {"unroll", kernel.unroll()},
                                 {"ulps", kernel.formula->tolerance.ulps}});
    else
      printLine(
          llvm::formatv("{0,-28} {1,-10} {2}", kernel.name(), spell(kernel.mode), kernel.symbol())
              .str());
  return Done;
}

Expected<std::string> lowered(const Settings &settings, const Kernel &kernel, View view) {
  Architecture arch =
      TRY(chosenArchs(settings, view == View::Amdgcn ? Vendor::Rocm : Vendor::Cuda)).front();
  if ((view == View::Ptx && arch.vendor != Vendor::Cuda) ||
      (view == View::Amdgcn && arch.vendor != Vendor::Rocm))
    return badInput("there is no " + spell(view) + " for " + arch.name, "change --as or --arch");
  Session session(settings);
  kernels::LowerRequest request = {kernels::mlirSource({kernel}), arch.name};
  if (view == View::Dump) {
    request.mlir = kernels::mlirSource(kernel, kernel.forms().front());
    request.emit = kernels::Emit::DeviceMlir;
  } else if (kernels::callsDeviceLibrary(request.mlir)) {
    Toolchain toolchain =
        TRY(toolchainForKernels(session, arch.vendor, {libraryRole(arch.vendor)}));
    request.libraries = TRY(deviceLibraries(toolchain, arch.vendor, request.mlir));
  }
  if (view == View::Llvm)
    request.emit = kernels::Emit::OptimizedIr;
  return TRY(kernels::lower(session.workers, request)).code;
}

Expected<int> show(const Common &common, const std::string &name, const std::string &as) {
  Kernel kernel = TRY(oneKernel(name));
  std::optional<View> view = parseEnum<View>(as);
  if (!view)
    return badInput("--as takes mlir, dump, llvm, ptx, amdgcn, cuda or hip");
  std::string text = view == View::Mlir   ? kernels::mlirSource({kernel})
                     : view == View::Cuda ? kernels::deviceSource(kernel, Vendor::Cuda)
                     : view == View::Hip  ? kernels::deviceSource(kernel, Vendor::Rocm)
                                          : TRY(lowered(common.settings, kernel, *view));
  if (common.json)
    printJsonLine(json::Object{{"name", kernel.name()}, {"as", as}, {"text", jsonText(text)}});
  else
    printLine(StringRef(text).rtrim());
  return Done;
}

Expected<int> compile(const Common &common, const Strings &patterns) {
  std::vector<Kernel> selected = TRY(kernels::selectKernels(patterns));
  Session session(common.settings);
  bool allPassed = true;
  for (const Architecture &arch : TRY(chosenArchs(common.settings, Vendor::Cuda))) {
    Family family = chosenFamily(common.settings);
    Roles needs = needsOf(catalogJob(selected, {arch.name}, family));
    // An LLVM release has no device library, and still compiles the kernels that call none.
    if (family == Family::Llvm && !ToolchainId(common.settings.toolchains.front()).isPair())
      needs.erase(libraryRole(arch.vendor));
    Toolchain toolchain = TRY(toolchainForKernels(session, arch.vendor, needs));
    allPassed &= printKernelOutcomes(common, selected,
                                     TRY(compileKernels(session, selected, arch.name, toolchain)),
                                     arch.name, toolchain.name);
  }
  return allPassed ? Done : NotDone;
}

Expected<int> makeCase(const Common &common, const std::string &name) {
  Kernel kernel = TRY(oneKernel(name));
  Strings archs;
  std::vector<Architecture> chosen = TRY(chosenArchs(common.settings, Vendor::Cuda));
  for (const Architecture &arch : chosen) {
    if (arch.vendor != chosen.front().vendor)
      return badInput("a case is for one vendor's architectures", "make one for each vendor");
    archs.push_back(arch.name);
  }
  Session session(common.settings);
  Case subject = catalogCase(kernel, archs, chosenFamily(common.settings));
  TRY(observe(session, subject));
  CasePrinter(common).finish(
      TRY(placeCase(subject, common.settings.outputFolder, session.isolation)).subject);
  return Done;
}

} // namespace

bool printKernelOutcomes(const Common &common, const std::vector<Kernel> &kernels,
                         const std::vector<Outcome> &outcomes, const std::string &arch,
                         const std::string &toolchain) {
  size_t passed = 0;
  for (auto [kernel, outcome] : llvm::zip(kernels, outcomes)) {
    passed += outcome.passed();
    std::string verdict = outcome.passed()              ? "pass"
                          : outcome.unavailable.empty() ? "fail"
                                                        : "unavailable";
    std::string message = verdict == "fail" ? diagnose(outcome).root.message : outcome.unavailable;
    if (common.json)
      printJsonLine(json::Object{{"name", kernel.name()},
                                 {"arch", arch},
                                 {"toolchain", jsonText(toolchain)},
                                 {"verdict", verdict},
                                 {"stage", toJson(outcome.stage)},
                                 {"message", jsonText(message)},
                                 {"output", jsonText(outcome.output)}});
    else if (!outcome.passed())
      printLine(styled(Style::Red, kernel.name()) + ": " +
                printable(outcome.stage == Stage::Launch ? StringRef(outcome.output).rtrim()
                                                         : StringRef(message)));
  }
  if (!common.json)
    printLine(styled(passed == kernels.size() ? Style::Green : Style::Red,
                     std::to_string(passed) + " of " + counted(kernels.size(), "kernel") +
                         " passed for " + arch + (toolchain.empty() ? "" : " on " + toolchain)));
  return passed == kernels.size();
}

std::vector<Subcommand> kernelsSubcommands() {
  struct Options {
    std::string name;
    Strings patterns;
    std::string as = "mlir";
  };
  auto options = std::make_shared<Options>();
  OptionRow name = {"NAME", &options->name, "A kernel's name, Bazel label, file or symbol"};
  return {
      {"kernels list", "List TensorFlow's generated kernels", "gpurepro kernels list", {}, list},
      {"kernels show",
       "Print one kernel",
       "gpurepro kernels show less_ui64_i1 --as ptx --arch sm_90",
       {name, {"--as FORM", &options->as, "mlir, dump, llvm, ptx, amdgcn, cuda or hip [mlir]"}},
       [options](const Common &common) { return show(common, options->name, options->as); }},
      {"kernels case",
       "Write a case that compiles one kernel",
       "gpurepro kernels case sinh_f32_f32 --arch gfx90a",
       {name},
       [options](const Common &common) { return makeCase(common, options->name); }},
      {"kernels compile",
       "Compile many kernels, and name those that fail",
       "gpurepro kernels compile '*' --arch sm_90 --toolchain cuda@13.0",
       {{"PATTERN", &options->patterns, "Names, or globs such as 'less_*'"}},
       [options](const Common &common) { return compile(common, options->patterns); }},
  };
}

} // namespace gpurepro::cli
