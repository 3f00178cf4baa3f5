// Finds where C++ declarations and statements end, and what they declare, from tokens alone. This
// is a hundred times faster than parsing, and works on text that does not compile.
#pragma once

#include "reproducer/steps/reduce/text/lists.h"

#include "llvm/ADT/SmallVector.h"

namespace gpurepro::reducer {

struct Statement {
  Run run;
  /// The tokens of the declared names. For `A::b`, that is `b`.
  llvm::SmallVector<size_t, 1> names;
  /// The `A` of a declared `A::b`.
  std::optional<size_t> qualifier;
  /// A function's parameters or a specialization's template arguments.
  Run subjects;
  bool isType = false;
  bool isOperator = false;
};

/// Reads the statement at `first`. The result has at least one token and ends by `limit`.
Statement readStatement(const Tokens &tokens, size_t first, size_t limit);

/// A prefix pragma applies to the next declaration; a lasting pragma applies until it is undone.
bool isPrefixPragma(StringRef directive);
bool isLastingPragma(StringRef directive);

/// Removes each statement and declaration, at every depth, and halves and quarters of each block.
std::vector<Edit> statementRemovals(const Tokens &tokens);
/// For each token, and the end of the text: a hash of the qualified name of its statement.
std::vector<uint64_t> statementNames(const Tokens &tokens);

} // namespace gpurepro::reducer
