// Turns what Clang knows of a program into a `UseGraph`.
#pragma once

#include "reproducer/steps/reduce/worker/outline.h"

#include "clang/AST/DeclTemplate.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace gpurepro::reducer {

/// What only the parser saw, and the tree does not keep.
struct ParseNotes {
  std::vector<clang::SourceLocation> errors;
  /// The classes whose definitions were needed, also by a substitution that left no trace.
  llvm::DenseSet<const clang::Decl *> completed;
};

class GraphBuilder {
public:
  /// Where a name is looked up once a template is instantiated.
  enum class Lookup { Member, Namespace };

  /// The parts before the byte `start` are the prelude's.
  GraphBuilder(const Outline &outline, const ParseNotes &notes, size_t start);

  /// With a `context`, the need holds only while that unit stays too.
  void need(UnitId from, UnitId to, UnitId context = 0);
  /// `from` names the declaration. It needs the body too where Clang used that.
  void need(UnitId from, const clang::Decl *declaration, UnitId context);
  /// A unit that stays only if every class in the declaration's scope and template arguments stays.
  UnitId presenceOf(const clang::Decl *declaration);
  void addPresence(clang::QualType type, llvm::SmallVector<UnitId> &given);
  void addPresence(llvm::ArrayRef<clang::TemplateArgument> arguments,
                   llvm::SmallVector<UnitId> &given);
  /// A unit that stays when something calls this instantiation.
  UnitId callOf(const clang::FunctionDecl *instance);
  /// The parts that declare it, and the templates that it was made from.
  llvm::SmallVector<UnitId> partsDeclaring(const clang::Decl *declaration) const;
  /// The part that is the function's body. None for a template's that was not instantiated.
  std::optional<UnitId> bodyOf(const clang::FunctionDecl *function) const;
  /// A unit without text. It keeps what has that name, in the classes and namespaces that stay.
  UnitId nameUnit(Lookup lookup, StringRef name);
  void addRule(llvm::ArrayRef<UnitId> given, UnitId kept, Caution caution = Caution::Low);
  bool isInPrelude(UnitId id) const {
    return outline.tokens.at(outline.parts[id].run.first).begin < start;
  }
  UseGraph finish();

  const Outline &outline;
  const ParseNotes &notes;
  /// The parts whose declaration, or an instantiation of it, something referred to.
  llvm::BitVector isReferenced;
  /// The parts that the tree shows a use of.
  llvm::BitVector hasVisibleUse;
  /// The functions that an instantiation shows to be virtual.
  llvm::BitVector isVirtual;
  /// The parts that Clang did not understand.
  llvm::BitVector isBroken;
  /// The bodies that Clang needed.
  llvm::BitVector isUsed;

private:
  UnitId addUnit();

  size_t start;
  UseGraph graph;
  std::map<Lookup, llvm::StringMap<UnitId>> names;
  llvm::DenseSet<std::tuple<UnitId, UnitId, const clang::Decl *>> seen;
  llvm::DenseMap<const clang::Decl *, UnitId> presences;
  llvm::MapVector<const clang::FunctionDecl *, UnitId> calls;
  llvm::DenseSet<UnitId> visibleCalls;
};

/// Whether a caller needs the function's body just to compile.
bool isEvaluated(const clang::FunctionDecl *function);

/// Adds what the program, with all its instantiations, refers to.
void addUses(GraphBuilder &builder, clang::ASTContext &context);
/// Adds the rules for what stays without being referred to. Call it after `addUses`.
void addRules(GraphBuilder &builder, clang::ASTContext &context);

} // namespace gpurepro::reducer
