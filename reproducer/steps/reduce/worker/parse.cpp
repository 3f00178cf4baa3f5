#include "reproducer/steps/reduce/worker/operations.h"
#include "reproducer/steps/reduce/worker/program.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/PrecompiledPreamble.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaConsumer.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace gpurepro::reducer {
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

class Reader : public SemaConsumer {
public:
  Reader(const ParseRequest &request, size_t start, Parsed &parsed)
      : request(request), start(start), parsed(parsed) {}

  void InitializeSema(Sema &given) override { sema = &given; }

  /// Skips the library's function bodies: they take most of the time, and no edit needs them.
  bool shouldSkipFunctionBody(Decl *function) override {
    return request.wanted != Wanted::DeepProbes && !isOurs(function);
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group) {
      auto *function = dyn_cast<FunctionDecl>(declaration);
      auto *variable = dyn_cast<VarDecl>(declaration);
      bool isInstance = function ? function->isTemplateInstantiation()
                                 : variable && variable->getTemplateInstantiationPattern();
      if (!isInstance && isOurs(declaration))
        ours.push_back(declaration);
    }
    return true;
  }

  void HandleTranslationUnit(ASTContext &context) override {
    for (const Decl *declaration : ours)
      findUndefined(declaration);
    if (request.wanted == Wanted::Errors)
      return;
    if (request.wanted == Wanted::Edits) {
      Program program(context, request.text, start, ours);
      for (auto add : {addDeclarationEdits, addInliningEdits, addStatementEdits})
        add(program, parsed.edits);
      std::erase(parsed.edits, Edit());
      return;
    }
    instantiateDeviceMembers(Program(context, request.text, start, ours));
    parsed.probes = probesOf(Program(context, request.text, start, ours), request.hint);
  }

private:
  bool isOurs(const Decl *declaration) const {
    const SourceManager &sources = declaration->getASTContext().getSourceManager();
    auto [file, offset] = sources.getDecomposedExpansionLoc(declaration->getLocation());
    return file == sources.getMainFileID() && offset >= start;
  }

  /// Instantiates device members, since the library bodies that call a functor were skipped.
  void instantiateDeviceMembers(const Program &program) {
    sema->getDiagnostics().setSuppressAllDiagnostics(true);
    for (const CXXRecordDecl *record : program.compiledClasses)
      for (CXXMethodDecl *method : record->methods())
        if (method->hasAttr<CUDADeviceAttr>() && method->isImplicitlyInstantiable())
          sema->InstantiateFunctionDefinition(method->getLocation(), method, /*Recursive=*/true);
  }

  /// Reports undefined device functions, which Clang accepts but ptxas or the linker rejects.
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
  size_t start;
  Parsed &parsed;
  Sema *sema = nullptr;
  std::vector<Decl *> ours;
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

/// Parses as the host side does: it sees device code too, and allows nvcc's built-in variables.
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
    llvm::append_values(args, "amdgcn-amd-amdhsa", "-fhip-new-launch-api", "-x", "hip", "/source");
  else
    llvm::append_values(args, "nvptx64-nvidia-cuda", "-target-sdk-version=12.0", "-x", "cuda",
                        "/source");
  auto invocation = std::make_shared<CompilerInvocation>();
  DiagnosticOptions options;
  DiagnosticsEngine diagnostics(DiagnosticIDs::create(), options, new IgnoringDiagConsumer);
  CompilerInvocation::CreateFromArgs(*invocation, args, diagnostics);
  invocation->getFrontendOpts().SkipFunctionBodies = true;
  invocation->getPreprocessorOpts().UsePredefines = false;
  invocation->getPreprocessorOpts().AllowPCHWithCompilerErrors = true;
  return invocation;
}

using FileSystem = llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>;

FileSystem fileSystemOf(StringRef text) {
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->addFile("/source", 0, llvm::MemoryBuffer::getMemBuffer(text));
  return files;
}

/// Caches one precompiled prelude. Returns null if the key is new and the request has no prelude.
Expected<const PrecompiledPreamble *> precompiled(const ParseRequest &request) {
  static std::string key;
  static std::optional<PrecompiledPreamble> preamble;
  if (key == request.preludeKey)
    return &*preamble;
  if (request.prelude.empty())
    return nullptr;
  DiagnosticOptions options;
  PreambleCallbacks callbacks;
  preamble = TRY(llvm::errorOrToExpected(PrecompiledPreamble::Build(
      *invocationFor(request.isHip), llvm::MemoryBuffer::getMemBuffer(request.prelude).get(),
      PreambleBounds(request.prelude.size(), /*PreambleEndsAtStartOfLine=*/true),
      llvm::makeIntrusiveRefCnt<DiagnosticsEngine>(DiagnosticIDs::create(), options,
                                                   new IgnoringDiagConsumer),
      fileSystemOf(request.prelude), std::make_shared<PCHContainerOperations>(),
      /*StoreInMemory=*/true, "", callbacks)));
  key = request.preludeKey;
  return &*preamble;
}

} // namespace

Expected<Parsed> answerParse(const ParseRequest &request) {
  bool isPrecompiled = !request.preludeKey.empty();
  std::string text = (isPrecompiled ? "" : request.prelude) + request.text;
  std::shared_ptr<CompilerInvocation> invocation = invocationFor(request.isHip);
  FileSystem files = fileSystemOf(text);
  if (isPrecompiled) {
    const PrecompiledPreamble *preamble = TRY(precompiled(request));
    if (!preamble)
      return Parsed{.lacksPrelude = true};
    // The compiler takes ownership of the buffer.
    preamble->OverridePreamble(*invocation, files,
                               llvm::MemoryBuffer::getMemBuffer(text).release());
  }

  Parsed parsed;
  ErrorList errors(parsed.errors);
  CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(files);
  compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
  ReadAction action(std::make_unique<Reader>(request, text.size() - request.text.size(), parsed));
  compiler.ExecuteAction(action);
  llvm::sort(parsed.errors);
  parsed.errors.erase(llvm::unique(parsed.errors), parsed.errors.end());
  return parsed;
}

} // namespace gpurepro::reducer
