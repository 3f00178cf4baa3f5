// Inputs made from the diagnostic alone. Each row reads the names and numbers out of one kind of
// diagnostic; whether its input really draws that diagnostic is for a replay to tell.
#include "kernels/intrinsic_call.h"
#include "reproducer/diagnostics/wording.h"
#include "reproducer/steps/reconstruct/draft.h"
#include "reproducer/steps/reconstruct/logged_command.h"
#include "reproducer/steps/reconstruct/ptx_probe.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

/// What a row has to work with, and where it puts its drafts.
struct Synthesis {
  Session &session;
  const Failure &failure;
  Drafts &drafts;
  std::string first, second; ///< What the message names.

  Draft &add(Job job) {
    return drafts.list.emplace_back(Draft{Origin::Synthesized, std::move(job)});
  }

  /// The real architectures to try: one that the output blames first.
  Strings targets() const {
    Failure unlisted = failure;
    unlisted.archs.clear();
    Strings all, blamed = architecturesNamed(unlisted);
    if (failure.archs.empty() || (!blamed.empty() && llvm::is_contained(failure.archs, blamed[0])))
      all = blamed;
    for (StringRef arch : failure.archs)
      addOnce(all,
              arch.consume_front("compute_") ? "sm_" + arch.str() : arch.split(':').first.str());
    return all.empty() ? Strings{"sm_75"} : all;
  }

  /// `code` under the log's own driver and flags.
  void addSource(const std::string &code, const Strings &moreFlags = {}) {
    Command command = flagsOnly(failure, sourceRoleOf(failure));
    if (!llvm::is_contained(command.args, "--cuda-device-only"))
      command = withFlags(without(command, {FlagKind::Action}), {"-c"});
    addAll(withFlags(command, moreFlags), sourceLanguageOf(failure.vendor), code);
  }

  void addAll(const Command &flags, Language language, const std::string &text) {
    for (Job &job : driverOf(flags.role).jobsFor(flags, {language, failure.vendor, text}))
      add(std::move(job));
  }

  Job ptxJob(StringRef target, std::string text, const Strings &flags = {}) const {
    Command command = flagsOnly(failure, driverFor(Language::Ptx).facts.role);
    return jobOf(withFlags(replaceArchitectures(command, {target.str()}), flags), "kernel.ptx",
                 std::move(text));
  }

  void addIr(const std::string &text) {
    for (const std::string &target : targets())
      addAll(replaceArchitectures(Command{driverFor(Language::LlvmIr).facts.role}, {target}),
             Language::LlvmIr, text);
  }
};

/// The oldest PTX that knows a target; later ptxas releases read it too.
std::string ptxVersionFor(StringRef target) {
  unsigned number = 0;
  target.drop_front(3).consumeInteger(10, number);
  return number <= 90                                              ? "8.0"
         : number == 110                                           ? "9.0"
         : number == 103 || number == 121 || target.ends_with("f") ? "8.8"
                                                                   : "8.7";
}

Error newerPtx(Synthesis &at) {
  std::string target = at.targets()[0];
  at.add(
      at.ptxJob(target, ".version " + at.first + "\n.target " + target + "\n.address_size 64\n"));
  return Error::success();
}

Error missingInstruction(Synthesis &at) {
  std::string message = at.failure.signature.message;
  Strings targets = at.targets();
  if (unsigned floor = 0;
      at.failure.archs.empty() && llvm::to_integer(at.second, floor) && floor <= 75)
    targets = {"sm_52"};
  for (const std::string &target : targets) {
    std::string version =
        wantsNewerIsa(message) && target <= "sm_80" ? "7.0" : ptxVersionFor(target);
    Job probe = at.ptxJob(
        target, ptxModule(version, target, "", "kernel",
                          guessRegisters + llvm::join(guessStatements(at.first), "\n") + "\n"));
    at.add(probe).refine = [=](StringRef output) -> std::optional<Job> {
      std::optional<std::string> statement =
          statementThatDraws(probe.files.at(probe.source), output, message);
      if (!statement)
        return std::nullopt;
      Job job = probe;
      job.files[job.source] =
          ptxModule(version, target, "", "kernel", guessRegisters + *statement + "\n");
      return job;
    };
  }
  return Error::success();
}

constexpr const char *storeAddressOfData =
    "  .reg .b64 %data, %out;\n  mov.u64 %data, data;\n  ld.param.u64 %out, [out];\n"
    "  st.global.u64 [%out], %data;\n";

Error ptxMemory(Synthesis &at, StringRef space, StringRef kernel, StringRef size) {
  std::string target = at.targets()[0];
  at.add(at.ptxJob(target, ptxModule(ptxVersionFor(target), target,
                                     (space + " .b8 data[" + size + "];\n\n").str(), kernel,
                                     storeAddressOfData)));
  return Error::success();
}

Error sharedData(Synthesis &at) { return ptxMemory(at, ".shared", at.first, at.second); }

Error constantData(Synthesis &at) { return ptxMemory(at, ".visible .const", "kernel", at.first); }

Error parameterSpace(Synthesis &at) {
  at.addSource("struct Parameters {\n  char bytes[" + at.first + "];\n};\n\n__global__ void " +
               (at.second.empty() ? "kernel" : at.second) + "(Parameters) {}\n");
  return Error::success();
}

Error amdMemory(Synthesis &at, bool local) {
  std::string type = "[" + at.first + " x i8]", space = local ? "addrspace(3)" : "addrspace(5)";
  std::string data = local ? "@data" : "%data";
  at.addIr((local ? "@data = internal addrspace(3) global " + type + " undef\n\n" : "") +
           "define amdgpu_kernel void @" + (at.second.empty() ? "kernel" : at.second) +
           "(i32 %index) {\n" + (local ? "" : "  %data = alloca " + type + ", addrspace(5)\n") +
           "  %element = getelementptr i8, ptr " + space + " " + data +
           ", i32 %index\n"
           "  store volatile i8 0, ptr " +
           space + " %element\n  ret void\n}\n");
  return Error::success();
}

Error localMemory(Synthesis &at) { return amdMemory(at, /*local=*/true); }

Error stackFrame(Synthesis &at) {
  at.first = std::to_string(std::strtoull(at.first.c_str(), nullptr, 10) - 4); // A reserved slot.
  return amdMemory(at, /*local=*/false);
}

Error undefinedPtxSymbol(Synthesis &at) {
  std::string target = at.targets()[0];
  std::string text =
      ptxModule(ptxVersionFor(target), target, ".extern .func " + at.first + "();\n\n", "kernel",
                "  call.uni " + at.first + ", ();\n");
  if (at.failure.tool == Tool::Nvlink)
    at.addAll(replaceArchitectures(Command{*roleOf(at.failure.tool)}, {target}), Language::Ptx,
              text);
  else
    at.add(at.ptxJob(target, text));
  return Error::success();
}

/// lld prints a C++ name demangled, and prints an assembler label as it is.
Error undefinedHipSymbol(Synthesis &at) {
  at.addSource("__device__ void missing() asm(\"" + at.first +
               "\");\n\n__global__ void kernel() { missing(); }\n");
  at.addSource("extern __device__ int missing asm(\"" + at.first +
               "\");\n\n__global__ void kernel() { missing = 1; }\n");
  return Error::success();
}

/// How many arguments the source line quoted in the output passes to `name`.
size_t argumentCount(StringRef output, const std::string &name) {
  size_t start = output.find(name + "(");
  if (start == StringRef::npos)
    return 0;
  StringRef call = output.drop_front(start + name.size() + 1).split('\n').first;
  size_t count = !call.ltrim().starts_with(")");
  int depth = 0;
  for (size_t at = 0; at < call.size() && depth >= 0; ++at) {
    depth += StringRef("([{").contains(call[at]) - StringRef(")]}").contains(call[at]);
    count += depth == 0 && call[at] == ',';
  }
  return count;
}

Error builtinCall(Synthesis &at) {
  for (const char *value : {"0", "{}"})
    at.addSource("__global__ void kernel() { " + at.first + "(" +
                 llvm::join(Strings(argumentCount(at.failure.output, at.first), value), ", ") +
                 "); }\n");
  return Error::success();
}

Error intrinsicCall(Synthesis &at) {
  Expected<Strings> modules =
      at.session.workers.call(kernels::mlirWorker(), kernels::IntrinsicCallRequest{at.first});
  if (!modules) {
    Problem problem = toProblem(modules.takeError());
    at.drafts.missing.push_back(problem.text());
    return problem.kind == ProblemKind::Interrupted ? raise(problem) : Error::success();
  }
  for (const std::string &text : *modules)
    at.addIr(text);
  return Error::success();
}

Error assemblyConstraint(Synthesis &at) {
  at.addSource("__global__ void kernel(int value) { asm volatile(\"\" :" +
               std::string(StringRef("=+").contains(at.first[0]) ? " \"" : ": \"") + at.first +
               "\"(value)); }\n");
  return Error::success();
}

/// The log may not say which compiler it was; any that the toolkit refuses will do.
Error hostCompiler(Synthesis &at) {
  if (at.first == "GNU")
    at.addSource("__global__ void kernel() {}\n");
  for (const Path &compiler :
       globPaths(at.first == "clang" ? "/usr/bin/clang++-[0-9]*" : "/usr/bin/g++-[0-9]*"))
    at.addSource("__global__ void kernel() {}\n", {"-ccbin", compiler.filename()});
  return Error::success();
}

/// Architectures, options and host compilers are refused whatever the input.
void addEmptyInput(Synthesis &at, const std::string &unknownOption) {
  constexpr const char *emptyPtx = ".version 8.0\n.target sm_75\n";
  const Failure &failure = at.failure;
  std::string flag = failure.command ? "" : unknownOption;
  Strings flags = flag.empty() ? Strings() : Strings{flag[0] == '-' ? flag : "-" + flag};
  Role logged = commandOf(failure, failure.command.value_or(Strings())).role;
  auto takes = [&](Language language) {
    return llvm::is_contained(driverOf(logged).facts.languages, language);
  };
  if (failure.tool == Tool::Ptxas && (takes(Language::Ptx) || !failure.command))
    at.add(at.ptxJob(at.targets()[0], emptyPtx, flags));
  if (takes(Language::LlvmIr))
    at.add(jobOf(flagsOnly(failure, logged), "kernel.ll", "\n"));
  else if (failure.tool == Tool::Fatbinary && !failure.command && failure.driver != Tool::Clang)
    at.addAll({*roleOf(failure.tool), flags}, Language::Ptx, emptyPtx);
  else if (!takes(Language::Ptx))
    at.addSource("__global__ void kernel() {}\n", flags);
}

/// nvcc words its refusal of an architecture by the flag that named it.
Error refusedByGencode(Synthesis &at) {
  Command flags = without(flagsOnly(at.failure, driverFor(Language::Cuda).facts.role),
                          {FlagKind::Architecture, FlagKind::Action});
  at.add(jobOf(
      withFlags(flags, {"-gencode",
                        "arch=compute_" + at.second + ",code=" + at.first + "_" + at.second, "-c"}),
      "kernel.cu", "__global__ void kernel() {}\n"));
  return Error::success();
}

const std::map<Complaint, Error (*)(Synthesis &)> recipes = {
    {Complaint::NewerPtx, newerPtx},
    {Complaint::MissingInstruction, missingInstruction},
    {Complaint::SharedData, sharedData},
    {Complaint::ConstantData, constantData},
    {Complaint::ParameterSpace, parameterSpace},
    {Complaint::LocalMemory, localMemory},
    {Complaint::StackFrame, stackFrame},
    {Complaint::UndefinedPtxSymbol, undefinedPtxSymbol},
    {Complaint::UndefinedHipSymbol, undefinedHipSymbol},
    {Complaint::UnselectedIntrinsic, intrinsicCall},
    {Complaint::MissingBuiltin, builtinCall},
    {Complaint::AssemblyConstraint, assemblyConstraint},
    {Complaint::RefusedArchitecture, refusedByGencode},
    {Complaint::RefusedHostCompiler, hostCompiler},
};

} // namespace

Error draftSynthesized(Session &session, const Failure &failure, Drafts &drafts) {
  // A crash with no message cannot be synthesized, since any crash would match it.
  if (failure.signature.bare)
    return Error::success();
  Synthesis synthesis = {session, failure, drafts};
  if (std::string line = quotedAssembly(failure.output); !line.empty())
    synthesis.addSource("__global__ void kernel() { asm volatile(\"" + line + "\"); }\n");
  std::vector<ComplaintFound> found = complaintsIn(failure.signature.message);
  auto option = std::ranges::find(found, Complaint::UnknownOption, &ComplaintFound::kind);
  // A refused setting is tried under the log's own flags first.
  bool isSetting = !found.empty() && found[0].kind >= Complaint::UnknownOption;
  if (isSetting)
    addEmptyInput(synthesis, option == found.end() ? "" : option->first);
  for (const ComplaintFound &complaint : found) {
    std::tie(synthesis.first, synthesis.second) = std::tie(complaint.first, complaint.second);
    if (recipes.contains(complaint.kind))
      TRY(recipes.at(complaint.kind)(synthesis));
  }
  if (!isSetting)
    addEmptyInput(synthesis, "");
  return Error::success();
}

} // namespace gpurepro
