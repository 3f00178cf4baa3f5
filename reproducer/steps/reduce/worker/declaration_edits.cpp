// Edits that remove or simplify declarations, and fix up their uses.
#include "reproducer/steps/reduce/worker/program.h"

namespace gpurepro::reducer {
namespace {

using namespace clang;

bool isUnused(const Program &program, const NamedDecl *declaration) {
  if (isKernel(declaration) || isa<CXXConstructorDecl, CXXDestructorDecl>(declaration))
    return false;
  StringRef name = plainName(declaration);
  if (name.empty() || (isa<VarDecl>(declaration) && !declaration->isTemplated()))
    return isa<FunctionDecl, VarDecl>(declaration) && !declaration->isReferenced();
  return program.mentionsOf(name).size() == 1;
}

/// Adds one edit that removes every unused declaration of the given kinds.
template <class... Kinds>
void addUnusedRemoval(const Program &program, std::vector<Edit> &edits) {
  Edit edit;
  for (const NamedDecl *declaration : program.declarations) {
    if (!isa<Kinds...>(declaration) || isa<ParmVarDecl>(declaration) ||
        !isUnused(program, declaration))
      continue;
    std::optional<Run> run = program.wholeDeclaration(declaration);
    if (run && (!isa<FieldDecl, VarDecl>(declaration) ||
                itemsBetween(program.tokens, run->first - 1, run->end).size() == 1))
      edit.push_back(replacing(program.tokens, *run, " "));
  }
  edits.push_back(std::move(edit));
}

/// The `(` of each declaration and call of `function`. Calls are matched by name, because a call in
/// a template is not yet bound to a declaration.
std::vector<size_t> argumentLists(const Program &program, const FunctionDecl *function) {
  const Tokens &tokens = program.tokens;
  bool constructs = isa<CXXConstructorDecl>(function);
  StringRef name =
      constructs ? plainName(cast<NamedDecl>(function->getParent())) : plainName(function);
  std::vector<size_t> lists;
  if (std::optional<Run> run = program.runOf(function->getParametersSourceRange());
      run && name.empty())
    lists.push_back(run->first - 1);
  for (size_t mention : program.mentionsOf(name)) {
    size_t index = mention + 1;
    if (tokens[index + 1] != "<")
      index = closingAngle(tokens, index).value_or(mention) + 1;
    if (tokens.slice(index, std::min(index + 3, tokens.size())) == "<<<") {
      while (index < tokens.size() &&
             !(tokens[index - 1] == ">" && tokens[index - 2] == ">" && tokens[index] == "("))
        index = tokens.next(index);
    }
    index += constructs && tokens.isWord(index);
    if (tokens.opens(index) && tokens[index] == "(")
      lists.push_back(index);
  }
  return lists;
}

Edit parameterRemoval(const Program &program, const FunctionDecl *function,
                      llvm::ArrayRef<unsigned> dropped) {
  const Tokens &tokens = program.tokens;
  Edit edit;
  for (size_t open : argumentLists(program, function)) {
    size_t close = tokens.at(open).partner;
    std::vector<Run> items = itemsBetween(tokens, open, close);
    if (items.size() > function->getNumParams() ||
        items.size() < function->getMinRequiredArguments())
      continue;
    bool keptOne = false;
    for (auto [index, item] : llvm::enumerate(items)) {
      bool drops = llvm::is_contained(dropped, index);
      if (drops)
        edit.push_back(replacing(tokens, item));
      if (index > 0 && (drops || !keptOne))
        edit.push_back(replacing(tokens, {item.first - 1, item.first}));
      keptOne |= !drops;
    }
  }
  return edit;
}

void addParameterRemovals(const Program &program, const FunctionDecl *function,
                          std::vector<Edit> &edits) {
  std::vector<unsigned> unused;
  for (auto [index, parameter] : llvm::enumerate(function->parameters()))
    if (program.usesOf(parameter).empty())
      unused.push_back(index);
  if (unused.size() > 1)
    edits.push_back(parameterRemoval(program, function, unused));
  for (unsigned index : unused)
    edits.push_back(parameterRemoval(program, function, index));
}

/// Replaces a parameter with an earlier parameter of the same type.
void addParameterMerges(const Program &program, const FunctionDecl *function,
                        std::vector<Edit> &edits) {
  for (auto [index, parameter] : llvm::enumerate(function->parameters())) {
    auto earlier = function->parameters().take_front(index);
    const auto *twin = llvm::find_if(earlier, [&](const ParmVarDecl *other) {
      return !plainName(other).empty() &&
             other->getType().getCanonicalType() == parameter->getType().getCanonicalType();
    });
    if (twin == earlier.end() || program.usesOf(parameter).empty())
      continue;
    Edit edit = parameterRemoval(program, function, index);
    for (const DeclRefExpr *use : program.usesOf(parameter))
      edit.push_back(replacing(program.tokens, *program.runOf(use), plainName(*twin).str()));
    edits.push_back(std::move(edit));
  }
}

/// A function's body, including a constructor's member initializers.
std::optional<Run> bodyOf(const Program &program, const FunctionDecl *function) {
  std::optional<Run> body = program.runOf(function->getBody());
  auto *constructor = dyn_cast<CXXConstructorDecl>(function);
  if (!body || !constructor || constructor->getNumCtorInitializers() == 0)
    return body;
  std::optional<Run> name = program.runOf(function->getLocation());
  for (size_t index = name ? name->end : body->first; index < body->first;
       index = program.tokens.next(index))
    if (program.tokens[index] == ":")
      body->first = index;
  return body;
}

/// Removes all uninstantiated or unused function bodies, which a cut by names cannot find.
void addIdleBodyRemoval(const Program &program, std::vector<Edit> &edits) {
  llvm::DenseSet<const Stmt *> needed;
  for (const FunctionDecl *function : program.compiledFunctions)
    if (const FunctionDecl *pattern = function->getTemplateInstantiationPattern())
      needed.insert(pattern->getBody());
    else if (function->isReferenced() || isKernel(function))
      needed.insert(function->getBody());
  Edit edit;
  for (const NamedDecl *declaration : program.declarations) {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function || !function->doesThisDeclarationHaveABody() ||
        needed.contains(function->getBody()))
      continue;
    bool removesAll = function->isOutOfLine() && isa<CXXMethodDecl>(function);
    std::optional<Run> run =
        removesAll ? program.wholeDeclaration(function) : bodyOf(program, function);
    if (run && !function->isDefaulted())
      edit.push_back(replacing(program.tokens, *run, removesAll ? "" : ";"));
  }
  if (edit.size() > 1)
    edits.push_back(std::move(edit));
}

void addBodyEdits(const Program &program, const FunctionDecl *function, std::vector<Edit> &edits) {
  const Tokens &tokens = program.tokens;
  std::optional<Run> body = bodyOf(program, function);
  if (!body)
    return;
  if (!isKernel(function))
    edits.push_back({replacing(tokens, *body, ";")});
  std::optional<Run> result = program.runOf(function->getReturnTypeSourceRange());
  if (function->getReturnType()->isVoidType() || !result) {
    edits.push_back({replacing(tokens, *body, "{}")});
    return;
  }
  if (body->end - body->first > 6)
    edits.push_back({replacing(tokens, *body, "{ return {}; }")});
  Edit returnsNothing = {replacing(tokens, *result, "void ")};
  for (const ReturnStmt *statement : returnsIn(function->getBody()))
    if (std::optional<Run> run = program.runOf(statement))
      returnsNothing.push_back(replacing(tokens, {run->first, run->first + 1}));
  edits.push_back(std::move(returnsNothing));
}

/// Turns a local variable into a parameter, which needs no initializer and cannot be folded.
void addPromotion(const Program &program, const VarDecl *variable, std::vector<Edit> &edits) {
  auto *function = dyn_cast<FunctionDecl>(variable->getDeclContext());
  std::optional<Run> run = program.wholeDeclaration(variable);
  if (!function || !run || !variable->hasInit() || !variable->isReferenced() ||
      variable->getType()->isDependentType() || variable->getType()->isArrayType())
    return;
  const Tokens &tokens = program.tokens;
  std::optional<Run> name = program.runOf(function->getLocation());
  Edit edit = {replacing(tokens, *run)};
  for (size_t open : argumentLists(program, function)) {
    bool declares = name && open == name->first + 1;
    size_t close = tokens.at(open).partner;
    std::string item = declares ? program.spell(variable->getType(), plainName(variable)) : "{}";
    edit.push_back(
        replacing(tokens, {close, close + 1}, (close > open + 1 ? ", " : "") + item + ")"));
  }
  edits.push_back(std::move(edit));
}

void addInitializerRemoval(const Program &program, const NamedDecl *declaration,
                           const Expr *initializer, std::vector<Edit> &edits) {
  std::optional<Run> name = program.runOf(declaration->getLocation());
  std::optional<Run> value = program.runOf(initializer);
  if (!name || !value || value->end <= name->end)
    return;
  size_t first = name->end;
  while (program.tokens[first] == "[")
    first = program.tokens.next(first);
  if (first < value->end)
    edits.push_back({replacing(program.tokens, {first, value->end})});
}

/// Replaces a type with `int`, and an alias of a built-in type with the built-in type.
void addTypeEdits(const Program &program, TypeLoc type, std::vector<Edit> &edits) {
  std::optional<Run> run = program.runOf(type.getSourceRange());
  if (!run ||
      !isa<BuiltinType, TagType, TypedefType, UsingType, TemplateSpecializationType,
           DependentNameType, DecltypeType>(type.getTypePtr()) ||
      (isa<BuiltinType>(type.getTypePtr()) && run->end - run->first == 1))
    return;
  edits.push_back({replacing(program.tokens, *run, "int")});
  if (type.getType()->isBuiltinType() && isa<TypedefType, UsingType>(type.getTypePtr()))
    edits.push_back({replacing(program.tokens, *run, program.spell(type.getType()))});
}

/// Gives a parameter the type that it is cast to, and removes the cast.
void addCastAbsorption(const Program &program, const ExplicitCastExpr *cast,
                       std::vector<Edit> &edits) {
  auto *use = dyn_cast<DeclRefExpr>(cast->getSubExprAsWritten()->IgnoreParens());
  auto *parameter = use ? dyn_cast<ParmVarDecl>(use->getDecl()) : nullptr;
  if (std::optional<Run> run =
          parameter ? program.runOf(parameter->getSourceRange()) : std::nullopt)
    edits.push_back(
        {replacing(program.tokens, *run, program.spell(cast->getType(), plainName(parameter))),
         replacing(program.tokens, *program.runOf(cast), plainName(parameter).str())});
}

/// Replaces a struct parameter with the only field that the function uses.
void addFieldAbsorptions(const Program &program, std::vector<Edit> &edits) {
  llvm::MapVector<std::pair<const ParmVarDecl *, const ValueDecl *>, Edit> accesses;
  for (const Program::Placed &placed : program.statements) {
    auto *member = dyn_cast<MemberExpr>(placed.statement);
    auto *use = member ? dyn_cast<DeclRefExpr>(member->getBase()->IgnoreParenImpCasts()) : nullptr;
    auto *parameter = use ? dyn_cast<ParmVarDecl>(use->getDecl()) : nullptr;
    if (parameter && isa<FieldDecl>(member->getMemberDecl()))
      accesses[{parameter, member->getMemberDecl()}].push_back(
          replacing(program.tokens, *program.runOf(member), plainName(parameter).str()));
  }
  for (auto &[access, edit] : accesses) {
    auto [parameter, field] = access;
    std::optional<Run> run = program.runOf(parameter->getSourceRange());
    if (!run || edit.size() != program.usesOf(parameter).size())
      continue;
    bool isIndirect = !parameter->getType()->isRecordType();
    edit.push_back(replacing(
        program.tokens, *run,
        program.spell(field->getType(), (isIndirect ? "&" : "") + plainName(parameter).str())));
    edits.push_back(std::move(edit));
  }
}

} // namespace

void addDeclarationEdits(const Program &program, std::vector<Edit> &edits) {
  addUnusedRemoval<FunctionDecl, TypedefNameDecl, TagDecl>(program, edits);
  addIdleBodyRemoval(program, edits);
  addUnusedRemoval<VarDecl>(program, edits);
  addUnusedRemoval<FieldDecl>(program, edits);
  for (const NamedDecl *declaration : program.declarations) {
    if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
      if (function->doesThisDeclarationHaveABody())
        addBodyEdits(program, function, edits);
      if (function->doesThisDeclarationHaveABody() || !function->isDefined()) {
        addParameterRemovals(program, function, edits);
        addParameterMerges(program, function, edits);
      }
    } else if (auto *variable = dyn_cast<VarDecl>(declaration)) {
      addPromotion(program, variable, edits);
      addInitializerRemoval(program, variable, variable->getInit(), edits);
    } else if (auto *field = dyn_cast<FieldDecl>(declaration)) {
      addInitializerRemoval(program, field, field->getInClassInitializer(), edits);
    }
  }
  for (TypeLoc type : program.types)
    addTypeEdits(program, type, edits);
  for (const Program::Placed &placed : program.statements)
    if (auto *cast = dyn_cast<ExplicitCastExpr>(placed.statement))
      addCastAbsorption(program, cast, edits);
  addFieldAbsorptions(program, edits);
}

} // namespace gpurepro::reducer
