// Edits that remove a level of indirection: a variable, alias, call, template or namespace.
#include "reproducer/steps/reduce/worker/program.h"

namespace gpurepro::reducer {
namespace {

using namespace clang;

std::string operandText(const Program &program, Run run) {
  return run.end - run.first > 1 ? "(" + program.textOf(run) + ")" : program.textOf(run);
}

/// Extends the name at `name` leftwards over its qualifiers.
Run qualifiedName(const Tokens &tokens, size_t name) {
  size_t first = name;
  while (tokens[first - 1] == "::" && tokens.isWord(first - 2))
    first -= 2;
  return {first, name + 1};
}

void inlineVariable(const Program &program, const VarDecl *variable, std::vector<Edit> &edits) {
  std::optional<Run> whole = program.wholeDeclaration(variable);
  std::optional<Run> value = program.runOf(variable->getInit());
  auto uses = program.usesOf(variable);
  if (!whole || !value || uses.empty() || program.tokens[value->first - 1] != "=" ||
      (uses.size() - 1) * (value->end - value->first - 1) > whole->end - whole->first)
    return;
  Edit edit = {replacing(program.tokens, *whole)};
  for (const DeclRefExpr *use : uses)
    edit.push_back(replacing(program.tokens, *program.runOf(use), operandText(program, *value)));
  edits.push_back(std::move(edit));
}

void inlineAlias(const Program &program, const TypedefNameDecl *alias, std::vector<Edit> &edits) {
  const Tokens &tokens = program.tokens;
  std::optional<Run> whole = program.wholeDeclaration(alias);
  std::optional<Run> name = program.runOf(alias->getLocation());
  if (!whole || !name)
    return;
  std::string meaning = isa<TypeAliasDecl>(alias) ? program.textOf({name->end + 1, whole->end - 1})
                                                  : program.textOf({whole->first + 1, name->first});
  // Another scope may have an alias of the same name.
  std::optional<Run> scope = program.runOf(cast<Decl>(alias->getDeclContext())->getSourceRange());
  bool isLocal = scope && alias->getDeclContext()->isFunctionOrMethod();
  Edit edit = {replacing(tokens, *whole)};
  for (size_t mention : program.mentionsOf(plainName(alias)))
    if (mention >= whole->end && (!isLocal || scope->contains(mention)))
      edit.push_back(replacing(tokens, qualifiedName(tokens, mention), meaning));
  edits.push_back(std::move(edit));
}

/// The patches that turn the callee's parameters and `this` into the call's arguments and object.
std::optional<Edit> bindings(const Program &program, const CallExpr *call,
                             const FunctionDecl *callee) {
  const Expr *object = nullptr;
  llvm::ArrayRef<const Expr *> args(call->getArgs(), call->getNumArgs());
  if (auto *member = dyn_cast<CXXMemberCallExpr>(call))
    object = member->getImplicitObjectArgument();
  else if (args.size() == callee->getNumParams() + 1)
    object = args.consume_front();
  Edit patches;
  for (auto [parameter, argument] : llvm::zip(callee->parameters(), args)) {
    std::optional<Run> run = program.runOf(argument);
    if (!run)
      return std::nullopt;
    for (const DeclRefExpr *use : program.usesOf(parameter))
      patches.push_back(replacing(program.tokens, *program.runOf(use), operandText(program, *run)));
  }
  std::optional<Run> self =
      object && !object->isImplicitCXXThis() ? program.runOf(object) : std::nullopt;
  walk(self ? callee->getBody() : nullptr, [&](const Stmt *node) {
    auto *member = dyn_cast<MemberExpr>(node);
    if (member && member->isImplicitAccess() && program.runOf(member))
      patches.push_back(replacing(program.tokens, *program.runOf(member),
                                  operandText(program, *self) +
                                      (object->getType()->isPointerType() ? "->" : ".") +
                                      program.textOf(*program.runOf(member))));
    return true;
  });
  return patches;
}

/// Inlines a function's only call, and removes the function.
void inlineCall(const Program &program, const CallExpr *call, const FunctionDecl *callee,
                std::vector<Edit> &edits) {
  const Tokens &tokens = program.tokens;
  auto *body = dyn_cast_if_present<CompoundStmt>(callee->getBody());
  std::optional<Run> whole = program.wholeDeclaration(callee);
  std::optional<Edit> patches = bindings(program, call, callee);
  Run site = *program.runOf(call);
  if (!body || body->body_empty() || !whole || !patches || whole->contains(site.first) ||
      !program.runOf(body) || isKernel(callee))
    return;
  Run inside = {program.runOf(body)->first + 1, program.runOf(body)->end - 1};
  auto *last = dyn_cast<ReturnStmt>(body->body_back());
  std::optional<Run> value = last ? program.runOf(last->getRetValue()) : std::nullopt;
  Edit edit = {replacing(tokens, *whole)};
  if (value)
    inside.end = program.runOf(last)->first;
  if (inside.first < inside.end) {
    size_t statement = site.first;
    while (statement > 0 && !llvm::is_contained({";", "{", "}"}, tokens[statement - 1]))
      --statement;
    size_t offset = tokens.at(statement).begin;
    edit.push_back({offset, offset, program.textOf(inside, *patches) + "\n"});
  }
  edit.push_back(
      replacing(tokens, site, value ? "(" + program.textOf(*value, *patches) + ")" : ""));
  edits.push_back(std::move(edit));
}

void inlineCalls(const Program &program, std::vector<Edit> &edits) {
  llvm::MapVector<const FunctionDecl *, llvm::SmallVector<const CallExpr *, 1>> calls;
  for (const Program::Placed &placed : program.statements)
    if (auto *call = dyn_cast<CallExpr>(placed.statement); call && call->getDirectCallee()) {
      const FunctionDecl *callee = call->getDirectCallee();
      const FunctionDecl *pattern = callee->getTemplateInstantiationPattern();
      if (const FunctionDecl *definition = (pattern ? pattern : callee)->getDefinition())
        calls[definition].push_back(call);
    }
  for (const auto &[callee, sites] : calls)
    if (sites.size() == 1)
      inlineCall(program, sites.front(), callee, edits);
}

llvm::ArrayRef<TemplateArgument> firstArguments(const TemplateDecl *declaration) {
  if (auto *function = dyn_cast<FunctionTemplateDecl>(declaration))
    for (const FunctionDecl *instance : function->specializations())
      if (instance->isReferenced())
        return instance->getTemplateSpecializationArgs()->asArray();
  if (auto *record = dyn_cast<ClassTemplateDecl>(declaration))
    for (const ClassTemplateSpecializationDecl *instance : record->specializations())
      return instance->getTemplateArgs().asArray();
  return {};
}

/// Substitutes `argument` for a template parameter, and drops that position from every list.
Edit templateParameterRemoval(const Program &program, const TemplateDecl *declaration, Run whole,
                              unsigned position, const std::string &argument) {
  const Tokens &tokens = program.tokens;
  const TemplateParameterList *parameters = declaration->getTemplateParameters();
  Run head = *program.runOf(parameters->getSourceRange());
  bool isLast = parameters->size() == 1;
  Edit edit;
  auto dropFromList = [&](size_t open, size_t first) {
    std::optional<size_t> close = closingAngle(tokens, open);
    std::vector<Run> items = close ? itemsBetween(tokens, open, *close) : std::vector<Run>();
    if (close && isLast)
      edit.push_back(replacing(tokens, {first, *close + 1}, " "));
    else if (position < items.size())
      edit.push_back(itemRemoval(tokens, items, position));
  };
  dropFromList(head.first + 1, head.first);
  for (size_t mention : program.mentionsOf(plainName(declaration)))
    if (tokens[mention + 2] != "<") {
      dropFromList(mention + 1, mention + 1);
      if (isLast && tokens[mention - 1] == "template")
        edit.push_back(replacing(tokens, {mention - 1, mention}));
    }
  for (size_t mention : program.mentionsOf(plainName(parameters->getParam(position)))) {
    if (!whole.contains(mention))
      continue;
    if (!head.contains(mention) || tokens[mention - 1] == "=")
      edit.push_back(replacing(tokens, {mention, mention + 1}, argument));
  }
  return edit;
}

void inlineTemplate(const Program &program, const TemplateDecl *declaration,
                    std::vector<Edit> &edits) {
  std::optional<Run> whole = program.wholeDeclaration(declaration);
  const TemplateParameterList *parameters = declaration->getTemplateParameters();
  if (!whole || !program.runOf(parameters->getSourceRange()))
    return;
  llvm::ArrayRef<TemplateArgument> arguments = firstArguments(declaration);
  for (auto [position, parameter] : llvm::enumerate(*parameters)) {
    std::string plain = isa<TemplateTypeParmDecl>(parameter) ? "int" : "1";
    edits.push_back(templateParameterRemoval(
        program, declaration, *whole, position,
        position < arguments.size() ? program.spell(arguments[position]) : plain));
  }
}

void inlineNamespace(const Program &program, const NamespaceDecl *space, std::vector<Edit> &edits) {
  const Tokens &tokens = program.tokens;
  Edit edit;
  for (const NamespaceDecl *block : space->redecls()) {
    std::optional<Run> run = program.runOf(block->getSourceRange());
    if (!run || tokens[run->end - 1] != "}")
      continue;
    edit.push_back(replacing(tokens, {run->first, tokens.at(run->end - 1).partner + 1}));
    edit.push_back(replacing(tokens, {run->end - 1, run->end}));
  }
  for (size_t mention : program.mentionsOf(plainName(space)))
    if (tokens[mention + 1] == "::")
      edit.push_back(replacing(tokens, {mention, mention + 2}));
    else if (tokens[mention - 2] == "using" && tokens[mention + 1] == ";")
      edit.push_back(replacing(tokens, {mention - 2, mention + 2}));
  edits.push_back(std::move(edit));
}

/// Removes the `b` of `namespace a::b {`, which has no braces of its own.
void inlineNestedNamespace(const Program &program, const NamespaceDecl *space,
                           std::vector<Edit> &edits) {
  Edit edit;
  for (size_t mention : program.mentionsOf(plainName(space)))
    if (program.tokens[mention - 1] == "::")
      edit.push_back(replacing(program.tokens, {mention - 1, mention + 1}));
    else if (program.tokens[mention + 1] == "::")
      edit.push_back(replacing(program.tokens, {mention, mention + 2}));
  edits.push_back(std::move(edit));
}

} // namespace

void addInliningEdits(const Program &program, std::vector<Edit> &edits) {
  llvm::DenseSet<const NamespaceDecl *> spaces;
  for (const NamedDecl *declaration : program.declarations) {
    if (auto *variable = dyn_cast<VarDecl>(declaration))
      inlineVariable(program, variable, edits);
    else if (auto *alias = dyn_cast<TypedefNameDecl>(declaration))
      inlineAlias(program, alias, edits);
    else if (isa<FunctionTemplateDecl, ClassTemplateDecl, VarTemplateDecl>(declaration))
      inlineTemplate(program, cast<TemplateDecl>(declaration), edits);
    else if (auto *space = dyn_cast<NamespaceDecl>(declaration);
             space && spaces.insert(space->getFirstDecl()).second)
      (space->isNested() ? inlineNestedNamespace : inlineNamespace)(program, space, edits);
  }
  inlineCalls(program, edits);
}

} // namespace gpurepro::reducer
