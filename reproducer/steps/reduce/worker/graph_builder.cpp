#include "reproducer/steps/reduce/worker/graph_builder.h"

namespace gpurepro::reducer {

using namespace clang;

/// The declaration in a template that `declaration` was instantiated from, one level up.
static const Decl *originOf(const Decl *declaration) {
  if (auto *pattern = dyn_cast<RedeclarableTemplateDecl>(declaration))
    return pattern->getInstantiatedFromMemberTemplate();
  if (auto *function = dyn_cast<FunctionDecl>(declaration))
    return function->getPrimaryTemplate()
               ? function->getPrimaryTemplate()
               : cast_or_null<Decl>(function->getInstantiatedFromMemberFunction());
  if (auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
    return instance->getSpecializedTemplate();
  if (auto *record = dyn_cast<CXXRecordDecl>(declaration))
    return record->getInstantiatedFromMemberClass();
  if (auto *instance = dyn_cast<VarTemplateSpecializationDecl>(declaration))
    return instance->getSpecializedTemplate();
  auto *variable = dyn_cast<VarDecl>(declaration);
  return variable ? variable->getInstantiatedFromStaticDataMember() : nullptr;
}

bool isEvaluated(const FunctionDecl *function) {
  return function->isConstexpr() || function->getDeclaredReturnType()->getContainedAutoType();
}

GraphBuilder::GraphBuilder(const Outline &outline, const ParseNotes &notes, size_t start)
    : outline(outline), notes(notes), isReferenced(outline.parts.size()),
      hasVisibleUse(outline.parts.size()), isVirtual(outline.parts.size()),
      isBroken(outline.parts.size()), isUsed(outline.parts.size()), start(start) {
  for (const Outline::Part &part : outline.parts)
    graph.units.push_back({.kind = part.kind, .needs = {part.parent}});
}

UnitId GraphBuilder::addUnit() {
  graph.units.emplace_back();
  return graph.units.size() - 1;
}

void GraphBuilder::need(UnitId from, UnitId to, UnitId context) {
  if (from == to || from == 0 || to == 0 || context == to)
    return;
  if (context == 0)
    graph.units[from].needs.push_back(to);
  else
    addRule({from, context}, to, Caution::None);
}

void GraphBuilder::addPresence(QualType type, llvm::SmallVector<UnitId> &given) {
  if (type.isNull())
    return;
  const Type *core = type.getCanonicalType().getNonReferenceType()->getPointeeOrArrayElementType();
  if (auto *instance = dyn_cast<TemplateSpecializationType>(core)) {
    if (auto *pattern =
            dyn_cast_if_present<ClassTemplateDecl>(instance->getTemplateName().getAsTemplateDecl()))
      given.push_back(presenceOf(pattern));
    addPresence(instance->template_arguments(), given);
  } else if (const TagDecl *tag = core->getAsTagDecl()) {
    given.push_back(presenceOf(tag));
  }
}

void GraphBuilder::addPresence(llvm::ArrayRef<TemplateArgument> arguments,
                               llvm::SmallVector<UnitId> &given) {
  for (const TemplateArgument &argument : arguments)
    if (argument.getKind() == TemplateArgument::Type)
      addPresence(argument.getAsType(), given);
    else if (argument.getKind() == TemplateArgument::Pack)
      addPresence(argument.pack_elements(), given);
}

UnitId GraphBuilder::presenceOf(const Decl *declaration) {
  declaration = declaration->getCanonicalDecl();
  if (auto known = presences.find(declaration); known != presences.end())
    return known->second;
  presences[declaration] = 0;
  llvm::SmallVector<UnitId> given;
  auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(declaration);
  auto *function = dyn_cast<FunctionDecl>(declaration);
  if (llvm::SmallVector<UnitId> parts =
          partsDeclaring(instance ? instance->getSpecializedTemplate() : declaration);
      !function && !parts.empty())
    given.push_back(parts.front());
  if (instance)
    addPresence(instance->getTemplateArgs().asArray(), given);
  else if (function && function->getTemplateSpecializationArgs())
    addPresence(function->getTemplateSpecializationArgs()->asArray(), given);
  if (const DeclContext *scope = declaration->getDeclContext(); isa<TagDecl, FunctionDecl>(scope))
    given.push_back(presenceOf(cast<Decl>(scope)));
  llvm::erase(given, 0);
  if (given.size() <= 1)
    return presences[declaration] = given.empty() ? 0 : given[0];
  UnitId id = addUnit();
  addRule(given, id, Caution::None);
  return presences[declaration] = id;
}

UnitId GraphBuilder::callOf(const FunctionDecl *instance) {
  if (!instance->isTemplateInstantiation())
    return 0;
  auto [entry, isNew] = calls.try_emplace(instance->getCanonicalDecl());
  return isNew ? entry->second = addUnit() : entry->second;
}

llvm::SmallVector<UnitId> GraphBuilder::partsDeclaring(const Decl *declaration) const {
  if (isa<NamespaceDecl>(declaration))
    return {outline.partAt(declaration->getCanonicalDecl()->getLocation())};
  llvm::SmallVector<UnitId> parts;
  for (; declaration; declaration = originOf(declaration)) {
    const Decl *first = nullptr;
    size_t before = parts.size();
    for (const Decl *one : declaration->redecls()) {
      auto *function = dyn_cast<FunctionDecl>(unwrapped(one));
      // Clang declares a built-in function where it is first used.
      if (function && function->isImplicit() && !isa<CXXMethodDecl>(function))
        continue;
      if (!first || one->getLocation() < first->getLocation())
        first = one;
      // A friend declaration would bring its class, and a qualified definition its body.
      if (!one->getFriendObjectKind() &&
          !(function && function->getQualifier() && !function->isDefaulted()))
        parts.push_back(outline.partAt(one->getLocation()));
    }
    if (first && parts.size() == before)
      parts.push_back(outline.partAt(first->getLocation()));
  }
  return parts;
}

std::optional<UnitId> GraphBuilder::bodyOf(const FunctionDecl *function) const {
  const Stmt *body = function->getBody();
  UnitId id = body ? outline.partAt(body->getBeginLoc()) : 0;
  return outline.parts[id].kind == UnitKind::Body ? std::optional(id) : std::nullopt;
}

void GraphBuilder::need(UnitId from, const Decl *declaration, UnitId context) {
  if (!declaration || from == 0 || !seen.insert({from, context, declaration}).second)
    return;
  for (UnitId id : partsDeclaring(declaration)) {
    need(from, id, context);
    hasVisibleUse.set(id);
  }
  auto *function = dyn_cast<FunctionDecl>(declaration);
  std::optional<UnitId> body = function ? bodyOf(function) : std::nullopt;
  if (!body || !(function->isUsed() || isEvaluated(function)))
    return;
  need(from, *body, context);
  hasVisibleUse.set(*body);
  need(from, callOf(function), context);
  visibleCalls.insert(callOf(function));
}

UnitId GraphBuilder::nameUnit(Lookup lookup, StringRef name) {
  auto [entry, isNew] = names[lookup].try_emplace(name);
  if (isNew)
    entry->second = addUnit();
  return entry->second;
}

void GraphBuilder::addRule(llvm::ArrayRef<UnitId> given, UnitId kept, Caution caution) {
  Rule rule = {given, kept, caution};
  std::erase_if(rule.given, [&](UnitId id) { return id == 0 || id == kept; });
  graph.rules.push_back(std::move(rule));
}

UseGraph GraphBuilder::finish() {
  for (auto [function, id] : calls) {
    bool isCalledUnseen =
        !visibleCalls.contains(id) || isa<CXXDestructorDecl>(function) ||
        (isa<CXXMethodDecl>(function) && cast<CXXMethodDecl>(function)->isVirtual());
    addRule(presenceOf(function), id, isCalledUnseen ? Caution::Low : Caution::Medium);
  }
  const Tokens &tokens = outline.tokens;
  for (auto [unit, part] : llvm::drop_begin(llvm::zip(graph.units, outline.parts))) {
    llvm::sort(unit.needs);
    unit.needs.erase(llvm::unique(unit.needs), unit.needs.end());
    if (tokens.at(part.run.first).begin < start)
      continue;
    // The space before a unit goes with it. A list's items must touch, and begin with their mark.
    bool isItem = part.kind == UnitKind::ListItem;
    bool ownsSpace = !isItem && part.kind != UnitKind::Body && part.run.first > 0;
    unit.begin = std::max<size_t>(start, ownsSpace ? tokens.at(part.run.first - 1).end
                                                   : tokens.at(part.run.first).begin) -
                 start;
    unit.end = (isItem ? tokens.at(part.run.end).begin : tokens.at(part.run.end - 1).end) - start;
    // A directive keeps the line's end that closes it.
    if (ownsSpace && tokens.is(part.run.first - 1, TokenKind::Directive) &&
        tokens.at(part.run.first - 1).end >= start)
      ++unit.begin;
  }
  return std::move(graph);
}

} // namespace gpurepro::reducer
