#include "reproducer/steps/reduce/reduce.h"

#include "backends/drivers/driver.h"
#include "backends/support/progress.h"
#include "reproducer/steps/reduce/command_passes.h"
#include "reproducer/steps/reduce/ir/ir_passes.h"
#include "reproducer/steps/reduce/ir/llvm_reduce.h"
#include "reproducer/steps/reduce/mlir_passes.h"
#include "reproducer/steps/reduce/ptx_passes.h"
#include "reproducer/steps/reduce/search.h"
#include "reproducer/steps/reduce/source/reduce_link.h"
#include "reproducer/steps/reduce/source/reduce_source.h"
#include "reproducer/steps/reduce/text/text_passes.h"

#include "llvm/ADT/ScopeExit.h"

namespace gpurepro {
namespace {

using namespace reducer;

Error reduceText(Search &search, const Signature &hint) {
  TRY(search.pick(hintedLine(search.best(), hint.file, hint.line)));
  Passes passes = {filePass()};
  for (const auto &[name, text] : search.best().files)
    if (!StringRef(text).contains('\0'))
      llvm::append_range(passes, textPasses(name));
  return search.runToEnd(passes).takeError();
}

Error reduceInput(Reduction &reduction, Search &search) {
  std::string source = search.best().source;
  const Signature &hint = reduction.request.signature;
  if (!search.best().files.contains(source))
    return Error::success();
  std::optional<Language> language = languageOfFile(source);
  if (language == Language::Mlir)
    return search.runToEnd(mlirPasses(reduction.session.workers, source)).takeError();
  if (language == Language::Ptx) {
    TRY(search.pick(TRY(ptxShortcuts(search.best(), hint))));
    return search.runToEnd(ptxPasses()).takeError();
  }
  if (language == Language::LlvmIr) {
    TRY(search.pick(irShortcuts(search.best(), hint)));
    TRY(search.runOnce(irPasses()));
  }
  if (language == Language::LlvmIr || language == Language::Bitcode)
    return runLlvmReduce(reduction, search);
  if (isLinkJob(search.best()) && !reduction.request.testScript &&
      reduction.request.goodArchs.empty())
    return reduceLink(reduction, search);
  if (isSourceJob(search.best()) && TRY(reduceSource(reduction, search, Testing::WholeCommand)))
    return Error::success();
  return reduceText(search, hint);
}

/// A script runs commands of its own, and those of a built-in role say only what the log said.
bool commandsMatter(const Reduction &reduction) {
  return !reduction.request.testScript && !hasBuiltInRole(reduction.request.job);
}

Error reduceCommandAndInput(Reduction &reduction, Search &search) {
  if (!commandsMatter(reduction))
    return reduceInput(reduction, search);
  // Finding the failing architecture takes whole builds, and the first one nearly always fails.
  bool fromSource = isSourceJob(search.best());
  if (fromSource && TRY(reduceSource(reduction, search, Testing::FailingStage)))
    return Error::success();
  // The other architecture may pass only through an `#if`, which preprocessing resolves.
  if (fromSource && !reduction.request.goodArchs.empty()) {
    reduction.request.good.reset();
    reduction.request.goodArchs.clear();
    return reduceCommandAndInput(reduction, search);
  }
  if (TRY(search.runOnce(architecturePasses())) && fromSource &&
      TRY(reduceSource(reduction, search, Testing::FailingStage)))
    return Error::success();
  TRY(reduceInput(reduction, search));
  return search.runOnce(flagPasses()).takeError();
}

} // namespace

Job ReduceRequest::forGood(const Job &job) const {
  return goodArchs.empty() ? job : replaceArchitectures(job, goodArchs);
}

Expected<Reduced> reduce(Session &session, const ReduceRequest &request) {
  llvm::scope_exit clearStatus([] { progress::status(""); });
  Reduction reduction = {session, request};
  Oracle oracle(reduction);
  if (request.testScript && !TRY(oracle.fails(request.job)))
    return badInput(request.testScript->string() + " rejects the unreduced input",
                    "it runs in a folder that holds " + request.job.source +
                        ", and must exit with 0 for an input that is interesting");
  Search search(reduction, oracle, request.job, [&](const Job &job) -> Expected<bool> {
    if (request.save)
      TRY(request.save(job));
    return true;
  });

  if (request.isCoarse) {
    bool isFlagError = request.signature.stage == Stage::Driver;
    TRY(reduceSource(reduction, search,
                     isFlagError ? Testing::WholeCommand : Testing::FailingStage));
    return Reduced{search.best(), /*finished=*/false, reduction.tests};
  }
  if (commandsMatter(reduction))
    TRY(search.runOnce(commandPasses()));
  TRY(reduceCommandAndInput(reduction, search));
  // Any accepted step shows that the job fails. Without one, that is still to be shown.
  if (search.best() == request.job && !reduction.cutShort &&
      !TRY(oracle.fails(request.job, {}, Oracle::Patience::Long)))
    return failed("the case no longer fails in the same way on " + request.bad.name,
                  "replay it to see what happens now");
  return Reduced{search.best(), !reduction.cutShort, reduction.tests};
}

} // namespace gpurepro
