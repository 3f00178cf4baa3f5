#include "reproducer/steps/reduce/source/reduce_link.h"

#include "backends/drivers/options.h"
#include "reproducer/steps/reduce/command_passes.h"
#include "reproducer/steps/reduce/source/reduce_source.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace gpurepro::reducer {
namespace {

Job compileAt(const Job &job, size_t index) {
  const Command &command = job.commands[index];
  return {{command}, findOption(command, FlagKind::Input).value_or(Option()).value, job.files};
}

/// Adds to a compile the link, and the other compiles' objects as `toolchain` makes them.
Expected<std::function<Job(const Job &)>> linkerFor(Session &session, Job others, size_t index,
                                                    const Toolchain &toolchain) {
  Command link = others.commands.back();
  others.commands.pop_back();
  others.commands.erase(others.commands.begin() + index);
  Files objects = TRY(replay(session, others, toolchain, {.keep = "*.o"})).products;
  return [link, objects](Job compile) {
    compile.commands.push_back(link);
    compile.files.insert(objects.begin(), objects.end());
    return compile;
  };
}

} // namespace

bool isLinkJob(const Job &job) {
  return job.commands.size() > 1 &&
         dependenciesOf(job, job.commands.size() - 1).size() + 1 == job.commands.size() &&
         llvm::all_of(llvm::seq(job.commands.size() - 1),
                      [&](size_t index) { return isSourceJob(compileAt(job, index)); });
}

Error reduceLink(Reduction &reduction, Search &confirmed) {
  Session &session = reduction.session;
  for (size_t index = 0; index + 1 < confirmed.best().commands.size() && !reduction.outOfTime();
       ++index) {
    const Job whole = confirmed.best();
    ReduceRequest request = reduction.request;
    request.job = compileAt(whole, index);
    request.seconds = reduction.deadline - reduction.clock.seconds();
    request.saveDraft = nullptr;
    request.linkOnBad = TRY(linkerFor(session, whole, index, request.bad));
    if (request.good)
      request.linkOnGood = TRY(linkerFor(session, whole, index, *request.good));
    Reduction part = {session, request};
    Oracle oracle(part);
    Search search(part, oracle, request.job, [](const Job &) { return true; });
    TRY(reduceSource(part, search, Testing::WholeCommand));
    reduction.tests += part.tests;
    reduction.cutShort = part.cutShort.load();
    Job smaller = whole;
    smaller.commands[index] = search.best().commands[0];
    smaller.files[request.job.source] = sourceText(search.best());
    if (smaller != whole)
      TRY(confirmed.accept(smaller));
  }
  return confirmed.runOnce({filePass()}).takeError();
}

} // namespace gpurepro::reducer
