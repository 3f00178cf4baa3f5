#include "kernels/worker/codegen.h"
#include "kernels/worker/operations.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"

#include <re2/re2.h>

namespace gpurepro::kernels {
namespace {

using llvm::Type;
using llvm::Intrinsic::IITDescriptor;
using Types = std::vector<Type *>;

constexpr unsigned globalSpace = 1;

/// One piece of an overload's suffix: `i32`, `v2bf16`, `p3`.
Type *parseMangled(const std::string &piece, llvm::LLVMContext &context) {
  static const RE2 form(R"((?:v([1-9]\d?))?(i|f|bf|p)(\d{1,3}))");
  std::string lanes;
  std::string kind;
  unsigned number = 0;
  if (!RE2::FullMatch(piece, form, &lanes, &kind, &number))
    return nullptr;
  Type *type = kind == "p"    ? llvm::PointerType::get(context, number)
               : kind == "i"  ? Type::getIntNTy(context, std::max(number, 1U))
               : kind == "bf" ? Type::getBFloatTy(context)
               : number == 16 ? Type::getHalfTy(context)
               : number == 32 ? Type::getFloatTy(context)
                              : Type::getDoubleTy(context);
  return lanes.empty() ? type : llvm::FixedVectorType::get(type, std::stoi(lanes));
}

/// For each overloaded type, the manglings to try, likeliest first.
std::vector<Strings> overloadChoices(llvm::Intrinsic::ID id) {
  llvm::SmallVector<IITDescriptor> descriptors;
  llvm::Intrinsic::getIntrinsicInfoTableEntries(id, descriptors);
  const std::map<IITDescriptor::ArgKind, Strings> byKind = {
      {IITDescriptor::AK_Any, {"i32", "f32", "v2f16", "i64"}},
      {IITDescriptor::AK_AnyInteger, {"i32", "i64", "v2i32", "v4i32"}},
      {IITDescriptor::AK_AnyFloat, {"f32", "v8f32", "v16f16", "v8f16", "f64"}},
      {IITDescriptor::AK_AnyVector, {"v4f32", "v8i32", "v2f16"}},
      {IITDescriptor::AK_AnyPointer, {"p1", "p3", "p0"}}};
  std::vector<Strings> choices;
  for (const IITDescriptor &descriptor : descriptors)
    if (descriptor.Kind == IITDescriptor::VecOfAnyPtrsToElt)
      choices.push_back({"v4p1"});
    else if (descriptor.Kind == IITDescriptor::Argument &&
             byKind.contains(descriptor.getArgumentKind()))
      choices.push_back(byKind.at(descriptor.getArgumentKind()));
  return choices;
}

std::vector<Types> overloadsToTry(llvm::Intrinsic::ID id, StringRef suffix,
                                  llvm::LLVMContext &context) {
  std::vector<Strings> choices = overloadChoices(id);
  Types named;
  for (const std::string &piece : splitList(suffix, '.'))
    named.push_back(parseMangled(piece, context));
  if (named.size() == choices.size() && !llvm::is_contained(named, nullptr))
    return {named};
  std::vector<Types> all = {{}};
  for (const Strings &manglings : choices) {
    std::vector<Types> longer;
    for (const Types &start : all)
      for (const std::string &mangling : manglings)
        longer.emplace_back(start).push_back(parseMangled(mangling, context));
    constexpr size_t most = 16;
    longer.resize(std::min(longer.size(), most));
    all = longer;
  }
  return all;
}

/// Returns null if LLVM's verifier rejects the call. `constant` fills the immediate operands.
std::unique_ptr<llvm::Module> makeCaller(llvm::Intrinsic::ID id, const Types &overloads,
                                         const llvm::Triple &triple, unsigned constant,
                                         llvm::LLVMContext &context) {
  auto module = std::make_unique<llvm::Module>("", context);
  module->setTargetTriple(triple);
  llvm::Function *intrinsic = llvm::Intrinsic::getOrInsertDeclaration(module.get(), id, overloads);
  llvm::IRBuilder<> builder(context);
  auto *kernel = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {builder.getPtrTy(globalSpace)}, false),
      llvm::GlobalValue::ExternalLinkage, "kernel", *module);
  kernel->setCallingConv(triple.isNVPTX() ? llvm::CallingConv::PTX_Kernel
                                          : llvm::CallingConv::AMDGPU_KERNEL);
  llvm::Value *memory = kernel->getArg(0);
  memory->setName("memory");
  builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", kernel));
  std::vector<llvm::Value *> operands;
  for (llvm::Argument &parameter : intrinsic->args()) {
    Type *type = parameter.getType();
    if (!type->isSized())
      return nullptr;
    if (!parameter.hasAttribute(llvm::Attribute::ImmArg))
      operands.push_back(builder.CreateLoad(type, memory, /*isVolatile=*/true));
    else if (type->isIntegerTy() && !type->isIntegerTy(1))
      operands.push_back(llvm::ConstantInt::get(type, constant));
    else
      operands.push_back(llvm::Constant::getNullValue(type));
  }
  llvm::Value *result = builder.CreateCall(intrinsic, operands);
  if (result->getType()->isSized())
    builder.CreateStore(result, memory, /*isVolatile=*/true);
  builder.CreateRetVoid();
  return llvm::verifyModule(*module) ? nullptr : std::move(module);
}

} // namespace

Expected<Strings> answerIntrinsicCall(const IntrinsicCallRequest &request) {
  StringRef name = StringRef(request.name).ltrim("%@");
  llvm::Intrinsic::ID id = name.starts_with("llvm.") ? llvm::Intrinsic::lookupIntrinsicID(name) : 0;
  if (id == llvm::Intrinsic::not_intrinsic)
    return unavailable("gpurepro's " + workerRelease() + " has no intrinsic " + name.str());
  llvm::Triple triple(name.starts_with("llvm.nvvm.") ? "nvptx64-nvidia-cuda" : "amdgcn-amd-amdhsa");
  StringRef suffix = name.drop_front(llvm::Intrinsic::getBaseName(id).size()).ltrim('.');
  llvm::LLVMContext context;
  Strings modules;
  for (const Types &overloads : overloadsToTry(id, suffix, context))
    for (unsigned constant : {0, 1, 4})
      if (auto module = makeCaller(id, overloads, triple, constant, context)) {
        std::string text = printPortably(*module);
        modules.push_back(text);
        if (RE2::GlobalReplace(&text, R"(\bbfloat\b)", "i16") > 0)
          modules.push_back(text);
        break;
      }
  if (modules.empty())
    return unavailable("gpurepro cannot make up operands for " + name.str());
  return modules;
}

} // namespace gpurepro::kernels
