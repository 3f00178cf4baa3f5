// Where C++'s declarations and statements end, and what they declare, judged from tokens alone.
// That is a hundred times quicker than parsing, and needs no compiler to accept the text.
#pragma once

#include "reproducer/reduce/text/lists.h"

#include "llvm/ADT/SmallVector.h"

namespace gpurepro::reducer {

struct Statement {
  Run run;
  /// The names that it declares. For a member defined outside its class, the member's.
  llvm::SmallVector<size_t, 1> names;
  /// The `A` of a declared `A::b`.
  std::optional<size_t> qualifier;
  /// A function's parameters or a specialization's arguments: what it is chosen by.
  Run subjects;
  bool isType = false;
  bool isOperator = false;
};

/// The one that begins at `first`. It ends by `limit`, and holds at least one token.
Statement readStatement(const Tokens &tokens, size_t first, size_t limit);

/// Removes each statement and declaration, at every depth, and halves and quarters of each block.
std::vector<Edit> statementRemovals(const Tokens &tokens);
/// For each token, and the end of the text: a hash of the qualified name of its statement.
std::vector<uint64_t> statementNames(const Tokens &tokens);

} // namespace gpurepro::reducer
