#include "reproducer/steps/reduce/worker/outline.h"

#include "reproducer/steps/reduce/text/statements.h"
#include "reproducer/steps/reduce/worker/program.h"

#include "clang/AST/DeclFriend.h"
#include "clang/Basic/SourceManager.h"

namespace gpurepro::reducer {

using namespace clang;

const Decl *unwrapped(const Decl *declaration) {
  if (auto *befriending = dyn_cast<FriendDecl>(declaration);
      befriending && befriending->getFriendDecl())
    declaration = befriending->getFriendDecl();
  auto *pattern = dyn_cast<TemplateDecl>(declaration);
  return pattern && pattern->getTemplatedDecl() ? pattern->getTemplatedDecl() : declaration;
}

Outline::Outline(const ASTContext &context, StringRef text)
    : tokens(text), sources(context.getSourceManager()), innermost(tokens.size()) {
  parts.push_back({{0, tokens.size()}});
  addMembers(context.getTranslationUnitDecl(), parts[0].run, 0);
}

std::optional<size_t> Outline::tokenAt(SourceLocation location) const {
  if (location.isInvalid())
    return std::nullopt;
  auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  size_t index = file == sources.getMainFileID() ? tokens.indexAt(offset) : tokens.size();
  return index < tokens.size() ? std::optional(index) : std::nullopt;
}

UnitId Outline::partAt(SourceLocation location) const {
  std::optional<size_t> token = tokenAt(location);
  return token ? innermost[*token] : 0;
}

UnitId Outline::add(Run run, UnitKind kind, UnitId parent) {
  std::fill(innermost.begin() + run.first, innermost.begin() + run.end, parts.size());
  parts.push_back({run, kind, parent});
  return parts.size() - 1;
}

size_t Outline::endOf(const Decl *declaration, size_t limit) const {
  size_t last = tokenAt(declaration->getEndLoc()).value_or(limit);
  if (isa<AccessSpecDecl>(declaration))
    return std::min(last + 1, limit);
  const Decl *inner = unwrapped(declaration);
  if (auto *linkage = dyn_cast<LinkageSpecDecl>(inner);
      linkage && !linkage->hasBraces() && !linkage->decls_empty())
    inner = unwrapped(*linkage->decls_begin());
  auto *function = dyn_cast<FunctionDecl>(inner);
  if (tokens[last] == "}" && (function ? function->doesThisDeclarationHaveABody()
                                       : isa<NamespaceDecl, LinkageSpecDecl>(inner)))
    return std::min(last + 1, limit);
  // An invalid definition has lost its body in the tree, and no `;` follows that body.
  if (function && function->isInvalidDecl())
    return readStatement(tokens, std::min(last, tokenAt(inner->getLocation()).value_or(last)),
                         limit)
        .run.end;
  while (last < limit && tokens[last] != ";")
    last = tokens.next(last);
  return std::min(last + 1, limit);
}

/// Adds the whole statements before `limit`. Returns where the rest begins.
size_t Outline::addUnparsed(size_t first, size_t limit, UnitId parent) {
  while (first < limit) {
    Run run = readStatement(tokens, first, limit).run;
    if (tokens.is(first, TokenKind::Directive)
            ? isPrefixPragma(tokens[first])
            : tokens[run.end - 1] != ";" && tokens[run.end - 1] != "}")
      break;
    add(run, UnitKind::Declaration, parent);
    first = run.end;
  }
  return first;
}

void Outline::addMembers(const DeclContext *scope, Run run, UnitId parent) {
  struct Group {
    size_t first;
    size_t end;
    llvm::SmallVector<const Decl *, 1> declarations;
  };
  std::vector<Group> groups;
  for (const Decl *declaration : scope->decls()) {
    std::optional<size_t> name = tokenAt(declaration->getLocation());
    auto *record = dyn_cast<CXXRecordDecl>(declaration);
    // An anonymous namespace and its contents are written, though its using-directive is not.
    if (!name || !run.contains(*name) || declaration->isImplicit() ||
        (record && record->isLambda()) ||
        (isa<VarTemplateSpecializationDecl>(declaration) &&
         !cast<VarTemplateSpecializationDecl>(declaration)
              ->isExplicitInstantiationOrSpecialization()))
      continue;
    size_t first = std::min(*name, tokenAt(declaration->getBeginLoc()).value_or(*name));
    size_t end = std::max(*name + 1, endOf(declaration, run.end));
    // One text may declare several things: `typedef struct {} a, b;`.
    if (groups.empty() || *name >= groups.back().end)
      groups.push_back({first, end});
    else if (*name < groups.back().first)
      continue;
    if (isa<FunctionDecl>(unwrapped(declaration)) || end > groups.back().end)
      groups.back().end = end;
    groups.back().declarations.push_back(declaration);
  }
  size_t next = run.first;
  for (const Group &group : groups) {
    next = addUnparsed(next, group.first, parent);
    UnitId id = add({next, group.end}, UnitKind::Declaration, parent);
    parts[id].declarations = group.declarations;
    addInside(group.declarations.front(), id);
    next = group.end;
  }
  addUnparsed(next, run.end, parent);
}

void Outline::addScope(const DeclContext *scope, size_t closer, UnitId parent) {
  if (size_t opener = tokens.at(closer).partner;
      opener < closer && parts[parent].run.contains(opener) && parts[parent].run.contains(closer))
    addMembers(scope, {opener + 1, closer}, parent);
}

void Outline::addInside(const Decl *declaration, UnitId id) {
  declaration = unwrapped(declaration);
  std::optional<size_t> last = tokenAt(declaration->getEndLoc());
  if (!last)
    return;
  if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) {
    auto *scope = cast<DeclContext>(declaration);
    auto *linkage = dyn_cast<LinkageSpecDecl>(declaration);
    auto *nested = scope->decls_empty() ? nullptr : dyn_cast<NamespaceDecl>(*scope->decls_begin());
    // `namespace a::b {` and `extern "C" int f();` are one part each.
    if ((nested && nested->isNested()) || (linkage && !linkage->hasBraces())) {
      llvm::append_range(parts[id].declarations, scope->decls());
      if (!scope->decls_empty())
        addInside(*scope->decls_begin(), id);
    } else {
      addScope(scope, *last, id);
    }
  } else if (auto *record = dyn_cast<CXXRecordDecl>(declaration)) {
    if (!record->isThisDeclarationADefinition() || !record->hasDefinition() ||
        tokens[*last] != "}" || isTemplateInstantiation(record->getTemplateSpecializationKind()))
      return;
    std::vector<size_t> separators;
    for (const CXXBaseSpecifier &base : record->bases())
      separators.push_back(tokenAt(base.getBeginLoc()).value_or(0) - 1);
    addList(separators, tokens.at(*last).partner, id);
    addScope(record, *last, id);
  } else if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
    addBody(function, id);
  } else if (auto *variable = dyn_cast<VarDecl>(declaration)) {
    addStatements(variable->getInit(), id);
  }
}

void Outline::addList(llvm::ArrayRef<size_t> separators, size_t end, UnitId parent) {
  for (auto [index, separator] : llvm::enumerate(separators))
    if (tokens[separator] != (index == 0 ? ":" : ",") || separator >= end ||
        (index > 0 && separator <= separators[index - 1]))
      return;
  for (auto [index, separator] : llvm::enumerate(separators))
    add({separator, index + 1 < separators.size() ? separators[index + 1] : end},
        UnitKind::ListItem, parent);
}

void Outline::addBody(const FunctionDecl *function, UnitId parent) {
  const Stmt *body = function->doesThisDeclarationHaveABody() ? function->getBody() : nullptr;
  std::optional<size_t> brace = body ? tokenAt(body->getBeginLoc()) : std::nullopt;
  if (!brace || function->isDefaulted() || !parts[parent].run.contains(*brace))
    return;
  size_t first = *brace;
  std::vector<size_t> separators;
  if (auto *constructor = dyn_cast<CXXConstructorDecl>(function)) {
    for (size_t index = tokenAt(function->getLocation()).value_or(first); index < first;
         index = tokens.next(index))
      if (tokens[index] == ":")
        first = index;
    for (const CXXCtorInitializer *initializer : constructor->inits())
      if (initializer->isWritten())
        separators.push_back(tokenAt(initializer->getSourceRange().getBegin()).value_or(0) - 1);
    llvm::sort(separators);
  }
  UnitId id = add({first, parts[parent].run.end}, UnitKind::Body, parent);
  addList(separators, *brace, id);
  addStatements(body, id);
}

void Outline::addStatements(const Stmt *root, UnitId parent) {
  walk(root, [&](const Stmt *node) {
    auto *block = dyn_cast<CompoundStmt>(node);
    if (!block)
      return true;
    std::optional<size_t> opener = tokenAt(block->getLBracLoc());
    // The tree can list one block twice, or out of order, and parts must come in order.
    if (!opener || !tokens.opens(*opener) || !parts[parent].run.contains(*opener) ||
        innermost[*opener] != parent || *opener < parts.back().run.first)
      return false;
    size_t next = *opener + 1, closer = tokens.at(*opener).partner;
    for (const Stmt *statement : block->body()) {
      size_t end = tokenAt(statement->getEndLoc()).value_or(0);
      if (end < next || end >= closer)
        continue;
      if (tokens[end] == "}" && !isa<Expr, ReturnStmt>(statement))
        end += tokens[end + 1] == ";";
      else
        while (end < closer && tokens[end] != ";")
          end = tokens.next(end);
      if (end >= closer)
        continue;
      addStatements(statement, add({next, end + 1}, UnitKind::Statement, parent));
      next = end + 1;
    }
    return false;
  });
}

} // namespace gpurepro::reducer
