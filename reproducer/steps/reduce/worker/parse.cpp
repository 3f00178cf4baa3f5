#include "reproducer/steps/reduce/worker/operations.h"
#include "reproducer/steps/reduce/worker/program.h"

#include "reproducer/steps/reduce/worker/frontend.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Frontend/PrecompiledPreamble.h"
#include "clang/Serialization/PCHContainerOperations.h"

namespace gpurepro::reducer {
namespace {

using namespace clang;

class ErrorList : public DiagnosticConsumer {
public:
  explicit ErrorList(Strings &errors) : errors(errors) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level >= DiagnosticsEngine::Error)
      errors.push_back(stableMessage(diagnostic));
  }

private:
  Strings &errors;
};

class Reader : public ASTConsumer {
public:
  Reader(const ParseRequest &request, size_t start, Parsed &parsed)
      : request(request), start(start), parsed(parsed) {}

  /// Skips the library's function bodies: they take most of the time, and no edit needs them.
  bool shouldSkipFunctionBody(Decl *function) override { return !isOurs(function); }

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
    Program program(context, request.text, start, ours);
    for (auto add : {addDeclarationEdits, addInliningEdits, addStatementEdits})
      add(program, parsed.edits);
    std::erase(parsed.edits, Edit());
  }

private:
  bool isOurs(const Decl *declaration) const {
    const SourceManager &sources = declaration->getASTContext().getSourceManager();
    auto [file, offset] = sources.getDecomposedExpansionLoc(declaration->getLocation());
    return file == sources.getMainFileID() && offset >= start;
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

  std::vector<Decl *> ours;
};

/// Parses as the host side does: it sees device code too, and allows nvcc's built-in variables.
std::shared_ptr<CompilerInvocation> checkingInvocation(const Dialect &dialect) {
  std::shared_ptr<CompilerInvocation> invocation = invocationFor(dialect, Side::Host);
  invocation->getFrontendOpts().SkipFunctionBodies = true;
  llvm::append_values(invocation->getDiagnosticOpts().Warnings, "error=return-type",
                      "error=missing-declarations", "error=c++23-extensions");
  return invocation;
}

std::string preludeOf(const ParseRequest &request) {
  return shims() + withoutGccBuiltins(request.prelude);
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
  std::string prelude = preludeOf(request);
  preamble = TRY(llvm::errorOrToExpected(PrecompiledPreamble::Build(
      *checkingInvocation(request.dialect), llvm::MemoryBuffer::getMemBuffer(prelude).get(),
      PreambleBounds(prelude.size(), /*PreambleEndsAtStartOfLine=*/true),
      llvm::makeIntrusiveRefCnt<DiagnosticsEngine>(DiagnosticIDs::create(), options,
                                                   new IgnoringDiagConsumer),
      fileSystemOf(prelude), std::make_shared<PCHContainerOperations>(),
      /*StoreInMemory=*/true, "", callbacks)));
  key = request.preludeKey;
  return &*preamble;
}

} // namespace

Expected<Parsed> answerParse(const ParseRequest &request) {
  bool isPrecompiled = !request.preludeKey.empty();
  std::string text = (isPrecompiled ? "" : preludeOf(request)) + withoutGccBuiltins(request.text);
  std::shared_ptr<CompilerInvocation> invocation = checkingInvocation(request.dialect);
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
  runFrontend(invocation, files, errors,
              std::make_unique<Reader>(request, text.size() - request.text.size(), parsed));
  llvm::sort(parsed.errors);
  parsed.errors.erase(llvm::unique(parsed.errors), parsed.errors.end());
  return parsed;
}

} // namespace gpurepro::reducer
