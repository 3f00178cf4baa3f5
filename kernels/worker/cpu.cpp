// Runs a kernel's LLVM IR on the host. Thread positions are read from memory, and math functions
// come from the C library.
#include "backends/launchers/plan.h"
#include "kernels/worker/device_module.h"
#include "kernels/worker/math_library.h"
#include "kernels/worker/operations.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/TargetSelect.h"

namespace gpurepro::kernels {
namespace {

namespace orc = llvm::orc;

/// NVVM's special registers, each with an x, y and z.
constexpr std::array<StringRef, 4> registerNames = {"tid", "ctaid", "ntid", "nctaid"};
using Position = std::array<std::array<uint32_t, 3>, 4>;
enum Register { Thread, Block, BlockSize, GridSize };

std::string entryName(StringRef symbol) { return "entry." + symbol.str(); }

/// Replaces calls of a thread-position intrinsic with loads. Returns false for other functions.
bool readFromMemory(llvm::Function &intrinsic, Position &position) {
  StringRef name = intrinsic.getName();
  if (!name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return false;
  auto [which, axis] = name.split('.');
  const auto *found = llvm::find(registerNames, which);
  if (found == registerNames.end() || !llvm::is_contained({"x", "y", "z"}, axis))
    return false;
  uint32_t *place = &position[found - registerNames.begin()][axis.front() - 'x'];
  for (llvm::User *user : llvm::make_early_inc_range(intrinsic.users())) {
    auto *call = llvm::cast<llvm::Instruction>(user);
    llvm::IRBuilder<> builder(call);
    llvm::Value *address = builder.CreateIntToPtr(
        builder.getInt64(reinterpret_cast<uint64_t>(place)), builder.getPtrTy());
    call->replaceAllUsesWith(builder.CreateLoad(builder.getInt32Ty(), address));
    call->eraseFromParent();
  }
  return true;
}

/// Adds a wrapper that takes the kernel's arguments as an array of 64-bit words.
void addEntry(llvm::Function &kernel) {
  llvm::IRBuilder<> builder(kernel.getContext());
  kernel.setCallingConv(llvm::CallingConv::C);
  auto *entry = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false),
      llvm::GlobalValue::ExternalLinkage, entryName(kernel.getName()), kernel.getParent());
  builder.SetInsertPoint(llvm::BasicBlock::Create(kernel.getContext(), "", entry));
  std::vector<llvm::Value *> arguments;
  for (llvm::Argument &parameter : kernel.args())
    arguments.push_back(builder.CreateLoad(
        parameter.getType(),
        builder.CreateConstGEP1_32(builder.getInt64Ty(), entry->getArg(0), parameter.getArgNo())));
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
}

/// Conversions that host code may call for 16-bit floats. A static program does not export them.
orc::SymbolMap halfConversions(orc::LLJIT &jit) {
  orc::SymbolMap symbols;
  auto add = [&](const char *name, auto *function) {
    symbols[jit.mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(function),
                                          llvm::JITSymbolFlags::Exported};
  };
  add("__extendhfsf2", +[](_Float16 x) { return static_cast<float>(x); });
  add("__truncsfhf2", +[](float x) { return static_cast<_Float16>(x); });
  add("__truncdfhf2", +[](double x) { return static_cast<_Float16>(x); });
  return symbols;
}

Error adapt(llvm::Module &module, orc::LLJIT &jit, Position &position) {
  orc::SymbolMap library = halfConversions(jit);
  for (llvm::Function *function : llvm::to_vector(llvm::make_pointer_range(module))) {
    StringRef name = function->getName();
    if (!function->isDeclaration()) {
      if (function->hasKernelCallingConv())
        addEntry(*function);
    } else if (auto math = MathFunction::parse(name)) {
      library[jit.mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(math->hostAddress()),
                                            llvm::JITSymbolFlags::Exported};
    } else if (!readFromMemory(*function, position) &&
               (!function->isIntrinsic() || function->isTargetIntrinsic())) {
      return unavailable("the kernel calls " + name.str() + ", which has no twin on the CPU");
    }
  }
  module.setDataLayout(jit.getDataLayout());
  module.setTargetTriple(jit.getTargetTriple());
  return jit.getMainJITDylib().define(orc::absoluteSymbols(library));
}

Expected<std::unique_ptr<orc::LLJIT>> compile(const RunOnCpuRequest &request, Position &position) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  DeviceModule device = TRY(readDeviceModule(request.mlir, TRY(Architecture::parse(request.arch))));
  // `adapt` knows NVVM's intrinsics, so a ROCDL module is converted first.
  TRY(retarget(device.module, Vendor::Cuda));
  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module = TRY(translate(device, *context));
  // Compile without optimization, so that the reference shares no optimizer bug with the GPU code.
  orc::JITTargetMachineBuilder host = TRY(orc::JITTargetMachineBuilder::detectHost());
  host.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
  auto jit = TRY(orc::LLJITBuilder().setJITTargetMachineBuilder(host).create());
  TRY(adapt(*module, *jit, position));
  TRY(jit->addIRModule({std::move(module), std::move(context)}));
  return jit;
}

} // namespace

Expected<std::string> answerRunOnCpu(const RunOnCpuRequest &request) {
  std::optional<launcher::Plan> plan = launcher::Plan::parse(request.plan);
  if (!plan)
    return failed("the worker cannot read the plan", "rebuild gpurepro");
  std::vector<char> inputs;
  TRY(llvm::decodeBase64(request.inputs, inputs));
  std::vector<char> outputs(plan->outputBytes, launcher::guardByte);
  Position position = {{{0, 0, 0}, {0, 0, 0}, {1, 1, 1}, {1, 1, 1}}};
  std::unique_ptr<orc::LLJIT> jit = TRY(compile(request, position));
  for (const launcher::KernelLaunch &launch : plan->launches) {
    auto *entry = TRY(jit->lookup(entryName(launch.symbol))).toPtr<void(const uint64_t *)>();
    std::vector<uint64_t> words;
    for (const launcher::Argument &argument : launch.arguments) {
      const char *base = argument.kind == launcher::Argument::Input    ? inputs.data()
                         : argument.kind == launcher::Argument::Output ? outputs.data()
                                                                       : nullptr;
      words.push_back(reinterpret_cast<uint64_t>(base) + argument.value);
    }
    position[BlockSize][0] = launch.block;
    position[GridSize][0] = launch.grid;
    for (position[Block][0] = 0; position[Block][0] < launch.grid; ++position[Block][0])
      for (position[Thread][0] = 0; position[Thread][0] < launch.block; ++position[Thread][0])
        entry(words.data());
  }
  return llvm::encodeBase64(outputs);
}

} // namespace gpurepro::kernels
