// Inputs made from the diagnostic alone. Each row reads the names and numbers out of one kind of
// diagnostic; whether its input really draws that diagnostic is for a replay to tell.
#include "backends/support/regex.h"
#include "kernels/intrinsic_call.h"
#include "reproducer/reconstruct/draft.h"
#include "reproducer/reconstruct/logged_command.h"
#include "reproducer/reconstruct/ptx_probe.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

/// What a row has to work with, and where it puts its drafts.
struct Synthesis {
  Session &session;
  const Failure &failure;
  Drafts &drafts;
  std::string first, second; ///< The groups of the row's pattern.

  bool isCuda() const { return failure.backend == Backend::Cuda; }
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
  void addSource(StringRef code, const Strings &moreFlags = {}) {
    Role role = sourceDriverOf(failure);
    Command command = flagsOnly(failure, role);
    if (!llvm::is_contained(command.args, "--cuda-device-only"))
      command = withFlags(without(command, {FlagKind::Action}), {"-c"});
    std::string name = isCuda() ? "kernel.cu" : "kernel.hip";
    if (role == Role::Nvcc)
      return (void)add(jobOf(withFlags(command, moreFlags), name, code.str()));
    // Without the GPU headers, the input also suits a clang that is too old or new for them.
    std::string bare = "#define __global__ __attribute__((global))\n"
                       "#define __device__ __attribute__((device))\n";
    if (role == Role::Clang)
      add(jobOf(withFlags(command, {"-nogpuinc", "-nogpulib"}), name,
                code.contains("__global__ void kernel() {}") ? "\n" : bare + code.str()));
    add(jobOf(command, name, (isCuda() ? "" : "#include <hip/hip_runtime.h>\n\n") + code.str()));
  }

  Job ptxJob(StringRef target, std::string text, const Strings &flags = {}) const {
    return jobOf(
        withFlags(replaceArchitectures(flagsOnly(failure, Role::Ptxas), {target.str()}), flags),
        "kernel.ptx", std::move(text));
  }

  void addIr(const std::string &text) {
    for (const std::string &target : targets())
      add(jobOf({Role::Llc,
                 {isCuda() ? "-mtriple=nvptx64-nvidia-cuda" : "-mtriple=amdgcn-amd-amdhsa",
                  "-mcpu=" + target}},
                "kernel.ll", text));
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
  static const LazyRE2 needed = {R"(requires \.target sm_(\d+))"};
  static const LazyRE2 isaTooOld = {R"(requires PTX ISA \.version)"};
  std::string message = at.failure.signature.message;
  Strings targets = at.targets();
  if (unsigned floor = 0;
      at.failure.archs.empty() && occurs(message, *needed, &floor) && floor <= 75)
    targets = {"sm_52"};
  for (const std::string &target : targets) {
    std::string version =
        occurs(message, *isaTooOld) && target <= "sm_80" ? "7.0" : ptxVersionFor(target);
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
  Job job = at.ptxJob(target, ptxModule(ptxVersionFor(target), target,
                                        ".extern .func " + at.first + "();\n\n", "kernel",
                                        "  call.uni " + at.first + ", ();\n"));
  if (at.failure.tool == Tool::Nvlink)
    job.commands = {{Role::Ptxas, {"-arch=" + target, "-c", job.source, "-o", "kernel.cubin"}},
                    {Role::Nvlink, {"-arch=" + target, "kernel.cubin", "-o", "output"}}};
  at.add(job);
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

Error inlineAssembly(Synthesis &at) {
  static const LazyRE2 instantiated = {
      R"(instantiated into assembly here\n(?:\s*\d+ \|)?\s*([\w .,:()\[\]+|-]+)\n)"};
  static const LazyRE2 constraint = {R"(constraint '([=+&]*\w+)')"};
  if (std::string line = firstGroup(at.failure.output, *instantiated); !line.empty())
    at.addSource("__global__ void kernel() { asm volatile(\"" + line + "\"); }\n");
  if (std::string letters = firstGroup(at.failure.signature.message, *constraint); !letters.empty())
    at.addSource("__global__ void kernel(int value) { asm volatile(\"\" :" +
                 std::string(StringRef("=+").contains(letters[0]) ? " \"" : ": \"") + letters +
                 "\"(value)); }\n");
  return Error::success();
}

/// The log may not say which compiler it was; any that the toolkit refuses will do.
Error hostCompiler(Synthesis &at) {
  for (const Path &compiler :
       globPaths(at.first == "clang" ? "/usr/bin/clang++-[0-9]*" : "/usr/bin/g++-[0-9]*"))
    at.addSource("__global__ void kernel() {}\n", {"-ccbin", compiler.filename()});
  return Error::success();
}

/// Architectures, options and host compilers are refused whatever the input.
Error emptyInput(Synthesis &at) {
  static const LazyRE2 option = {
      R"([Uu]n(?:known|supported|recognized) (?:option|argument):? '(-?[\w=+-]+)')"};
  const Failure &failure = at.failure;
  std::string flag = failure.command ? "" : firstGroup(failure.signature.message, *option);
  Strings flags = flag.empty() ? Strings() : Strings{flag[0] == '-' ? flag : "-" + flag};
  Role logged = commandOf(failure, failure.command.value_or(Strings())).role;
  if (failure.tool == Tool::Ptxas && (logged == Role::Ptxas || !failure.command))
    at.add(at.ptxJob(at.targets()[0], ".version 8.0\n.target sm_75\n", flags));
  if (logged == Role::Llc || logged == Role::Opt)
    at.add(jobOf(flagsOnly(failure, logged), "kernel.ll", "\n"));
  else if (failure.tool == Tool::Fatbinary && !failure.command && failure.driver != Tool::Clang)
    at.add({{{Role::Fatbinary,
              {"--create=output", (flags.empty() ? "--image" : "-" + flags[0]) +
                                      "=profile=compute_75,file=kernel.ptx"}}},
            "kernel.ptx",
            {{"kernel.ptx", ".version 8.0\n.target sm_75\n"}}});
  else if (logged != Role::Ptxas)
    at.addSource("__global__ void kernel() {}\n", flags);
  return Error::success();
}

/// nvcc words its refusal of an architecture by the flag that named it.
Error refusedByGencode(Synthesis &at) {
  Command flags =
      without(flagsOnly(at.failure, Role::Nvcc), {FlagKind::Architecture, FlagKind::Action});
  at.add(jobOf(
      withFlags(flags, {"-gencode",
                        "arch=compute_" + at.second + ",code=" + at.first + "_" + at.second, "-c"}),
      "kernel.cu", "__global__ void kernel() {}\n"));
  return Error::success();
}

struct Recipe {
  LazyRE2 message; ///< With two groups, either of which may be empty.
  Error (*make)(Synthesis &);
};

// clang-format off
const Recipe recipes[] = {
    {{R"(Unsupported \.version (\d+\.\d+)())"}, newerPtx},
    {{R"((?:Instruction|Feature|Modifier) '([\w.:]+)[^']*' (?:requires|not supported)())"}, missingInstruction},
    {{R"(function '([\w$]+)' uses too much shared data \((\w+) bytes)"}, sharedData},
    {{R"(too much global constant data \((\w+) bytes())"}, constantData},
    {{R"(parameter space overflowed \((\d+) bytes required.*?(?:function (\w+))?$)"}, parameterSpace},
    {{R"(local memory \((\d+)\) exceeds limit \(\d+\)(?: in (?:function )?'?([\w$.]+))?)"}, localMemory},
    {{R"(stack frame size \((\d+)\) exceeds limit \(\d+\)(?: in (?:function )?'?([\w$.]+))?)"}, stackFrame},
    {{R"((?:Undefined reference to|Unresolved extern function) '([\w$]+)'())"}, undefinedPtxSymbol},
    {{R"(undefined (?:hidden |protected )?symbol: ([\w:<>(), *&]+)())"}, undefinedHipSymbol},
    {{R"(Cannot select: intrinsic %(llvm\.[\w.]+)())"}, intrinsicCall},
    // A reserved name belongs to the toolchain; any other that is missing is the user's own.
    {{R"(['"](__\w+)['"] (?:needs target feature|is undefined)())"}, builtinCall},
    {{R"((?:undeclared identifier|unknown builtin) '(__\w+)'())"}, builtinCall},
    {{"()()"}, inlineAssembly},
    {{"()()"}, emptyInput},
    {{R"(Unsupported gpu architecture '(compute|sm)_(\w+)')"}, refusedByGencode},
    {{R"(unsupported (clang|GNU) version())"}, hostCompiler},
};
// clang-format on

} // namespace

Error draftSynthesized(Session &session, const Failure &failure, Drafts &drafts) {
  // Any crash at all would match one that printed nothing of its own.
  if (failure.signature.bare)
    return Error::success();
  Synthesis synthesis = {session, failure, drafts};
  for (const Recipe &recipe : recipes)
    if (occurs(failure.signature.message, *recipe.message, &synthesis.first, &synthesis.second))
      TRY(recipe.make(synthesis));
  return Error::success();
}

} // namespace gpurepro
