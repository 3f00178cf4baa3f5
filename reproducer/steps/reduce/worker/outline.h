// Splits a parsed text into units. Clang tells where each one ends, and a unit begins where the one
// before it ends, so attributes and pragmas go with what they annotate.
#pragma once

#include "reproducer/steps/reduce/source/use_graph.h"
#include "reproducer/steps/reduce/text/lists.h"

#include "clang/AST/ASTContext.h"

namespace gpurepro::reducer {

class Outline {
public:
  struct Part {
    Run run;
    UnitKind kind = UnitKind::Declaration;
    /// The first part is the whole text, and its own parent.
    UnitId parent = 0;
    /// What it declares. Empty for a declaration that leaves nothing in Clang's tree.
    llvm::SmallVector<const clang::Decl *, 1> declarations;
  };

  /// `text` is the whole main file.
  Outline(const clang::ASTContext &context, StringRef text);

  std::optional<size_t> tokenAt(clang::SourceLocation location) const;
  /// The innermost part there, or the first part for a location outside the text.
  UnitId partAt(clang::SourceLocation location) const;
  UnitId partAt(size_t token) const { return innermost[token]; }

  const Tokens tokens;
  /// In the order of the text, each before the parts inside it.
  std::vector<Part> parts;

private:
  UnitId add(Run run, UnitKind kind, UnitId parent);
  size_t endOf(const clang::Decl *declaration, size_t limit) const;
  size_t addUnparsed(size_t first, size_t limit, UnitId parent);
  void addScope(const clang::DeclContext *scope, size_t closer, UnitId parent);
  void addMembers(const clang::DeclContext *scope, Run run, UnitId parent);
  void addInside(const clang::Decl *declaration, UnitId id);
  void addBody(const clang::FunctionDecl *function, UnitId parent);
  void addList(llvm::ArrayRef<size_t> separators, size_t end, UnitId parent);
  void addStatements(const clang::Stmt *root, UnitId parent);

  const clang::SourceManager &sources;
  std::vector<UnitId> innermost;
};

/// The function, class or variable that a template or a friend declaration holds.
const clang::Decl *unwrapped(const clang::Decl *declaration);

} // namespace gpurepro::reducer
