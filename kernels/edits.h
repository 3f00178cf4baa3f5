// The reducer's edits of MLIR, made in the worker. Each leaves IR that passes the verifier.
#pragma once

#include "kernels/worker_spec.h"

namespace gpurepro::kernels {

enum class MlirEdit {
  Symbols,    ///< Erases an unreferenced function, global or module.
  Results,    ///< Makes a function that is never called return nothing.
  Operations, ///< Erases an operation, and replaces its uses with another value of the same type.
  Branches,   ///< Always takes one successor.
  Regions,    ///< Replaces an operation with the contents of one of its regions.
  Arguments,  ///< Drops an unused argument of a function that is never called.
  Attributes, ///< Drops a discardable attribute.
};
constexpr auto spellings(MlirEdit) {
  return std::array{"symbols", "results",   "operations", "branches",
                    "regions", "arguments", "attributes"};
}

struct EditedMlir {
  /// The number of possible edits of the requested kind.
  size_t count = 0;
  /// None when no edit was chosen, none had any effect, or the result does not verify.
  std::optional<std::string> mlir;

  static void fields(auto &self, auto field) {
    field("count", self.count);
    field("mlir", self.mlir);
  }
};

/// A module that cannot be read is `Unavailable`.
struct EditMlirRequest {
  static constexpr const char *operation = "edit";
  using Reply = EditedMlir;

  std::string mlir;
  MlirEdit kind = MlirEdit::Symbols;
  /// In ascending order.
  std::vector<size_t> chosen;

  static void fields(auto &self, auto field) {
    field("mlir", self.mlir);
    field("kind", self.kind);
    field("chosen", self.chosen);
  }
};

/// Defined in the worker only.
Expected<EditedMlir> answerEditMlir(const EditMlirRequest &request);

} // namespace gpurepro::kernels
