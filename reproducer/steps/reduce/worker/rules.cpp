// What stays although no kept text refers to it: roots, fields, specializations, operators.
#include "reproducer/steps/reduce/text/statements.h"
#include "reproducer/steps/reduce/worker/graph_builder.h"
#include "reproducer/steps/reduce/worker/program.h"

#include "clang/AST/DeclFriend.h"

namespace gpurepro::reducer {
namespace {

using namespace clang;
using Lookup = GraphBuilder::Lookup;

Caution likelyIf(bool isLikely) { return isLikely ? Caution::Low : Caution::High; }

class RuleWriter {
public:
  RuleWriter(GraphBuilder &builder, ASTContext &context)
      : builder(builder), context(context), outline(builder.outline), tokens(outline.tokens) {}

  void write() {
    for (UnitId id = 1; id < outline.parts.size(); ++id) {
      const Outline::Part &part = outline.parts[id];
      if (part.kind == UnitKind::Body)
        addBody(id);
      else if (part.kind != UnitKind::Declaration)
        builder.addRule(part.parent, id, isNeededReturn(part) ? Caution::None : Caution::Low);
      else if (part.declarations.empty())
        addUnparsed(id);
      for (const Decl *declaration : part.declarations)
        addDeclaration(id, declaration);
    }
    for (SourceLocation error : builder.notes.errors)
      builder.isBroken.set(outline.partAt(error));
    for (UnitId id : builder.isBroken.reset(0).set_bits())
      needWords(id);
  }

private:
  /// A part that was used where the tree shows nothing must have been used by a substitution.
  Caution cautionFor(UnitId id, bool wasUsed) const {
    return !wasUsed ? Caution::High : builder.hasVisibleUse[id] ? Caution::Medium : Caution::Low;
  }

  /// Where Clang did not understand a part, each of its words may name anything.
  void needWords(UnitId id) {
    Run run = outline.parts[id].run;
    for (size_t index = run.first; index < run.end; ++index)
      if (tokens.isWord(index) && outline.partAt(index) == id)
        for (Lookup lookup : {Lookup::Member, Lookup::Namespace})
          builder.need(id, builder.nameUnit(lookup, tokens[index]));
  }

  void addUnparsed(UnitId id) {
    const Outline::Part &part = outline.parts[id];
    size_t first = part.run.first;
    needWords(id);
    bool instantiates = tokens[first] == "template" && tokens[first + 1] != "<";
    if (instantiates || isLastingPragma(tokens[first]))
      return builder.addRule({}, id);
    if (tokens[first] != "extern" || tokens[first + 1] != "template")
      for (size_t name : readStatement(tokens, first, part.run.end).names)
        for (Lookup lookup : {Lookup::Member, Lookup::Namespace})
          builder.addRule({builder.nameUnit(lookup, tokens[name]), part.parent}, id);
  }

  const FunctionDecl *functionOf(UnitId body) const {
    return cast<FunctionDecl>(
        unwrapped(*llvm::find_if(outline.parts[outline.parts[body].parent].declarations,
                                 [](auto *one) { return isa<FunctionDecl>(unwrapped(one)); })));
  }

  /// A `constexpr` or `auto` function does not compile without its last `return`.
  bool isNeededReturn(const Outline::Part &statement) const {
    return tokens[statement.run.first] == "return" &&
           outline.parts[statement.parent].kind == UnitKind::Body &&
           isEvaluated(functionOf(statement.parent));
  }

  void addBody(UnitId id) {
    UnitId head = outline.parts[id].parent;
    const FunctionDecl *function = functionOf(id);
    if (function->getQualifier() || isRoot(function) ||
        (function->getFriendObjectKind() && function->getDescribedFunctionTemplate()))
      builder.need(head, id);
    // These bodies are needed without a call in the tree: by a vtable, a scope's end or a trait.
    bool isCalledUnseen = llvm::any_of(builder.partsDeclaring(function),
                                       [&](UnitId part) { return builder.isVirtual[part]; }) ||
                          isa<CXXDestructorDecl>(function);
    builder.addRule(builder.partsDeclaring(function), id,
                    isCalledUnseen ? likelyIf(builder.isUsed[id])
                                   : cautionFor(id, isEvaluated(function) && builder.isUsed[id]));
  }

  /// Whether the compiler emits it even if nothing uses it.
  bool isRoot(const Decl *declaration) const {
    if (auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
      return instance->getSpecializationKind() == TSK_ExplicitInstantiationDefinition;
    if (declaration->isTemplated() || declaration->isInvalidDecl())
      return false;
    if (auto *function = dyn_cast<FunctionDecl>(declaration))
      return function->doesThisDeclarationHaveABody() &&
             (isKernel(function) || (function->isExternallyVisible() && !function->isInlined()));
    auto *variable = dyn_cast<VarDecl>(declaration);
    return variable && variable->isFileVarDecl() && context.DeclMustBeEmitted(variable);
  }

  /// The namespace or class that must stay for a lookup to find the declaration.
  UnitId scopeOf(UnitId id, const Decl *declaration) const {
    const DeclContext *scope = declaration->getDeclContext()->getRedeclContext();
    if (declaration->getLexicalDeclContext()->isRecord())
      return outline.parts[id].parent;
    return outline.partAt(cast<Decl>(scope->getPrimaryContext())->getLocation());
  }

  /// Keeps a specialization or an operator once the classes that it is for stay.
  void addCompanion(UnitId id, const Decl *declaration, llvm::SmallVector<UnitId> given,
                    Caution caution = Caution::Low) {
    if (auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
      builder.addPresence(instance->getTemplateArgs().asArray(), given);
    else if (auto *value = dyn_cast<VarTemplateSpecializationDecl>(declaration))
      builder.addPresence(value->getTemplateArgs().asArray(), given);
    else if (auto *befriending = dyn_cast<FriendDecl>(declaration);
             befriending && befriending->getFriendType())
      builder.addPresence(befriending->getFriendType()->getType(), given);
    else if (auto *function = dyn_cast<FunctionDecl>(declaration))
      for (const ParmVarDecl *parameter : function->parameters())
        builder.addPresence(parameter->getType(), given);
    builder.addRule(given, id, caution);
  }

  void addDeclaration(UnitId id, const Decl *declaration) {
    const Decl *inner = unwrapped(declaration);
    UnitId scope = scopeOf(id, declaration);
    bool isMember = declaration->getLexicalDeclContext()->isRecord();
    bool isReferenced = builder.isReferenced[id];
    if (!isa<FriendDecl>(declaration) || isa<FunctionDecl>(inner))
      needEarlierDeclarations(id, isa<FriendDecl>(declaration) ? inner : declaration);
    if (isRoot(inner) && !builder.isInPrelude(id))
      builder.addRule({}, id);
    addNames(id, inner, scope);

    auto *function = dyn_cast<FunctionDecl>(inner);
    if (isa<FriendDecl, FriendTemplateDecl>(declaration) &&
        !(function && function->isThisDeclarationADefinition())) {
      addFriend(id, inner, scope);
    } else if (function) {
      addFunction(id, function, scope);
    } else if (auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(inner)) {
      if (instance->isExplicitSpecialization())
        addCompanion(id, instance, {scope, firstPartOf(instance->getSpecializedTemplate())},
                     likelyIf(isReferenced));
      else if (!isRoot(instance)) // Without its `extern template`, more of a class is instantiated.
        builder.addRule(builder.presenceOf(instance), id, Caution::Medium);
    } else if (auto *value = dyn_cast<VarTemplateSpecializationDecl>(inner)) {
      addCompanion(id, value, {scope, firstPartOf(value->getSpecializedTemplate())});
    } else if (auto *directive = dyn_cast<UsingDirectiveDecl>(inner)) {
      builder.addRule({scope, firstPartOf(directive->getNominatedNamespace())}, id);
    } else if (auto *record = dyn_cast<RecordDecl>(inner)) {
      if (isMember && !record->getIdentifier())
        builder.addRule(scope, id);
    } else if (isa<FieldDecl, AccessSpecDecl, UsingEnumDecl>(inner)) {
      builder.addRule(scope, id);
    } else if (isMember && isa<UsingDecl, UnresolvedUsingValueDecl, StaticAssertDecl>(inner)) {
      auto *named = dyn_cast<NamedDecl>(inner);
      builder.addRule(scope, id,
                      named && !named->getIdentifier() ? Caution::Low
                                                       : cautionFor(id, isReferenced));
    }
  }

  /// A friend declaration stays with what it befriends. One in a template is not linked to that, so
  /// the name is looked up.
  void addFriend(UnitId id, const Decl *befriended, UnitId scope) {
    auto *named = dyn_cast<NamedDecl>(befriended);
    if (!named)
      return addCompanion(id, befriended, {scope});
    llvm::SetVector<UnitId> others;
    for (const NamedDecl *found :
         named->getDeclContext()->getRedeclContext()->lookup(named->getDeclName()))
      for (UnitId part : builder.partsDeclaring(found))
        if (part != id &&
            !llvm::any_of(outline.parts[part].declarations, llvm::IsaPred<FriendDecl>))
          others.insert(part);
    for (UnitId other : others)
      builder.addRule({scope, other}, id);
    if (others.empty())
      builder.addRule(scope, id, likelyIf(!isa<FunctionDecl>(named) || builder.isReferenced[id]));
    else if (isa<TagDecl>(named))
      builder.need(id, *llvm::min_element(others));
  }

  UnitId firstPartOf(const Decl *declaration) const {
    return outline.partAt(declaration->getCanonicalDecl()->getLocation());
  }

  void needEarlierDeclarations(UnitId id, const Decl *declaration) {
    if (isa<NamedDecl>(declaration))
      for (UnitId other : builder.partsDeclaring(declaration))
        if (other < id)
          builder.need(id, other);
  }

  void addNames(UnitId id, const Decl *declaration, UnitId scope) {
    auto *named = dyn_cast<NamedDecl>(declaration);
    if (!named || isa<ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(named) ||
        (named->getFriendObjectKind() ? !named->hasBody()
                                      : named->isOutOfLine() && !isa<TagDecl>(named)))
      return;
    Lookup lookup = named->isCXXClassMember() ? Lookup::Member : Lookup::Namespace;
    auto *function = dyn_cast<FunctionDecl>(named);
    // A structured binding reads the members of `tuple_size` and `tuple_element`, and marks none.
    auto *owner = dyn_cast<CXXRecordDecl>(named->getDeclContext());
    bool isLikely = builder.isReferenced[id] || (owner && plainName(owner).starts_with("tuple_")) ||
                    named->isInvalidDecl() || isa<NamespaceDecl, NamespaceAliasDecl>(named) ||
                    (function && function->isDeleted() && lookup == Lookup::Member);
    if (named->getIdentifier() && (!isa<NamespaceDecl>(named) || named->isCanonicalDecl()))
      builder.addRule(
          {builder.nameUnit(lookup, named->getName()), scope}, id,
          // EDG reads more of a `noexcept` than Clang does, and a constant costs little.
          !isLikely && owner && isa<VarDecl>(named) ? Caution::Medium : likelyIf(isLikely));
    if (auto *enumeration = dyn_cast<EnumDecl>(named))
      for (const EnumConstantDecl *constant : enumeration->enumerators())
        builder.addRule({builder.nameUnit(lookup, constant->getName()), scope}, id,
                        likelyIf(isLikely || constant->isReferenced()));
  }

  void addFunction(UnitId id, const FunctionDecl *function, UnitId scope) {
    bool isReferenced = builder.isReferenced[id];
    if (auto *guide = dyn_cast<CXXDeductionGuideDecl>(function))
      return addCompanion(id, guide, {firstPartOf(guide->getDeducedTemplate())});
    auto *method = dyn_cast<CXXMethodDecl>(function);
    if (function->getTemplateSpecializationKind() == TSK_ExplicitSpecialization)
      return addCompanion(id, function, {builder.partsDeclaring(function).back()},
                          cautionFor(id, isReferenced));
    if (!method && !function->getIdentifier())
      return addCompanion(id, function, {scope}, cautionFor(id, isReferenced));
    if (!method || method->isOutOfLine() || (method->getIdentifier() && !builder.isVirtual[id]))
      return;
    // These decide the class's layout and traits even if nothing calls them.
    auto *constructor = dyn_cast<CXXConstructorDecl>(method);
    bool shapesClass = builder.isVirtual[id] || isa<CXXDestructorDecl>(method) ||
                       method->isDeleted() || method->isCopyAssignmentOperator() ||
                       method->isMoveAssignmentOperator() ||
                       (constructor && (constructor->isCopyOrMoveConstructor() ||
                                        constructor->isDefaultConstructor() ||
                                        *method->getParent()->ctor_begin() == constructor));
    builder.addRule(scope, id, shapesClass ? Caution::Low : cautionFor(id, isReferenced));
  }

  GraphBuilder &builder;
  ASTContext &context;
  const Outline &outline;
  const Tokens &tokens;
};

} // namespace

void addRules(GraphBuilder &builder, ASTContext &context) { RuleWriter(builder, context).write(); }

} // namespace gpurepro::reducer
