#include "kernels/edits.h"

#include "kernels/worker/context.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

namespace gpurepro::kernels {
namespace {

using mlir::Block;
using mlir::Operation;
using mlir::Value;
using Function = mlir::FunctionOpInterface;

/// Where an edit applies: an operation, and one of its successors, regions, arguments or
/// attributes.
struct Site {
  Operation *op = nullptr;
  unsigned part = 0;
};

llvm::SmallVector<mlir::StringAttr> symbolsNamedBy(Operation *op) {
  llvm::SmallVector<mlir::StringAttr> names;
  op->getAttrDictionary().walk(
      [&](mlir::SymbolRefAttr reference) { names.push_back(reference.getRootReference()); });
  return names;
}

mlir::StringAttr nameOf(Operation *op) {
  return op->getAttrOfType<mlir::StringAttr>(mlir::SymbolTable::getSymbolAttrName());
}

class Editor {
public:
  explicit Editor(mlir::ModuleOp module) : module(module), rewriter(module.getContext()) {
    module.walk([&](Operation *op) { referenced.insert_range(symbolsNamedBy(op)); });
  }

  std::vector<Site> sites(MlirEdit kind) {
    std::vector<Site> found;
    module.walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
      for (unsigned part = 0, parts = countParts(kind, op); part < parts; ++part)
        found.push_back({op, part});
    });
    return found;
  }

  /// Edits in reverse order, so nested operations and uses come before parents and definitions.
  void apply(MlirEdit kind, std::vector<Site> chosen) {
    if (kind == MlirEdit::Symbols)
      spareWhatIsNeeded(chosen);
    for (auto [op, part] : llvm::reverse(chosen))
      if (!replaced.contains(op))
        edit(kind, op, part);
    if (kind == MlirEdit::Branches)
      module.walk([&](Function function) { straighten(function.getFunctionBody()); });
  }

private:
  /// Returns `op` as a function if it is defined and unreferenced, so that its type may change.
  Function asFree(Operation *op) const {
    auto function = llvm::dyn_cast_if_present<Function>(op);
    return function && !function.isExternal() && !referenced.contains(nameOf(op)) ? function
                                                                                  : nullptr;
  }

  unsigned countParts(MlirEdit kind, Operation *op) {
    bool isInner = op != module && !nameOf(op) && !op->hasTrait<mlir::OpTrait::IsTerminator>();
    switch (kind) {
    case MlirEdit::Symbols: // Keep a module that is its parent's only child: it is the input.
      return op != module && nameOf(op) &&
             !(op->hasTrait<mlir::OpTrait::SymbolTable>() &&
               llvm::hasSingleElement(*op->getBlock()));
    case MlirEdit::Results:
      return asFree(op) && asFree(op).getNumResults() > 0;
    case MlirEdit::Operations:
      return isInner;
    case MlirEdit::Branches:
      return llvm::isa<mlir::BranchOpInterface>(op) && op->getNumSuccessors() > 1
                 ? op->getNumSuccessors()
                 : 0;
    case MlirEdit::Regions:
      return isInner ? op->getNumRegions() : 0;
    case MlirEdit::Arguments:
      return asFree(op) ? asFree(op).getNumArguments() : 0;
    case MlirEdit::Attributes:
      return op->getDiscardableAttrDictionary().size();
    }
    return 0;
  }

  void edit(MlirEdit kind, Operation *op, unsigned part) {
    switch (kind) {
    case MlirEdit::Symbols:
    case MlirEdit::Operations:
      return erase(op);
    case MlirEdit::Results:
      return dropResults(asFree(op));
    case MlirEdit::Branches:
      return takeBranch(op, part);
    case MlirEdit::Regions:
      return hoist(op, op->getRegion(part));
    case MlirEdit::Arguments:
      if (asFree(op).getArgument(part).use_empty())
        (void)asFree(op).eraseArgument(part);
      return;
    case MlirEdit::Attributes:
      op->removeDiscardableAttr(op->getDiscardableAttrDictionary().getValue()[part].getName());
    }
  }

  void spareWhatIsNeeded(std::vector<Site> &chosen) {
    llvm::DenseMap<mlir::StringAttr, llvm::SmallVector<Operation *>> doomedByName;
    llvm::DenseSet<Operation *> doomed;
    for (const Site &site : chosen) {
      doomedByName[nameOf(site.op)].push_back(site.op);
      doomed.insert(site.op);
    }
    for (llvm::SmallVector<Operation *> kept = {module}; !kept.empty();)
      kept.pop_back_val()->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
        if (doomed.contains(op))
          return mlir::WalkResult::skip();
        for (mlir::StringAttr name : symbolsNamedBy(op))
          for (Operation *needed : doomedByName.lookup(name))
            if (doomed.erase(needed))
              kept.push_back(needed);
        return mlir::WalkResult::advance();
      });
    std::erase_if(chosen, [&](const Site &site) { return !doomed.contains(site.op); });
  }

  /// Finds a value of `type` that is available at `op`: one of its operands, or an argument of the
  /// enclosing function. Adds a new argument if there is none.
  Value standIn(Operation *op, mlir::Type type) {
    auto hasType = [&](Value value) { return value.getType() == type; };
    if (auto operand = llvm::find_if(op->getOperands(), hasType); operand != op->operand_end())
      return *operand;
    auto function = op->getParentOfType<Function>();
    if (!function)
      return nullptr;
    if (auto *argument = llvm::find_if(function.getArguments(), hasType);
        argument != function.args_end())
      return *argument;
    unsigned index = function.getNumArguments();
    if (!asFree(function) || mlir::failed(function.insertArgument(index, type, {}, op->getLoc())))
      return nullptr;
    return function.getArgument(index);
  }

  bool rewire(Operation *op, mlir::ValueRange values) {
    for (Value value : values)
      if (Value other = value.use_empty() ? nullptr : standIn(op, value.getType()))
        value.replaceAllUsesWith(other);
    return llvm::all_of(values, [](Value value) { return value.use_empty(); });
  }

  void erase(Operation *op) {
    if (rewire(op, op->getResults()))
      op->erase();
  }

  static void dropResults(Function function) {
    if (mlir::failed(function.eraseResults(llvm::BitVector(function.getNumResults(), true))))
      return;
    for (Block &block : function.getFunctionBody())
      if (!block.empty() && block.back().hasTrait<mlir::OpTrait::ReturnLike>())
        block.back().setOperands({});
  }

  void takeBranch(Operation *op, unsigned successor) {
    mlir::OperationState jump(op->getLoc(), (op->getName().getDialectNamespace() + ".br").str());
    if (!jump.name.isRegistered())
      return;
    jump.addSuccessors(op->getSuccessor(successor));
    jump.addOperands(llvm::cast<mlir::BranchOpInterface>(op)
                         .getSuccessorOperands(successor)
                         .getForwardedOperands());
    rewriter.setInsertionPoint(op);
    rewriter.create(jump);
    replaced.insert(op);
    op->erase();
  }

  /// Erases unreachable blocks, and merges each block into a predecessor that only jumps to it.
  void straighten(mlir::Region &body) {
    (void)mlir::eraseUnreachableBlocks(rewriter, body);
    for (Block &block : llvm::make_early_inc_range(body)) {
      Block *before = block.getSinglePredecessor();
      auto jump = before ? llvm::dyn_cast<mlir::BranchOpInterface>(before->back()) : nullptr;
      if (!jump || before == &block || before->getNumSuccessors() != 1)
        continue;
      llvm::SmallVector<Value> passed(jump.getSuccessorOperands(0).getForwardedOperands());
      if (passed.size() != block.getNumArguments())
        continue;
      jump->erase();
      rewriter.mergeBlocks(&block, before, passed);
    }
  }

  void hoist(Operation *op, mlir::Region &region) {
    if (!region.hasOneBlock() || !region.front().mightHaveTerminator() ||
        !rewire(op, region.getArguments()))
      return;
    Operation *yield = region.front().getTerminator();
    if (yield->getOperandTypes() == op->getResultTypes())
      op->replaceAllUsesWith(yield->getOperands());
    if (!rewire(op, op->getResults()))
      return;
    yield->erase();
    op->getBlock()->getOperations().splice(op->getIterator(), region.front().getOperations());
    replaced.insert(op);
    op->erase();
  }

  mlir::ModuleOp module;
  mlir::IRRewriter rewriter;
  llvm::DenseSet<mlir::StringAttr> referenced;
  /// Operations already erased. Later sites may still point at them.
  llvm::DenseSet<Operation *> replaced;
};

} // namespace

Expected<EditedMlir> answerEditMlir(const EditMlirRequest &request) {
  // A crash reproducer ends in its pipeline, which the printer would drop.
  StringRef text = request.mlir;
  StringRef trailer = text.substr(text.find("{-#"));
  if (!trailer.contains("mlir_reproducer"))
    trailer = "";
  mlir::OwningOpRef<mlir::ModuleOp> module = TRY(parseMlir(text.drop_back(trailer.size())));
  Editor editor(*module);
  std::vector<Site> sites = editor.sites(request.kind);
  EditedMlir edited = {sites.size()};
  if (request.chosen.empty() || request.chosen.back() >= sites.size())
    return edited;

  std::vector<Site> chosen;
  chosen.reserve(request.chosen.size());
  for (size_t index : request.chosen)
    chosen.push_back(sites[index]);
  mlir::OperationFingerPrint before(*module);
  editor.apply(request.kind, std::move(chosen));
  if (before == mlir::OperationFingerPrint(*module))
    return edited;
  bool isGeneric = text.contains("module\"(") || text.contains("func\"(");
  if (!llvm::errorToBool(withDiagnostics("", [&] { return mlir::verify(*module); })))
    edited.mlir = printMlir(*module, isGeneric ? Syntax::Generic : Syntax::Custom) + trailer.str();
  return edited;
}

} // namespace gpurepro::kernels
