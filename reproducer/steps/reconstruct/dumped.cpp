#include "backends/support/regex.h"
#include "reproducer/steps/reconstruct/draft.h"
#include "reproducer/steps/reconstruct/logged_command.h"

namespace gpurepro {
namespace {

/// The command's own flags where it ran `role`, building for the dump's target where it names none.
Command flagsFor(const Failure &failure, Role role, const std::string &target) {
  Command command = flagsOnly(failure, role);
  if (!target.empty() && (!failure.command || roleOfProgram(failure.command->front()) != role))
    command = replaceArchitectures(command, {target});
  return command;
}

Draft fromDump(const Failure &failure, const Dump &dump) {
  static const LazyRE2 target = {R"re((?m)(?:^\s*\.target\s+|"target-cpu"=")(\w+))re"};
  bool isCuda = failure.vendor == Vendor::Cuda;
  Language language = dump.kind == DumpKind::Ptx              ? Language::Ptx
                      : dump.kind == DumpKind::LlvmIr         ? Language::LlvmIr
                      : dump.kind == DumpKind::MlirReproducer ? Language::Mlir
                      : isCuda                                ? Language::RuntimeCuda
                                                              : Language::RuntimeHip;
  const Driver &driver = driverFor(language, failure.signature.stage);
  Command flags = flagsFor(failure, driver.facts.role, firstGroup(dump.text, *target));
  Draft draft = {Origin::Dumped, driver.jobsFor(flags, {language, failure.vendor, dump.text})[0]};
  if (language == Language::RuntimeHip)
    draft.assumptions.emplace_back("hipcc stands in for the run-time compiler: they share clang.");
  return draft;
}

} // namespace

void draftDumped(const Failure &failure, Drafts &drafts) {
  for (const Dump &dump : failure.dumps) {
    if (dump.cutOff)
      drafts.missing.push_back("the " + spell(dump.kind) +
                               " in the log is cut off; get the whole log and run again");
    else if (dump.kind == DumpKind::MlirReproducer && failure.tool == Tool::Triton)
      drafts.missing.emplace_back(
          "the log's reproducer runs Triton's own passes, which no LLVM release has; save it from "
          "case.json's `dumps` and run `triton-opt --run-reproducer FILE` in a build of Triton");
    else if (dump.kind != DumpKind::Mlir)
      drafts.list.push_back(fromDump(failure, dump));
  }
}

} // namespace gpurepro
