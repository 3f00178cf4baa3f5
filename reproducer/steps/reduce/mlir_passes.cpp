#include "reproducer/steps/reduce/mlir_passes.h"

#include "kernels/edits.h"
#include "reproducer/steps/reduce/text/text_passes.h"

namespace gpurepro::reducer {
namespace {

using kernels::EditedMlir, kernels::MlirEdit;

Expected<std::optional<EditedMlir>> edit(Workers &workers, const Job &job, MlirEdit kind,
                                         const Choice &chosen) {
  return answerIfAny(
      workers.call(kernels::mlirWorker(), kernels::EditMlirRequest{sourceText(job), kind, chosen}));
}

Expected<EditSet> offer(Workers &workers, MlirEdit kind, const Job &job) {
  std::optional<EditedMlir> counted = TRY(edit(workers, job, kind, {}));
  return EditSet{counted ? counted->count : 0,
                 [&workers, job, kind](const Choice &chosen) -> Candidate {
                   std::optional<EditedMlir> edited = TRY(edit(workers, job, kind, chosen));
                   if (!edited || !edited->mlir)
                     return std::nullopt;
                   return withText(job, job.source, std::move(*edited->mlir));
                 }};
}

} // namespace

Passes mlirPasses(Workers &workers, const std::string &source) {
  Passes passes;
  for (size_t index = 0; index < spellings(MlirEdit{}).size(); ++index)
    passes.push_back(
        {Order::Chunks, std::bind_front(offer, std::ref(workers), static_cast<MlirEdit>(index))});
  for (const Pass &pass : textPasses(source))
    passes.push_back({pass.order, [&workers, pass](const Job &job) -> Expected<EditSet> {
                        return TRY(edit(workers, job, MlirEdit::Symbols, {})) ? EditSet()
                                                                              : pass.offer(job);
                      }});
  return passes;
}

} // namespace gpurepro::reducer
