// The diagnostics that we know, as one table. The first row that matches a line decides. Most rows
// match anywhere in a line, so that a prefix that we failed to strip does no harm.
#include "reproducer/diagnostics/clue.h"

namespace gpurepro {

// NOLINTNEXTLINE(readability-function-size): it is one table.
const PatternTable<Rule> &ruleTable() {
  using enum Weight;
  using enum FailureKind;
  using enum Vendor;
  static const std::string file = R"((?P<file>(?:[A-Z]:\\[^:(]*|[^\s:("'=]+)))";
  static const std::string place = file + R"(:(?P<line>\d+)(?::\d+)?: )";
  static const std::string edgPlace = file + R"(\((?P<line>\d+)(?:,\d+)?\) ?: )";
  static const std::string clang =
      R"((?:^|[\s/\\])(?:amd)?clang(?:\+\+|-cl)?(?:-[\d.]+)?(?:\.exe)?: )";
  static const std::string death =
      "(?P<death>Segmentation fault|Aborted|Abort trap|Bus error|Killed|"
      "Illegal instruction|Floating point exception|Trace/breakpoint trap)";
  // clang-format off
  static const PatternTable<Rule> table = {
    // Not errors.
    {"error|Error|ERROR|fault|Assert", R"(^\d* *\| |^(?:case|#\s*(?:define|if)|//|\[ +(?:RUN|OK) +\]) )", {Nothing}},
    {"CategoryInfo|FullyQualifiedErrorId", R"(^\+ \w+ +: )", {Nothing}}, // PowerShell quotes a line, shortened.
    {"Process completed with", "Process completed with exit code", {Nothing}},
    // What pip, cargo, Nix and rpmbuild put around any failure.
    {"error: ", "^error: (?:subprocess-exited|legacy-install|metadata-generation|failed to run custom build|builder for|Bad exit status from)", {Nothing}},
    {"Pipeline failed while", R"((?:)" + place + R"(note: )?(?P<message>Pipeline failed while executing \[.*?\])(?:: repro|$))",
     {Summary, Error, Stage::Mlir}},
    {"launch: error: ", "^launch: error: ", {Cause, Runtime, Stage::Launch}},
    {"warning|note:|remark", R"(^\S*(?:[:)] ?|ptxas |nvlink |nvcc )(?:warning|note|remark)(?: #[\w-]+| C\d+)? *: )", {Nothing}},

    // Who was running.
    {"XlaRuntimeError|JaxRuntimeError|xla/service/gpu|xla/stream_executor", R"((?:Xla|Jax)RuntimeError|\b[EF]\d* .*xla/(?:service/gpu|stream_executor))",
     {.weight = Context, .driver = Tool::Xla}},
    {"Triton project|Triton PTX|PTXAS error|triton.compiler.errors", "Triton pro|Triton PTX|PTXAS error|triton.compiler.errors",
     {.weight = Context, .driver = Tool::Triton}},
    {"Assertion ", R"([Tt]riton.*: Assertion [`'].*' failed)", {.weight = Context, .driver = Tool::Triton}},
    {"amd/compiler.py", R"(triton/backends/amd/compiler\.py.*\bin make_)", {.weight = Context, .driver = Tool::Triton, .vendor = Rocm}},
    {"nvidia/compiler.py", R"(triton/backends/nvidia/compiler\.py.*\bin make_)", {.weight = Context, .driver = Tool::Triton}},
    {".amdgcn.|_amdgcn_|AMDGPUISD|'AMDGPU|\"AMDGPU|TritonAMDGPU| amdgcn|\"amdgcn", R"(TritonAMDGPU|llvm\.amdgcn\.|__builtin_amdgcn_|AMDGPUISD::|pass .AMDGPU|-triple"? "?amdgcn)", {.weight = Context, .vendor = Rocm}},
    {"m.nvvm|nvptx|NVPTX", R"(llvm\.nvvm\.|NVPTXISD::|pass .NVPTX|-triple"? "?nvptx)", {.weight = Context, .vendor = Cuda}},
    {"/comgr-", R"(/comgr-[\w-]+/input/)", {.weight = Context, .driver = Tool::Hiprtc}},
    {"default_program|__nv_nvrtc", R"((?:default_program|__nv_nvrtc\w+\.h)\(\d+\))", {.weight = Context, .driver = Tool::Nvrtc}},

    // The machine, and the host's linker.
    {"No space left|quota exceeded", "(?P<message>No space left on device|Disk quota exceeded)", {.traits = HostFault}},
    {"not found", R"(^\S*sh: (?:line )?(?:\d+: )?(?P<message>\S*(?:cudafe\+\+|cicc|ptxas|fatbinary|nvlink): (?:command )?not found)$)", {.tool = Tool::Nvcc, .traits = HostFault}},
    {"not found|No such file", R"((?:^(?:\S*sh|\S*make\S*): (?:line )?(?:\d+: )?)(?P<message>\S+: (?:(?:command |Command )?not found|No such file or directory))$)",
     {.traits = HostFault | AnyProgram}},
    {"undefined reference to|multiple definition of|cannot find -l", R"((?P<from>(?:undefined reference to|multiple definition of) [`'\xe2]|cannot find -l))", {.traits = HostFault}},
    {"ld returned|linker command failed", "(?P<from>ld returned|error: linker command failed)", {.weight = Echo, .traits = HostFault | EndsRun}},
    {"error LNK", R"(error (?P<from>LNK\d+))", {.traits = HostFault}},

    // Out of memory.
    {"out of memory|Out of memory|Memory allocation failure|memory exhausted|bad_alloc",
     R"((?:LLVM ERROR: |[Cc]atastrophic error ?: |cc1plus: |error in backend: |(?P<tool>ptxas|nvlink|fatbinary) fatal +: |^|what\(\): +))"
     R"((?P<message>[Oo]ut of memory$|out of memory|Memory allocation failure|virtual memory exhausted|std::bad_alloc))", {Cause, OutOfMemory}},
    {"signal terminated program", "(?P<from>" + death + " signal terminated program)", {.weight = Death, .traits = EndsRun}},

    // NVIDIA's tools.
    {"Ptx assembly aborted", "(?P<from>Ptx assembly aborted)", {.weight = Echo, .tool = Tool::Ptxas, .traits = EndsRun}},
    {"' died ", R"~((?P<from>'"?(?:[^']*[/\\])?(?P<tool>[\w+.-]+)"?' died (?:due to signal (?P<signal>\d+)|with status (?P<death>0x\w+))))~",
     {.weight = Death, .driver = Tool::Nvcc, .traits = EndsRun}},
    {"' core dumped", "(?P<from>'[^']+' core dumped)", {.weight = Echo, .driver = Tool::Nvcc, .traits = EndsRun}},
    {"ptxas", R"(ptxas(?:-blackwell|\.exe)? (?:(?P<file>application ptx input|\S+), line (?P<line>\d+); )?(?:error|fatal) *: (?P<from>(?:\(C\d+\) )?Internal (?:[Cc]ompiler )?[Ee]rror))",
     {.kind = Crash, .tool = Tool::Ptxas}},
    {"ptxas fatal", "ptxas fatal *: ", {.tool = Tool::Ptxas, .traits = EndsRun}},
    {"ptxas", R"(ptxas(?:-blackwell|\.exe)? (?:(?P<file>application ptx input|[A-Z]:[^,]+|\S+), line (?P<line>\d+); )?(?:error|fatal) *: )", {.tool = Tool::Ptxas}},
    {"nvlink|fatbinary", R"(\b(?P<tool>nvlink|fatbinary)(?:\.exe)? (?:error|fatal) *: )", {}},
    {"nvFatbin error", "nvFatbin error: ", {.tool = Tool::Fatbinary}},
    {"nvcc fatal|nvcc error", "nvcc (?:fatal|error) *: ", {.stage = Stage::Driver, .tool = Tool::Nvcc, .traits = EndsRun}},
    {"nvrtc: error", "nvrtc: error: ", {.tool = Tool::Nvrtc}},
    {"Internal Compiler Error", "(?:" + edgPlace + R"()?[Ee]rror ?: (?P<from>Internal Compiler Error \())",
     {.kind = Crash, .stage = Stage::Cicc, .tool = Tool::Cicc, .traits = EndsRun}},
    {"Broken module found", R"((?:^|\s)[Ee]rror: (?P<from>Broken module found))", {.kind = Crash, .stage = Stage::Cicc, .tool = Tool::Cicc, .traits = EndsRun}},
    {"<unnamed>: parse", "<unnamed>: (?P<from>parse )", {.stage = Stage::Cicc, .tool = Tool::Cicc}},
    {"internal error|Internal error", "(?:" + edgPlace + "internal error|^Internal error) ?: ", {.kind = Crash}},
    {"detected in the compilation", R"~((?P<from>\d+ (?:catastrophic )?errors? (?:and \d+ catastrophic errors? )?detected in the compilation of "(?P<source>[^"]+)"))~",
     {.weight = Echo, .vendor = Cuda, .traits = EndsRun}},
    {"error C", edgPlace + R"((?:fatal )?error (?P<from>C\d{4}))", {}},
    {": error|: Error|: catastrophic", edgPlace + R"((?:catastrophic error|[Ee]rror)(?: #[\w-]+)? ?: )", {}},
    {"Command-line error|Catastrophic error", R"((?:Command-line|Catastrophic) error(?: #\d+)?: )", {.vendor = Cuda}},

    // Libraries that compile at run time, and TensorFlow's kernel generators.
    {"exited with non-zero error code", R"((?P<from>(?P<tool>[\w-]+) exited with non-zero error code (?P<wait>-?\d+)))", {Echo}},
    {"`ptxas` raised|`ptxas` failed|Internal Triton PTX", R"((?P<from>`ptxas` (?:raised (?P<death>SIG\w+)|failed with error code (?:-(?P<signal>\d+)|(?P<exit>\d+)))|Internal Triton PTX codegen error))",
     {.weight = Echo, .tool = Tool::Ptxas, .driver = Tool::Triton}},
    {"PassManager::run failed", "(?P<message>PassManager::run failed)", {.weight = Echo, .driver = Tool::Triton, .traits = EndsRun}},
    {"Failures have been detected", "(?:" + place + ")?error: (?P<from>Failures have been detected)", {Echo, Error, Stage::Mlir}},
    {"NVRTC_ERROR|nvrtc compilation failed|NVRTCError", R"((?P<from>NVRTC_ERROR_[A-Z_]+|nvrtc compilation failed))", {.weight = Echo, .driver = Tool::Nvrtc}},
    {"HIPRTC_ERROR|hiprtc compilation failed", R"((?P<from>HIPRTC_ERROR_[A-Z_]+|hiprtc compilation failed))", {.weight = Echo, .driver = Tool::Hiprtc}},
    {"Failure when generating HSACO|execute fail", R"((?P<from>Failure when generating HSACO|ld\.lld(?: \(in-process\))? execute fail))", {.weight = Summary, .vendor = Rocm}},
    {"_to_kernel.cc:", R"(\bE\d* .*\b(?P<driver>(?:hlo|tf)_to_kernel)\.cc:\d+\] (?:[A-Z_]+: |Internal: )?)", {.weight = Echo, .traits = EndsRun}},
    {"bitcode module|unable to find ld.lld", "(?P<from>bitcode module (?:is required by this HLO|not found at)|unable to find ld.lld in PATH)", {.vendor = Rocm}},
    {"libdevice |suitable version of|PTX compilation|is too old for|ptxas too old|Failed to launch ptxas|Failed to launch fatbinary",
     R"((?:[Ee]rror: |\b[EF]\d* .*\] |[A-Z]{7}: )(?:[A-Z_]+: )?(?P<from>libdevice (?:is required by this HLO|not found at)|Couldn't find a suitable version of (?:ptxas|fatbinary|nvlink)|)"
     R"(No PTX compilation provider|(?:Linked libnvptxcompiler|Loaded PTX assembler) is too old|\S+ ptxas too old|Failed to launch (?:ptxas|fatbinary)))", {.driver = Tool::Xla, .vendor = Cuda}},
    {"PTX compilation failed", "(?P<from>PTX compilation failed with error code)", {.weight = Echo, .tool = Tool::Ptxas, .driver = Tool::Xla}},
    {"invocation failed", "(?P<from>`(?P<tool>ptxas|fatbinary)` invocation failed)", {Echo}},

    {"OutOfResources", "OutOfResources: (?P<from>out of resource)", {.driver = Tool::Triton}},

    // Clang and LLVM.
    {"error in backend|LLVM ERROR", "(?P<lead>error in backend: )|LLVM ERROR: ", {Cause, Crash, Stage::LlvmCodegen}},
    {"Assertion ", R"((?P<message>Assertion [`'].*' failed))", {Cause, Crash}},
    {"UNREACHABLE executed", "(?P<from>UNREACHABLE executed)", {Cause, Crash}},
    {"Check failed", R"(\bF\d* .*\] (?P<from>Check failed))", {Cause, Crash}},
    {"internal compiler error", "(?:" + place + ")?(?P<from>internal compiler error: )", {Cause, Crash}},
    {"PLEASE submit a bug|Stack dump:", "(?P<message>PLEASE submit a bug report|Stack dump:)", {Echo, Crash}},
    {"unable to execute command", "(?P<message>unable to execute command: " + death + ")", {Death}},
    {"amdgcn-link command", R"((?P<from>amdgcn-link command failed (?:with exit code (?P<exit>\d+))?))", {.weight = Echo, .tool = Tool::Lld, .driver = Tool::Clang, .vendor = Rocm, .traits = EndsRun}},
    {" command failed", R"(error: (?P<message>(?P<tool>[\w+-]+)(?: frontend)? command failed (?:with exit code (?P<exit>\d+)|due to signal)))",
     {.weight = Echo, .driver = Tool::Clang, .traits = EndsRun}},
    // Clang's CUDA says this too, but nearly always shows its command.
    {"error generated|errors generated", R"((?P<from>\d+ errors? generated when compiling for host))",
     {.weight = Echo, .driver = Tool::Clang, .vendor = Rocm, .traits = EndsRun}},
    {"error generated|errors generated", R"((?P<from>\d+ errors? generated(?: when compiling for (?P<arch>(?:gfx|sm_)[\w-]+))?\.))", {.weight = Echo, .driver = Tool::Clang, .traits = EndsRun}},
    {"too many errors emitted", "(?P<from>too many errors emitted)", {Echo}},
    {"bundler", R"(clang-offload-bundler(?:-\d+)?(?:\.exe)?: (?:error: )?)", {.tool = Tool::Bundler}},
    // Code generation at link time fails just as it does in llc, so its stage is left open.
    {"lld: error|lld-1|lld-2", R"(\blld(?:-\d+)?: error: (?:)" + place + R"((?:in function .*?\): )?|(?P<from>(?:local memory|stack frame size) \()))", {.tool = Tool::Lld}},
    {"lld: error|lld-1|lld-2", R"(\blld(?:-\d+)?: error: )", {.stage = Stage::Lld, .tool = Tool::Lld}},
    {"error: ", clang + R"((?:fatal )?error: (?P<from>(?:cannot find|[Uu]nsupported|invalid) (?:ROCm|HIP|target ID)))", {.stage = Stage::Driver, .tool = Tool::Clang, .vendor = Rocm}},
    {"error: ", clang + R"((?:fatal )?error: (?P<from>(?:cannot find|[Uu]nsupported) (?:CUDA|libdevice)|GPU arch sm_))", {.stage = Stage::Driver, .tool = Tool::Clang, .vendor = Cuda}},
    {"error: ", clang + "(?:fatal )?error: ", {.tool = Tool::Clang}},
    {"error: ", R"((?:^|\s)error: (?:[^\s:]+: )?)" + place + R"((?:error: |in function .*?\): )?)", {}},
    {"error: ", place + R"((?:fatal )?error: (?:#error )?)", {}},
    {"error: ", R"~(loc\((?:[^"]*"(?P<file>[^"]+)":(?P<line>\d+))?.*\): error: )~", {.stage = Stage::Mlir}},
    {"error: ", R"(^(?:\S*[/\\])?(?P<tool>[\w+.<>-]+(?: line>)?): (?:fatal )?error: )", {.traits = Unlocated}},

    // Loading a kernel at run time.
    {"no kernel image|unsupported toolchain|PTX JIT comp|kernel image is invalid|invalid device function|named symbol not|shared object initialization",
     "(?:HIP|hip|ROCm).*(?P<message>no kernel image is available for execution on the device|invalid device function|device kernel image is invalid|shared object initialization failed)",
     {Cause, Runtime, Stage::Launch, Tool::HipRuntime}},
    {"hipError", R"((?P<message>hipError(?:NoBinaryForGpu|InvalidDeviceFunction|InvalidImage|InvalidKernelFile|SharedObjectInitFailed)\b(?:: [^"]*)?))",
     {Cause, Runtime, Stage::Launch, Tool::HipRuntime}},
    {"no kernel image|unsupported toolchain|PTX JIT comp|kernel image is invalid|invalid device function|named symbol not|in-memory CUBIN",
     "(?P<message>no kernel image is available for execution on the device|the provided PTX was compiled with an unsupported toolchain|"
     "a PTX JIT compilation failed|device kernel image is invalid|invalid device function|named symbol not found|Failed to load in-memory CUBIN)",
     {Cause, Runtime, Stage::Launch, Tool::CudaRuntime}},
    {"CUDA_ERROR_|cudaError", R"((?P<message>CUDA_ERROR_(?:NO_BINARY_FOR_GPU|INVALID_PTX|UNSUPPORTED_PTX_VERSION|INVALID_IMAGE)|)"
     R"(cudaError(?:NoKernelImageForDevice|InvalidPtx|UnsupportedPtxVersion|InvalidDeviceFunction|InvalidKernelImage))\b)",
     {Summary, Runtime, Stage::Launch, Tool::CudaRuntime}},

    // What a shell prints, and what any program might.
    {"Segmentation fault|Aborted|Abort trap|Bus error|Killed|Illegal instruction|Floating point exc|Trace/break",
     R"((?:^|sh: (?:line \d+: )? *\d+ |: line \d+: +\d+ ))" + ("(?P<message>" + death) + R"()(?:: \d+)?(?: +\(core dumped\))?(?:$| +(?P<tool>\S+)))",
     {.weight = Death, .traits = EndsRun | AnyProgram}},
    {"Compile terminated by", R"(sccache: (?P<from>Compile terminated by signal (?P<signal>\d+)))", {.weight = Death, .traits = EndsRun}},
    {"error: |Error: ", R"(^(?:fatal )?[Ee]rror: )", {.traits = Unlocated | AnyProgram}},
  };
  // clang-format on
  return table;
}

} // namespace gpurepro
