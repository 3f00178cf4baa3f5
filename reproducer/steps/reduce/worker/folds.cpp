// A template often computes a type or a constant through many layers, and always gets the same one.
// Writing that result in its place frees the layers.
#include "reproducer/steps/reduce/worker/program.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/CharInfo.h"

#include "llvm/ADT/BitVector.h"

namespace gpurepro::reducer {
namespace {

using namespace clang;

class Folder : public DynamicRecursiveASTVisitor {
public:
  explicit Folder(const Program &program) : program(program), isExcluded(program.tokens.size()) {
    ShouldVisitTemplateInstantiations = true;
    ShouldWalkTypesOfTypeLocs = false;
    for (size_t index = 0; index < program.tokens.size(); ++index)
      firstMention.try_emplace(program.tokens[index], index);
  }

  bool VisitTypeLoc(TypeLoc place) override {
    QualType type = place.getType();
    auto *instance = dyn_cast<TemplateSpecializationType>(type);
    if (type->containsUnexpandedParameterPack())
      note(place.getSourceRange(), "");
    if (type->isInstantiationDependentType() ||
        !(isa<TypedefType, UsingType, DecltypeType>(type) || (instance && instance->isTypeAlias())))
      return true;
    auto [known, isNew] = spelled.try_emplace(type.getCanonicalType());
    if (isNew)
      known->second = program.spell(type);
    // The parts of a declarator cannot stand where the alias does.
    bool fits = StringRef(known->second).find_first_of("([") == StringRef::npos;
    note(place.getSourceRange(), fits ? known->second : "");
    return true;
  }

  // What a failed substitution made of a signature or a specialization's arguments is not known.
  bool VisitFunctionTemplateDecl(FunctionTemplateDecl *pattern) override {
    const Stmt *body = pattern->getTemplatedDecl()->getBody();
    return exclude({pattern->getBeginLoc(), body ? body->getBeginLoc() : pattern->getEndLoc()});
  }
  bool VisitClassTemplatePartialSpecializationDecl(
      ClassTemplatePartialSpecializationDecl *pattern) override {
    return exclude({pattern->getBeginLoc(), pattern->getTemplateArgsAsWritten()->RAngleLoc});
  }

  bool VisitVarDecl(VarDecl *variable) override {
    if (!isa<ParmVarDecl>(variable) && variable->getType().isConstQualified())
      noteConstant(variable->getInit());
    return true;
  }
  bool VisitEnumConstantDecl(EnumConstantDecl *constant) override {
    return noteConstant(constant->getInitExpr());
  }
  bool VisitIfStmt(IfStmt *branch) override { return noteConstant(branch->getCond()); }
  bool TraverseTemplateArgumentLoc(const TemplateArgumentLoc &argument) override {
    if (argument.getArgument().getKind() == TemplateArgument::Expression)
      noteConstant(argument.getSourceExpression());
    return DynamicRecursiveASTVisitor::TraverseTemplateArgumentLoc(argument);
  }

  std::vector<Edit> edits() const {
    std::vector<Edit> all;
    for (const auto &[place, value] : values) {
      Run run = {place.first, place.second};
      if (program.tokens[run.first - 1] == "typename")
        --run.first;
      Tokens words(value);
      // A fold must free a name, and cannot use one that is declared further down.
      bool usesLaterName = false;
      for (size_t index = 0; index < words.size(); ++index)
        usesLaterName |= firstMention.lookup(words[index]) > run.end && !isKeyword(words[index]);
      constexpr size_t mostGrowth = 50;
      if (!value.empty() && !isExcluded[run.first] && !usesLaterName &&
          words.size() <= run.end - run.first + mostGrowth &&
          StringRef(value).trim() != program.textOf(run))
        all.push_back({replacing(program.tokens, run, value + " ")});
    }
    return all;
  }

private:
  bool isKeyword(StringRef word) const {
    return !isAsciiIdentifierStart(word[0]) ||
           program.context.Idents.get(word).isKeyword(program.context.getLangOpts());
  }

  bool exclude(SourceRange range) {
    if (std::optional<Run> run = program.runOf(range))
      isExcluded.set(run->first, run->end);
    return true;
  }

  void note(SourceRange range, const std::string &value) {
    if (std::optional<Run> run = program.runOf(range))
      if (auto [known, isNew] = values.try_emplace({run->first, run->end}, value);
          known->second != value)
        known->second.clear();
  }

  bool noteConstant(const Expr *value) {
    if (value && value->containsUnexpandedParameterPack())
      note(value->getSourceRange(), "");
    if (!value || value->isInstantiationDependent() || value->containsErrors() ||
        value->getType().isNull() ||
        isa<IntegerLiteral, CXXBoolLiteralExpr, InitListExpr>(value->IgnoreImplicit()))
      return true;
    Expr::EvalResult result;
    bool isNumber =
        value->getType()->isBuiltinType() && value->EvaluateAsInt(result, program.context);
    note(value->getSourceRange(),
         isNumber ? result.Val.getAsString(program.context, value->getType()) : "");
    return true;
  }

  const Program &program;
  llvm::DenseMap<StringRef, size_t> firstMention;
  llvm::DenseMap<QualType, std::string> spelled;
  llvm::BitVector isExcluded;
  /// By run of tokens. Empty where the instantiations disagree.
  std::map<std::pair<size_t, size_t>, std::string> values;
};

} // namespace

std::vector<Edit> foldsOf(const Program &program, llvm::ArrayRef<Decl *> topLevel) {
  Folder folder(program);
  for (Decl *declaration : topLevel)
    folder.TraverseDecl(declaration);
  return folder.edits();
}

} // namespace gpurepro::reducer
