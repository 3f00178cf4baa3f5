#include "reproducer/steps/reduce/worker/frontend.h"
#include "reproducer/steps/reduce/worker/graph_builder.h"
#include "reproducer/steps/reduce/worker/operations.h"
#include "reproducer/steps/reduce/worker/program.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Sema/SemaConsumer.h"
#include "clang/Sema/TemplateInstCallback.h"

#include <set>

namespace gpurepro::reducer {
namespace {

using namespace clang;

/// An error in a template is also one of the code that instantiated it, which the notes point at.
class ErrorPlaces : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level >= DiagnosticsEngine::Error) {
      notes.errors.push_back(diagnostic.getLocation());
      messages.push_back(stableMessage(diagnostic));
    } else if (StringRef(
                   diagnostic.getDiags()->getDiagnosticIDs()->getDescription(diagnostic.getID()))
                   .starts_with("in instantiation of")) {
      causes.push_back(diagnostic.getLocation());
    }
  }

  ParseNotes notes;
  std::vector<SourceLocation> causes;
  Strings messages;
};

class CompletionWatcher : public TemplateInstantiationCallback {
public:
  explicit CompletionWatcher(ParseNotes &notes) : notes(notes) {}

  void initialize(const Sema &) override {}
  void finalize(const Sema &) override {}
  void atTemplateEnd(const Sema &, const Sema::CodeSynthesisContext &) override {}
  void atTemplateBegin(const Sema &, const Sema::CodeSynthesisContext &context) override {
    if (context.Kind == Sema::CodeSynthesisContext::Memoization)
      notes.completed.insert(context.Entity);
  }

private:
  ParseNotes &notes;
};

class Analyzer : public SemaConsumer {
public:
  Analyzer(const AnalysisRequest &request, StringRef whole, ErrorPlaces &errors, Analysis &analysis)
      : request(request), whole(whole), errors(errors), analysis(analysis) {}

  void InitializeSema(Sema &sema) override {
    sema.TemplateInstCallbacks.push_back(std::make_unique<CompletionWatcher>(errors.notes));
  }

  void HandleTranslationUnit(ASTContext &context) override {
    size_t start = whole.size() - request.text.size();
    Outline outline(context, whole);
    GraphBuilder builder(outline, errors.notes, start);
    addUses(builder, context);
    addRules(builder, context);
    analysis.graph = builder.finish();
    for (SourceLocation place : llvm::concat<SourceLocation>(errors.notes.errors, errors.causes))
      if (auto token = outline.tokenAt(place); token && outline.tokens.at(*token).begin >= start)
        analysis.errors.push_back(outline.tokens.at(*token).begin - start);
    if (request.probing == Probing::None)
      return;
    std::vector<Decl *> ours;
    for (Decl *declaration : context.getTranslationUnitDecl()->decls())
      if (UnitId id = outline.partAt(declaration->getLocation()); id && !builder.isInPrelude(id))
        ours.push_back(declaration);
    Program program(context, request.text, start, ours);
    analysis.probes = probesOf(program, request.probing, request.hint);
    analysis.opening = openingOf(program);
    analysis.folds = foldsOf(program, ours);
    analysis.narrowings = narrowingsOf(program);
  }

private:
  const AnalysisRequest &request;
  StringRef whole;
  ErrorPlaces &errors;
  Analysis &analysis;
};

} // namespace

Expected<Analysis> answerAnalysis(const AnalysisRequest &request) {
  // Clang lets a system header get away with more.
  std::string whole =
      shims() + "# 1 \"all\" 3\n" +
      (request.dialect.ignoresSides ? "#pragma clang force_cuda_host_device begin\n" : "") +
      withoutGccBuiltins(request.prelude + request.text);
  Analysis analysis;
  ErrorPlaces errors;
  // Where overloads differ by side, the text was preprocessed for the device.
  runFrontend(
      invocationFor(request.dialect, request.dialect.ignoresSides ? Side::Host : Side::Device),
      fileSystemOf(whole), errors, std::make_unique<Analyzer>(request, whole, errors, analysis));

  std::set<std::string> messages(errors.messages.begin(), errors.messages.end());
  analysis.messages = {messages.begin(), messages.end()};
  return analysis;
}

} // namespace gpurepro::reducer
