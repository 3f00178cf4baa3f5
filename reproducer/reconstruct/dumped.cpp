#include "backends/support/regex.h"
#include "reproducer/reconstruct/draft.h"
#include "reproducer/reconstruct/logged_command.h"

namespace gpurepro {
namespace {

/// The command's own flags where it ran `role`, building for the dump's target where it names none.
Command flagsFor(const Failure &failure, Role role, const std::string &target) {
  Command command = flagsOnly(failure, role);
  if (!target.empty() && (!failure.command || roleOfProgram(failure.command->front()) != role))
    command = replaceArchitectures(command, {target});
  return command;
}

Draft fromPtx(const Failure &failure, const Dump &dump) {
  static const LazyRE2 target = {R"((?m)^\s*\.target\s+(sm_\w+))"};
  return {Origin::Dumped, jobOf(flagsFor(failure, Role::Ptxas, firstGroup(dump.text, *target)),
                                "kernel.ptx", dump.text)};
}

Draft fromLlvmIr(const Failure &failure, const Dump &dump) {
  static const LazyRE2 target = {R"re("target-cpu"="(\w+)")re"};
  Role role = failure.signature.stage == Stage::LlvmOpt ? Role::Opt : Role::Llc;
  Command command = flagsFor(failure, role, firstGroup(dump.text, *target));
  if (!StringRef(dump.text).contains("target triple"))
    command.args.emplace_back(failure.backend == Backend::Cuda ? "-mtriple=nvptx64-nvidia-cuda"
                                                               : "-mtriple=amdgcn-amd-amdhsa");
  if (role == Role::Opt && command.args.size() <= 2)
    command.args.emplace_back("-O3");
  return {Origin::Dumped, jobOf(command, "kernel.ll", dump.text)};
}

Draft fromSource(const Failure &failure, const Dump &dump) {
  if (failure.backend == Backend::Cuda)
    return {Origin::Dumped,
            jobOf(withFlags(without(flagsOnly(failure, Role::Nvcc), {FlagKind::Action}), {"-ptx"}),
                  "kernel.cu", dump.text),
            {"nvcc stands in for the run-time compiler: they share a front end."}};
  return {Origin::Dumped,
          jobOf(withFlags(without(flagsOnly(failure, Role::Hipcc), {FlagKind::Action}),
                          {"--cuda-device-only", "-include", "hip/hip_runtime.h", "-c"}),
                "kernel.hip", dump.text),
          {"hipcc stands in for the run-time compiler: they share clang."}};
}

Draft fromReproducer(const Dump &dump) {
  return {Origin::Dumped,
          jobOf({Role::MlirOpt, {"--run-reproducer"}}, "reproducer.mlir", dump.text)};
}

} // namespace

void draftDumped(const Failure &failure, Drafts &drafts) {
  for (const Dump &dump : failure.dumps) {
    if (dump.cutOff)
      drafts.missing.push_back("the " + spell(dump.kind) +
                               " in the log is cut off; get the whole log and run again");
    else if (dump.kind == DumpKind::Ptx)
      drafts.list.push_back(fromPtx(failure, dump));
    else if (dump.kind == DumpKind::LlvmIr)
      drafts.list.push_back(fromLlvmIr(failure, dump));
    else if (dump.kind == DumpKind::Source)
      drafts.list.push_back(fromSource(failure, dump));
    else if (dump.kind == DumpKind::MlirReproducer && failure.tool == Tool::Triton)
      drafts.missing.emplace_back(
          "the log's reproducer runs Triton's own passes, which no LLVM release has; save it from "
          "case.json's `dumps` and run `triton-opt --run-reproducer FILE` in a build of Triton");
    else if (dump.kind == DumpKind::MlirReproducer)
      drafts.list.push_back(fromReproducer(dump));
  }
}

} // namespace gpurepro
