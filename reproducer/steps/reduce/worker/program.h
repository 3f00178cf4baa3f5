// The project's part of a parsed text, indexed for the passes that edit it.
#pragma once

#include "reproducer/steps/reduce/source/syntax.h"
#include "reproducer/steps/reduce/text/lists.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/TypeLoc.h"

namespace gpurepro::reducer {

class Program {
public:
  /// The project's `text` begins at `start` in the main file.
  Program(clang::ASTContext &context, StringRef text, size_t start,
          llvm::ArrayRef<clang::Decl *> topLevel);

  /// Returns none for a range outside the project's text.
  std::optional<Run> runOf(clang::SourceRange range) const;
  std::optional<Run> runOf(const clang::Stmt *statement) const;
  /// A statement's tokens, including the closing semicolon.
  std::optional<Run> wholeStatement(const clang::Stmt *statement) const;
  /// A declaration's tokens, including its attributes, template head and semicolon.
  std::optional<Run> wholeDeclaration(const clang::Decl *declaration) const;
  std::string textOf(Run run) const { return tokens.slice(run.first, run.end).str(); }
  /// The text of `run` after applying the patches that lie inside it.
  std::string textOf(Run run, Edit patches) const;
  /// The indices of the tokens that spell `name`.
  llvm::ArrayRef<size_t> mentionsOf(StringRef name) const;
  llvm::ArrayRef<const clang::DeclRefExpr *> usesOf(const clang::Decl *declaration) const;

  /// Prints a declaration of `name` with a fully qualified type, or only the type if no name.
  std::string spell(clang::QualType type, StringRef name = "") const;
  std::string spell(const clang::TemplateArgument &argument) const;
  /// Appends underscores to `wanted` until the text does not use the name.
  std::string freshName(std::string wanted) const;

  struct Placed {
    const clang::Stmt *statement;
    const clang::FunctionDecl *function;
  };

  clang::ASTContext &context;
  const Tokens tokens;
  /// The program as written, with templates but not their instantiations.
  std::vector<const clang::NamedDecl *> declarations;
  std::vector<Placed> statements;
  std::vector<clang::TypeLoc> types;
  /// The program as compiled, with instantiations but not their templates.
  std::vector<const clang::FunctionDecl *> compiledFunctions;
  std::vector<const clang::CXXRecordDecl *> compiledClasses;

private:
  class Indexer;

  size_t start;
  llvm::DenseMap<StringRef, std::vector<size_t>> mentions;
  llvm::DenseMap<const clang::Decl *, std::vector<const clang::DeclRefExpr *>> uses;
};

/// The declaration's identifier, or "" for an operator or constructor.
StringRef plainName(const clang::NamedDecl *declaration);
bool isKernel(const clang::Decl *declaration);
/// Visits `root` and its descendants, skipping a node's children if `visit` returns false.
void walk(const clang::Stmt *root, llvm::function_ref<bool(const clang::Stmt *)> visit);
/// The function's own `return` statements, not those of its lambdas.
std::vector<const clang::ReturnStmt *> returnsIn(const clang::Stmt *body);

void addStatementEdits(const Program &program, std::vector<Edit> &edits);
void addDeclarationEdits(const Program &program, std::vector<Edit> &edits);
void addInliningEdits(const Program &program, std::vector<Edit> &edits);
std::vector<Probe> probesOf(const Program &program, Probing probing, std::optional<size_t> hint);
/// Makes every member and base public.
Edit openingOf(const Program &program);
/// Each puts one operand in the place of its whole statement.
std::vector<Edit> narrowingsOf(const Program &program);
std::vector<Edit> foldsOf(const Program &program, llvm::ArrayRef<clang::Decl *> topLevel);

} // namespace gpurepro::reducer
