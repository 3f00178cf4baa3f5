// Edits inside function bodies and initializers.
#include "reproducer/steps/reduce/worker/program.h"

namespace gpurepro::reducer {
namespace {

using namespace clang;

bool isInside(Run inner, Run outer) {
  return inner.first >= outer.first && inner.end <= outer.end &&
         inner.end - inner.first < outer.end - outer.first;
}

/// Replaces `outer` with its part `inner`.
Edit narrowing(const Tokens &tokens, Run outer, Run inner, std::string after = "") {
  Patch all = replacing(tokens, outer);
  Patch kept = replacing(tokens, inner);
  return {{all.begin, kept.begin, " "}, {kept.end, all.end, std::move(after)}};
}

/// Replaces an `if` or a loop with one of its parts.
void addUnwrappings(const Program &program, const Stmt *statement, std::vector<Edit> &edits) {
  std::optional<Run> outer = program.wholeStatement(statement);
  for (const Stmt *child : statement->children()) {
    std::optional<Run> inner = program.wholeStatement(child);
    if (!outer || !inner || !isInside(*inner, *outer))
      continue;
    if (isa<CompoundStmt>(child) && inner->end - inner->first > 2)
      inner = Run{inner->first + 1, inner->end - 1};
    bool isEnded = llvm::is_contained({";", "}"}, program.tokens[inner->end - 1]);
    edits.push_back(narrowing(program.tokens, *outer, *inner, isEnded ? "" : ";"));
  }
}

/// Keeps a loop's variable and body, and runs the body once.
void addSingleRound(const Program &program, const Stmt *statement, std::vector<Edit> &edits) {
  std::string variable;
  const Stmt *body = nullptr;
  if (auto *loop = dyn_cast<ForStmt>(statement); loop && program.runOf(loop->getInit())) {
    variable = program.textOf(*program.wholeStatement(loop->getInit()));
    body = loop->getBody();
  } else if (auto *range = dyn_cast<CXXForRangeStmt>(statement)) {
    const VarDecl *item = range->getLoopVariable();
    variable = program.spell(item->getType().getNonReferenceType(), plainName(item)) + "{};";
    body = range->getBody();
  }
  if (std::optional<Run> inner = program.runOf(body))
    edits.push_back(
        {replacing(program.tokens, {program.runOf(statement)->first, inner->first}, variable)});
}

/// Visits the outermost subexpressions that span fewer tokens than `expression`.
void visitOperands(const Program &program, const Stmt *expression, Run outer,
                   llvm::function_ref<void(const Expr *, Run)> visit) {
  walk(expression, [&](const Stmt *node) {
    std::optional<Run> inner = program.runOf(node);
    auto *operand = dyn_cast<Expr>(node);
    if (!operand || !inner || !isInside(*inner, outer))
      return operand != nullptr;
    if (!operand->getType().isNull() && !operand->getType()->isFunctionPointerType())
      visit(operand, *inner);
    return false;
  });
}

void addSimplifications(const Program &program, const Expr *expression,
                        const FunctionDecl *function, std::vector<Edit> &edits) {
  const Tokens &tokens = program.tokens;
  Run run = *program.runOf(expression);
  QualType type = expression->getType();
  if (type.isNull())
    return;
  bool isStatement =
      tokens[run.end] == ";" && llvm::is_contained({";", "{", "}"}, tokens[run.first - 1]);
  visitOperands(program, expression, run, [&](const Expr *, Run inner) {
    if (!isStatement || inner.end - inner.first > 1)
      edits.push_back(narrowing(tokens, run, inner));
  });
  if (isStatement || isa<ParenExpr>(expression) || type->isVoidType() ||
      type->isFunctionPointerType())
    return;
  bool isSingle = run.end - run.first == 1;
  // Replace a name with a constant only at its sole use, so that its declaration can go next.
  if (isSingle && program.mentionsOf(tokens[run.first]).size() != 2)
    return;
  bool isNumber = type->isArithmeticType() || type->isDependentType();
  edits.push_back({replacing(tokens, run, isNumber ? "1" : type->isPointerType() ? "0" : "{}")});
  // Also try a parameter: folding a constant could hide a back-end bug.
  if (!function || isSingle)
    return;
  for (const ParmVarDecl *parameter : function->parameters()) {
    QualType other = parameter->getType().getNonReferenceType();
    if (!plainName(parameter).empty() && (isNumber ? other->isArithmeticType() : other == type)) {
      edits.push_back({replacing(tokens, run, plainName(parameter).str())});
      break;
    }
  }
}

/// Rewrites `a = a % b` as `a %= b`, and `a = b % c` as `a %= c`.
void addCompoundAssignments(const Program &program, const BinaryOperator *assignment,
                            std::vector<Edit> &edits) {
  auto *value = dyn_cast<BinaryOperator>(assignment->getRHS()->IgnoreParenImpCasts());
  if (assignment->getOpcode() != BO_Assign || !value ||
      !(value->isMultiplicativeOp() || value->isAdditiveOp() || value->isShiftOp() ||
        value->isBitwiseOp()))
    return;
  std::optional<Run> sign = program.runOf(assignment->getOperatorLoc());
  std::optional<Run> right = program.runOf(value->getRHS());
  if (sign && right)
    edits.push_back({replacing(program.tokens, {sign->first, program.runOf(assignment)->end},
                               value->getOpcodeStr().str() + "= " + program.textOf(*right))});
}

} // namespace

std::vector<Edit> narrowingsOf(const Program &program) {
  std::vector<Edit> edits;
  for (auto [block, function] : program.statements) {
    if (!isa<CompoundStmt>(block))
      continue;
    for (const Stmt *statement : block->children()) {
      std::optional<Run> whole = program.wholeStatement(statement);
      if (!whole || !isa<Expr, DeclStmt, ReturnStmt>(statement))
        continue;
      auto narrowTo = [&](const Expr *, Run inner) {
        constexpr size_t shortest = 3;
        if (inner.end - inner.first >= shortest)
          edits.push_back(narrowing(program.tokens, *whole, inner, ";"));
      };
      if (isa<Expr>(statement))
        visitOperands(program, statement, *program.runOf(statement), narrowTo);
      else
        for (const Stmt *value : statement->children())
          visitOperands(program, value, *whole, narrowTo);
    }
  }
  return edits;
}

void addStatementEdits(const Program &program, std::vector<Edit> &edits) {
  llvm::DenseSet<std::pair<size_t, size_t>> seen;
  for (auto [statement, function] : program.statements) {
    Run run = *program.runOf(statement);
    if (isa<IfStmt, ForStmt, CXXForRangeStmt, WhileStmt, DoStmt, SwitchStmt, SwitchCase, LabelStmt,
            CXXTryStmt, AttributedStmt>(statement)) {
      addUnwrappings(program, statement, edits);
      addSingleRound(program, statement, edits);
    }
    if (auto *assignment = dyn_cast<BinaryOperator>(statement))
      addCompoundAssignments(program, assignment, edits);
    // Implicit conversions share their operand's text.
    if (auto *expression = dyn_cast<Expr>(statement);
        expression && seen.insert({run.first, run.end}).second)
      addSimplifications(program, expression, function, edits);
  }
}

} // namespace gpurepro::reducer
