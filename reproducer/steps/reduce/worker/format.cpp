#include "reproducer/steps/reduce/worker/operations.h"

#include "clang/Format/Format.h"

namespace gpurepro::reducer {

Expected<std::string> answerFormat(const FormatRequest &request) {
  clang::format::FormatStyle style = clang::format::getLLVMStyle();
  style.MaxEmptyLinesToKeep = 0;
  style.FixNamespaceComments = false;
  style.BreakStringLiterals = false;
  style.SeparateDefinitionBlocks = clang::format::FormatStyle::SDS_Always;
  llvm::append_values(style.AttributeMacros, "__global__", "__device__", "__host__");
  clang::tooling::Range all(0, request.text.size());
  return clang::tooling::applyAllReplacements(request.text,
                                              clang::format::reformat(style, request.text, all));
}

} // namespace gpurepro::reducer
