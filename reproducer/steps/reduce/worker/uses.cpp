// Finds what each part refers to. An instantiation has its template's locations, so its uses count
// for the template's text.
#include "reproducer/steps/reduce/worker/graph_builder.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/TypeLoc.h"

#include "llvm/Support/SaveAndRestore.h"

namespace gpurepro::reducer {
namespace {

using namespace clang;
using Lookup = GraphBuilder::Lookup;

class UseFinder : public DynamicRecursiveASTVisitor {
public:
  explicit UseFinder(GraphBuilder &builder) : builder(builder), outline(builder.outline) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseDecl(Decl *declaration) override {
    if (!isa_and_present<FunctionDecl, CXXRecordDecl>(declaration) || declaration->isTemplated())
      return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
    auto *function = dyn_cast<FunctionDecl>(declaration);
    bool isInstance = function
                          ? function->isTemplateInstantiation()
                          : isTemplateInstantiation(
                                cast<CXXRecordDecl>(declaration)->getTemplateSpecializationKind());
    llvm::SaveAndRestore outside(presence, isInstance ? builder.presenceOf(declaration) : presence);
    llvm::SaveAndRestore inside(
        call, isInstance && function && function->getBody() ? builder.callOf(function) : call);
    return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitDeclRefExpr(DeclRefExpr *use) override {
    return need(use->getLocation(), {use->getDecl(), use->getFoundDecl()});
  }
  bool VisitMemberExpr(MemberExpr *use) override {
    // An implicit conversion has no location of its own.
    return need(use->getMemberLoc().isValid() ? use->getMemberLoc() : use->getBeginLoc(),
                {use->getMemberDecl(), use->getFoundDecl().getDecl()});
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *use) override {
    return need(use->getLocation(), {use->getConstructor()});
  }
  bool VisitCXXInheritedCtorInitExpr(CXXInheritedCtorInitExpr *use) override {
    return need(use->getLocation(), {use->getConstructor()});
  }
  bool VisitCXXNewExpr(CXXNewExpr *use) override {
    return need(use->getBeginLoc(), {use->getOperatorNew(), use->getOperatorDelete()});
  }
  bool VisitCXXDeleteExpr(CXXDeleteExpr *use) override {
    return need(use->getBeginLoc(), {use->getOperatorDelete()});
  }
  bool VisitCXXStdInitializerListExpr(CXXStdInitializerListExpr *use) override {
    return need(use->getBeginLoc(), {use->getType()->getAsTagDecl()});
  }
  bool VisitCXXTypeidExpr(CXXTypeidExpr *use) override {
    return need(use->getBeginLoc(), {use->getType()->getAsTagDecl()});
  }
  bool VisitRecoveryExpr(RecoveryExpr *unknown) override {
    builder.isBroken.set(outline.partAt(unknown->getBeginLoc()));
    return true;
  }
  bool VisitGotoStmt(GotoStmt *use) override { return need(use->getGotoLoc(), {use->getLabel()}); }
  bool VisitAddrLabelExpr(AddrLabelExpr *use) override {
    return need(use->getBeginLoc(), {use->getLabel()});
  }
  bool VisitConceptReference(ConceptReference *use) override {
    return need(use->getLocation(), {use->getNamedConcept(), use->getFoundDecl()});
  }
  bool TraverseConstructorInitializer(CXXCtorInitializer *use) override {
    need(use->getSourceLocation(), {use->isWritten() ? use->getAnyMember() : nullptr});
    return DynamicRecursiveASTVisitor::TraverseConstructorInitializer(use);
  }

  bool VisitOverloadExpr(OverloadExpr *use) override {
    bool isMember = isa<UnresolvedMemberExpr>(use) || use->getNamingClass();
    auto *call = dyn_cast<UnresolvedLookupExpr>(use);
    if (!call || !call->requiresADL() || use->hasExplicitTemplateArgs())
      needOneOf(use->getNameLoc(), use->decls());
    return lookUp(use->getNameLoc(), isMember ? Lookup::Member : Lookup::Namespace, use->getName());
  }
  bool VisitDependentScopeDeclRefExpr(DependentScopeDeclRefExpr *use) override {
    return lookUp(use->getLocation(), Lookup::Member, use->getDeclName());
  }
  bool VisitCXXDependentScopeMemberExpr(CXXDependentScopeMemberExpr *use) override {
    return lookUp(use->getMemberLoc(), Lookup::Member, use->getMember());
  }
  bool VisitDependentNameTypeLoc(DependentNameTypeLoc use) override {
    return lookUp(use.getNameLoc(), Lookup::Member, use.getTypePtr()->getIdentifier());
  }
  bool VisitDecompositionDecl(DecompositionDecl *use) override {
    for (StringRef name : {"value", "type"})
      builder.need(outline.partAt(use->getLocation()), builder.nameUnit(Lookup::Member, name));
    for (StringRef name : {"std", "tuple_size", "tuple_element"})
      builder.need(outline.partAt(use->getLocation()), builder.nameUnit(Lookup::Namespace, name));
    return true;
  }

  bool VisitTypeLoc(TypeLoc use) override {
    if (auto tag = use.getAs<TagTypeLoc>())
      return need(tag.getNameLoc(), {tag.getDecl()});
    if (auto alias = use.getAs<TypedefTypeLoc>())
      return need(alias.getNameLoc(), {alias.getDecl()});
    if (auto shadow = use.getAs<UsingTypeLoc>())
      return need(shadow.getNameLoc(), {shadow.getDecl(), shadow.getDecl()->getTargetDecl()});
    if (auto unresolved = use.getAs<UnresolvedUsingTypeLoc>())
      return need(unresolved.getNameLoc(), {unresolved.getDecl()});
    if (auto deduced = use.getAs<DeducedTemplateSpecializationTypeLoc>())
      return needGuides(deduced.getTemplateNameLoc(), deduced.getTypePtr()->getTemplateName());
    if (auto instance = use.getAs<TemplateSpecializationTypeLoc>())
      return needTemplate(instance.getTemplateNameLoc(), instance.getTypePtr()->getTemplateName());
    return true;
  }
  bool TraverseTemplateArgumentLoc(const TemplateArgumentLoc &use) override {
    if (use.getArgument().getKind() == TemplateArgument::Template)
      needTemplate(use.getTemplateNameLoc(), use.getArgument().getAsTemplate());
    return DynamicRecursiveASTVisitor::TraverseTemplateArgumentLoc(use);
  }
  bool TraverseNestedNameSpecifierLoc(NestedNameSpecifierLoc use) override {
    if (use && use.getAsNamespaceAndPrefix())
      need(use.getLocalBeginLoc(), {use.getAsNamespaceAndPrefix().Namespace});
    return DynamicRecursiveASTVisitor::TraverseNestedNameSpecifierLoc(use);
  }

  bool VisitNamespaceAliasDecl(NamespaceAliasDecl *use) override {
    return need(use->getLocation(), {use->getAliasedNamespace()});
  }
  bool VisitUsingDirectiveDecl(UsingDirectiveDecl *use) override {
    return use->isImplicit() || need(use->getLocation(), {use->getNominatedNamespaceAsWritten()});
  }
  bool VisitUsingDecl(UsingDecl *use) override {
    NestedNameSpecifier qualifier = use->getQualifier();
    // The name may be another using-declaration, which the shadows do not record.
    if (qualifier.getKind() == NestedNameSpecifier::Kind::Namespace)
      needOneOf(use->getLocation(),
                qualifier.getAsNamespaceAndPrefix().Namespace->getNamespace()->lookup(
                    use->getDeclName()));
    auto targets = llvm::map_range(use->shadows(), [](auto *one) { return one->getTargetDecl(); });
    needOneOf(use->getLocation(), targets);
    if (llvm::any_of(targets, [](const NamedDecl *target) { return wasReferenced(target); }))
      builder.isReferenced.set(outline.partAt(use->getLocation()));
    return true;
  }

  bool VisitNamedDecl(NamedDecl *declaration) override {
    auto *record = dyn_cast<CXXRecordDecl>(declaration);
    if (declaration->isImplicit() || isa<ParmVarDecl>(declaration) ||
        declaration->isTemplateParameter() || !wasReferenced(declaration))
      return true;
    // An instantiation says only that its own pattern was chosen.
    const Decl *chosen = record ? record->getTemplateInstantiationPattern() : nullptr;
    builder.isReferenced.set(outline.partAt((chosen ? chosen : declaration)->getLocation()));
    if (!record)
      for (UnitId id : builder.partsDeclaring(declaration))
        builder.isReferenced.set(id);
    return true;
  }
  bool VisitClassTemplateSpecializationDecl(ClassTemplateSpecializationDecl *instance) override {
    if (const CXXRecordDecl *pattern = instance->getTemplateInstantiationPattern())
      builder.isReferenced.set(outline.partAt(pattern->getLocation()));
    else if (builder.notes.completed.contains(instance))
      builder.isReferenced.set(outline.partAt(instance->getLocation()));
    return true;
  }
  bool VisitFunctionDecl(FunctionDecl *function) override {
    if (auto *method = dyn_cast<CXXMethodDecl>(function);
        method && !method->isImplicit() && (method->isVirtual() || method->hasAttr<OverrideAttr>()))
      for (UnitId id : builder.partsDeclaring(method))
        builder.isVirtual.set(id);
    std::optional<UnitId> body = builder.bodyOf(function);
    if (body && function->isReferenced())
      builder.isUsed.set(*body);
    if (function->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition) {
      UnitId from = outline.partAt(function->getPointOfInstantiation());
      builder.need(from, function, /*context=*/0);
      builder.need(from, body.value_or(0));
      builder.need(from, builder.callOf(function));
    }
    return true;
  }

  /// A template parses only if its overload set has a member. Any that it needs anyway will do.
  void completeOverloadSets() {
    for (const auto &[place, candidates] : overloadSets) {
      auto best = llvm::max_element(candidates, [&](const NamedDecl *one, const NamedDecl *other) {
        auto rank = [&](const NamedDecl *candidate) {
          const NamedDecl *target = candidate->getUnderlyingDecl();
          const FunctionDecl *function = target->getAsFunction();
          return std::tuple(resolved.contains({place.first, target->getLocation()}),
                            !function || !function->isDeleted(), wasReferenced(target));
        };
        return rank(one) < rank(other);
      });
      for (const NamedDecl *part : {*best, (*best)->getUnderlyingDecl()})
        for (UnitId id : builder.partsDeclaring(part))
          builder.need(place.first, id);
    }
  }

private:
  static bool wasReferenced(const NamedDecl *declaration) {
    if (auto *pattern = dyn_cast<FunctionTemplateDecl>(declaration))
      return llvm::any_of(pattern->specializations(), std::mem_fn(&Decl::isReferenced));
    // Clang does not record the uses of the other templates.
    return isa<TemplateDecl>(declaration) || declaration->isReferenced();
  }

  bool need(SourceLocation place, std::initializer_list<const Decl *> declarations) {
    UnitId from = outline.partAt(place);
    for (const Decl *declaration : declarations) {
      bool isInBody = call != 0 && outline.parts[from].kind != UnitKind::Declaration;
      builder.need(from, declaration, isInBody ? call : presence);
      if (auto *function = dyn_cast_if_present<FunctionDecl>(declaration))
        resolved.insert(
            {from, (function->getPrimaryTemplate() ? cast<Decl>(function->getPrimaryTemplate())
                                                   : function)
                       ->getLocation()});
    }
    return true;
  }

  void needOneOf(SourceLocation place, auto &&candidates) {
    if (candidates.begin() != candidates.end())
      overloadSets.try_emplace(
          {outline.partAt(place), (*candidates.begin())->getUnderlyingDecl()->getLocation()},
          candidates.begin(), candidates.end());
  }

  bool needTemplate(SourceLocation place, TemplateName name) {
    if (DependentTemplateName *dependent = name.getAsDependentTemplateName())
      return lookUp(place, Lookup::Member, dependent->getName().getIdentifier());
    return name.getAsSubstTemplateTemplateParm() ||
           need(place, {name.getAsTemplateDecl(), name.getAsUsingShadowDecl()});
  }

  /// The primary template's constructors deduce its arguments, even where a specialization is
  /// built.
  bool needGuides(SourceLocation place, TemplateName name) {
    if (auto *pattern = dyn_cast_if_present<ClassTemplateDecl>(name.getAsTemplateDecl()))
      if (const CXXRecordDecl *primary = pattern->getTemplatedDecl()->getDefinition())
        for (const Decl *member : primary->decls())
          if (isa<CXXConstructorDecl>(unwrapped(member)))
            builder.need(outline.partAt(place), outline.partAt(member->getLocation()));
    return needTemplate(place, name);
  }

  /// A body's instantiations show what its names meant. A signature's may have been thrown away.
  bool lookUp(SourceLocation place, Lookup lookup, DeclarationName name) {
    const IdentifierInfo *identifier = name.getAsIdentifierInfo();
    UnitId from = outline.partAt(place);
    if (!identifier || from == 0 || !lookedUp.insert(place).second)
      return true;
    UnitId named = builder.nameUnit(lookup, identifier->getName());
    if (outline.parts[from].kind == UnitKind::Statement)
      builder.addRule(from, named, Caution::High);
    else
      builder.need(from, named);
    return true;
  }

  GraphBuilder &builder;
  const Outline &outline;
  /// By the part that names the set, and the place of its first member.
  llvm::MapVector<std::pair<UnitId, SourceLocation>, llvm::SmallVector<const NamedDecl *, 2>>
      overloadSets;
  /// What the instantiation being visited depends on, and what its body does.
  UnitId presence = 0;
  UnitId call = 0;
  llvm::DenseSet<SourceLocation> lookedUp;
  /// The functions that each part calls, by where they are declared.
  llvm::DenseSet<std::pair<UnitId, SourceLocation>> resolved;
};

} // namespace

void addUses(GraphBuilder &builder, ASTContext &context) {
  UseFinder finder(builder);
  finder.TraverseAST(context);
  finder.completeOverloadSets();
}

} // namespace gpurepro::reducer
