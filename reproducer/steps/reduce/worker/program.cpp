#include "reproducer/steps/reduce/worker/program.h"

#include "reproducer/steps/reduce/text/statements.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

namespace gpurepro::reducer {

using namespace clang;

class Program::Indexer : public DynamicRecursiveASTVisitor {
public:
  enum class View { Written, Compiled };

  Indexer(Program &program, View view) : program(program), written(view == View::Written) {
    ShouldVisitTemplateInstantiations = !written;
  }

  bool TraverseDecl(Decl *declaration) override {
    auto *inner = dyn_cast_if_present<FunctionDecl>(declaration);
    llvm::SaveAndRestore scope(function, inner ? inner : function);
    return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitNamedDecl(NamedDecl *declaration) override {
    if (declaration->isImplicit() || !program.runOf(declaration->getLocation()))
      return true;
    if (written)
      program.declarations.push_back(declaration);
    else if (!declaration->isTemplated() && !declaration->isInvalidDecl())
      addCompiled(declaration);
    return true;
  }

  bool VisitStmt(Stmt *statement) override {
    auto *lambda = dyn_cast<LambdaExpr>(statement);
    if (!written && lambda && !lambda->getCallOperator()->isTemplated())
      addCompiled(lambda->getCallOperator());
    if (FunctionTemplateDecl *generic =
            !written && lambda ? lambda->getDependentCallOperator() : nullptr)
      for (FunctionDecl *instance : generic->specializations())
        addCompiled(instance);
    if (!written || !program.runOf(statement))
      return true;
    program.statements.push_back({statement, function});
    if (auto *use = dyn_cast<DeclRefExpr>(statement))
      program.uses[use->getDecl()->getCanonicalDecl()].push_back(use);
    return true;
  }

  bool VisitTypeLoc(TypeLoc type) override {
    if (written)
      program.types.push_back(type);
    return true;
  }

private:
  void addCompiled(NamedDecl *declaration) {
    if (auto *one = dyn_cast<FunctionDecl>(declaration);
        one && one->doesThisDeclarationHaveABody() && one->getBody() && !one->isDefaulted())
      program.compiledFunctions.push_back(one);
    if (auto *one = dyn_cast<CXXRecordDecl>(declaration);
        one && one->isThisDeclarationADefinition())
      program.compiledClasses.push_back(one);
  }

  Program &program;
  bool written;
  FunctionDecl *function = nullptr;
};

Program::Program(ASTContext &context, StringRef text, size_t start, llvm::ArrayRef<Decl *> topLevel)
    : context(context), tokens(text), start(start) {
  for (size_t index = 0; index < tokens.size(); ++index)
    if (tokens.isWord(index))
      mentions[tokens[index]].push_back(index);
  for (Indexer::View view : {Indexer::View::Written, Indexer::View::Compiled})
    for (Decl *declaration : topLevel)
      Indexer(*this, view).TraverseDecl(declaration);
}

std::optional<Run> Program::runOf(SourceRange range) const {
  const SourceManager &sources = context.getSourceManager();
  if (range.isInvalid())
    return std::nullopt;
  CharSourceRange letters =
      Lexer::getAsCharRange(sources.getExpansionRange(range), sources, context.getLangOpts());
  auto [file, begin] = sources.getDecomposedLoc(letters.getBegin());
  size_t end = sources.getFileOffset(letters.getEnd());
  if (file != sources.getMainFileID() || begin < start || end <= begin)
    return std::nullopt;
  Run run = {tokens.indexAt(begin - start), tokens.indexAt(end - 1 - start) + 1};
  return run.end <= tokens.size() ? std::optional(run) : std::nullopt;
}

std::optional<Run> Program::runOf(const Stmt *statement) const {
  return statement ? runOf(statement->getSourceRange()) : std::nullopt;
}

std::optional<Run> Program::wholeStatement(const Stmt *statement) const {
  std::optional<Run> run = runOf(statement);
  if (run && !isa<CompoundStmt>(statement) && tokens[run->end] == ";" &&
      tokens[run->end - 1] != ";")
    ++run->end;
  return run;
}

std::optional<Run> Program::wholeDeclaration(const Decl *declaration) const {
  std::optional<Run> name = runOf(declaration->getLocation());
  if (!name)
    return std::nullopt;
  size_t first = name->first;
  auto endsAnother = [&](size_t index) {
    return llvm::is_contained({";", "}", ":"}, tokens[index]) || tokens.opens(index) ||
           tokens.is(index, TokenKind::Directive);
  };
  while (first > 0 && !endsAnother(first - 1))
    first = tokens.at(first - 1).partner;
  if (tokens[first - 1] == "(")
    return std::nullopt;
  return readStatement(tokens, first, tokens.size()).run;
}

std::string Program::textOf(Run run, Edit patches) const {
  Patch whole = replacing(tokens, run);
  std::erase_if(patches, [&](const Patch &patch) {
    return patch.begin < whole.begin || patch.end > whole.end;
  });
  for (Patch &patch : patches) {
    patch.begin -= whole.begin;
    patch.end -= whole.begin;
  }
  return patched(textOf(run), std::move(patches));
}

llvm::ArrayRef<size_t> Program::mentionsOf(StringRef name) const {
  auto found = mentions.find(name);
  return found == mentions.end() ? llvm::ArrayRef<size_t>() : llvm::ArrayRef(found->second);
}

llvm::ArrayRef<const DeclRefExpr *> Program::usesOf(const Decl *declaration) const {
  auto found = uses.find(declaration->getCanonicalDecl());
  return found == uses.end() ? llvm::ArrayRef<const DeclRefExpr *>()
                             : llvm::ArrayRef(found->second);
}

static PrintingPolicy policyOf(const ASTContext &context) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.SuppressTagKeyword = true;
  policy.FullyQualifiedName = true;
  return policy;
}

std::string Program::spell(QualType type, StringRef name) const {
  std::string text = name.str();
  type.getCanonicalType().getAsStringInternal(text, policyOf(context));
  return text;
}

std::string Program::spell(const TemplateArgument &argument) const {
  if (argument.getKind() == TemplateArgument::Pack) {
    Strings items;
    for (const TemplateArgument &item : argument.pack_elements())
      items.push_back(spell(item));
    std::erase(items, "");
    return llvm::join(items, ", ");
  }
  std::string text;
  llvm::raw_string_ostream stream(text);
  argument.print(policyOf(context), stream, /*IncludeType=*/false);
  return text;
}

std::string Program::freshName(std::string wanted) const {
  while (mentions.contains(wanted))
    wanted += '_';
  return wanted;
}

StringRef plainName(const NamedDecl *declaration) {
  return declaration->getIdentifier() ? declaration->getName() : "";
}

bool isKernel(const Decl *declaration) { return declaration->hasAttr<CUDAGlobalAttr>(); }

void walk(const Stmt *root, llvm::function_ref<bool(const Stmt *)> visit) {
  if (root && visit(root))
    for (const Stmt *child : root->children())
      walk(child, visit);
}

std::vector<const ReturnStmt *> returnsIn(const Stmt *body) {
  std::vector<const ReturnStmt *> returns;
  walk(body, [&](const Stmt *statement) {
    if (auto *one = dyn_cast<ReturnStmt>(statement))
      returns.push_back(one);
    return !isa<LambdaExpr>(statement);
  });
  return returns;
}

} // namespace gpurepro::reducer
