#include "reproducer/reduce/worker/operations.h"
#include "reproducer/reduce/worker/program.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace gpurepro {
namespace {

using namespace clang;

class ErrorList : public DiagnosticConsumer {
public:
  explicit ErrorList(Strings &errors) : errors(errors) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level < DiagnosticsEngine::Error)
      return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    // A lambda's or unnamed type's position changes with every edit.
    errors.push_back(message.str().split(" at ").first.str());
  }

private:
  Strings &errors;
};

class Reader : public ASTConsumer {
public:
  Reader(const ParseRequest &request, Parsed &parsed) : request(request), parsed(parsed) {}

  /// The bodies of a library's functions are most of its cost, and no edit depends on them.
  bool shouldSkipFunctionBody(Decl *function) override { return !isOurs(function); }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group)
      if (isOurs(declaration))
        ours.push_back(declaration);
    return true;
  }

  void HandleTranslationUnit(ASTContext &context) override {
    for (const Decl *declaration : ours)
      findUndefined(declaration);
    if (request.wanted == Wanted::Errors)
      return;
    Program program(context, request.text, request.prelude.size());
    if (request.wanted == Wanted::Probes) {
      parsed.probes = probesOf(program, request.hint);
      return;
    }
    for (auto add : {addDeclarationEdits, addInliningEdits, addStatementEdits})
      add(program, parsed.edits);
  }

private:
  bool isOurs(const Decl *declaration) const {
    const SourceManager &sources = declaration->getASTContext().getSourceManager();
    return sources.getFileOffset(sources.getFileLoc(declaration->getLocation())) >=
           request.prelude.size();
  }

  /// Device code has no linker to supply a function, so the stages after ours would refuse it.
  void findUndefined(const Decl *declaration) {
    if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
      if (function->hasAttr<CUDADeviceAttr>() && function->isUsed() && !function->isDefined() &&
          !function->isPureVirtual())
        parsed.errors.push_back("undefined: " + function->getNameAsString());
    } else if (auto *scope = dyn_cast<DeclContext>(declaration)) {
      for (const Decl *inner : scope->decls())
        findUndefined(inner);
    }
  }

  const ParseRequest &request;
  Parsed &parsed;
  std::vector<const Decl *> ours;
};

class ReadAction : public ASTFrontendAction {
public:
  explicit ReadAction(std::unique_ptr<Reader> reader) : reader(std::move(reader)) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::move(reader);
  }

private:
  std::unique_ptr<Reader> reader;
};

/// The host's view, in which device code is parsed too, and nvcc's built-in variables are legal.
std::shared_ptr<CompilerInvocation> invocationFor(bool isHip) {
  std::vector<const char *> args = {"-fsyntax-only",
                                    "-std=gnu++20",
                                    "-triple=" LLVM_HOST_TRIPLE,
                                    "-fcxx-exceptions",
                                    "-fexceptions",
                                    "-ferror-limit",
                                    "0",
                                    "-fno-spell-checking",
                                    "-fno-caret-diagnostics",
                                    "-Wno-everything",
                                    "-Werror=return-type",
                                    "-Werror=missing-declarations",
                                    "-Werror=c++23-extensions",
                                    "-undef",
                                    "-aux-triple"};
  if (isHip)
    llvm::append_values(args, "amdgcn-amd-amdhsa", "-fhip-new-launch-api", "-x", "hip");
  else
    llvm::append_values(args, "nvptx64-nvidia-cuda", "-target-sdk-version=12.0", "-x", "cuda");
  auto invocation = std::make_shared<CompilerInvocation>();
  DiagnosticOptions options;
  DiagnosticsEngine diagnostics(DiagnosticIDs::create(), options, new IgnoringDiagConsumer);
  CompilerInvocation::CreateFromArgs(*invocation, args, diagnostics);
  invocation->getFrontendOpts().SkipFunctionBodies = true;
  invocation->getPreprocessorOpts().UsePredefines = false;
  return invocation;
}

} // namespace

Expected<Parsed> answerParse(const ParseRequest &request) {
  Parsed parsed;
  std::string text = request.prelude + request.text;
  std::shared_ptr<CompilerInvocation> invocation = invocationFor(request.isHip);
  FrontendInputFile &input = invocation->getFrontendOpts().Inputs.front();
  input = FrontendInputFile(llvm::MemoryBufferRef(text, "source"), input.getKind());

  ErrorList errors(parsed.errors);
  CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>());
  compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
  ReadAction action(std::make_unique<Reader>(request, parsed));
  compiler.ExecuteAction(action);
  llvm::sort(parsed.errors);
  parsed.errors.erase(llvm::unique(parsed.errors), parsed.errors.end());
  return parsed;
}

} // namespace gpurepro
