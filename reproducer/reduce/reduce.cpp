#include "reproducer/reduce/reduce.h"

#include "backends/support/progress.h"
#include "reproducer/reduce/command_passes.h"
#include "reproducer/reduce/mlir_passes.h"
#include "reproducer/reduce/ptx_passes.h"
#include "reproducer/reduce/search.h"
#include "reproducer/reduce/text/text_passes.h"
#include "reproducer/replay/built_in.h"

#include "llvm/ADT/ScopeExit.h"

namespace gpurepro {
namespace {

Error reduceText(Search &search) {
  Passes passes = {filePass()};
  for (const auto &[name, text] : search.best().files)
    if (!StringRef(text).contains('\0'))
      llvm::append_range(passes, textPasses(name));
  return search.runToEnd(passes).takeError();
}

Error reduceInput(Reduction &reduction, Search &search) {
  std::string source = search.best().source;
  if (!search.best().files.contains(source))
    return Error::success();
  Path extension = Path(source).extension();
  if (extension == ".mlir")
    return search.runToEnd(mlirPasses(reduction.session.workers, source)).takeError();
  if (extension == ".ptx") {
    TRY(search.pick(TRY(ptxShortcuts(search.best(), reduction.request.signature))));
    return search.runToEnd(ptxPasses()).takeError();
  }
  return reduceText(search);
}

/// A script runs commands of its own, and those of a built-in role say only what the log said.
bool commandsMatter(const Reduction &reduction) {
  return !reduction.session.settings.testScript &&
         llvm::none_of(reduction.request.job.commands,
                       [](const Command &command) { return findBuiltInRole(command.role); });
}

} // namespace

Expected<Reduced> reduce(Session &session, const ReduceRequest &request) {
  llvm::scope_exit clearStatus([] { progress::status(""); });
  Reduction reduction = {session, request};
  Oracle oracle(reduction);
  if (session.settings.testScript && !TRY(oracle.fails(request.job)))
    return badInput(session.settings.testScript->string() + " rejects the unreduced input",
                    "it runs in a folder that holds " + request.job.source +
                        ", and must exit with 0 for an input that is interesting");
  Search search(reduction, oracle, request.job, [&](const Job &job) -> Expected<bool> {
    if (request.save)
      TRY(request.save(job));
    return true;
  });

  if (commandsMatter(reduction)) {
    TRY(search.run(commandPass()));
    TRY(search.runOnce(architecturePasses()));
  }
  TRY(reduceInput(reduction, search));
  if (commandsMatter(reduction))
    TRY(search.runOnce(flagPasses()));
  return Reduced{search.best(), !reduction.cutShort, reduction.tests};
}

} // namespace gpurepro
