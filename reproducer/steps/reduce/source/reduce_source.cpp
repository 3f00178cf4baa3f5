#include "reproducer/steps/reduce/source/reduce_source.h"

#include "backends/drivers/driver.h"
#include "backends/drivers/options.h"
#include "backends/support/parallel.h"
#include "reproducer/steps/reduce/command_passes.h"
#include "reproducer/steps/reduce/source/source_passes.h"
#include "reproducer/steps/reduce/source/stages.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace gpurepro::reducer {
namespace {

/// Keeps one architecture. A real one is preferred to a virtual one, since it runs every stage.
Job withFirstArchitecture(Job job) {
  Command &command = job.commands.front();
  Strings archs = architecturesOf(command);
  std::ranges::stable_partition(archs, std::not_fn(isVirtual));
  if (archs.size() > 1)
    command = keepArchitectures(command, {archs.front()});
  return job;
}

/// The preprocessor has already put the project's `-include` files into its text.
Command withoutProjectIncludes(const Job &job) {
  std::vector<Option> options = parseOptions(job.commands.front());
  std::erase_if(options, [&](const Option &option) {
    return option.kind == FlagKind::IncludeFile && llvm::any_of(job.files, [&](const auto &file) {
             return Path(file.first).filename() == Path(option.value).filename();
           });
  });
  return makeCommand(job.commands.front().role, options);
}

Job withIncludes(const Job &job, const Strings &includes, const std::string &text) {
  return withText(job, job.source,
                  includes.empty() ? text : llvm::join(includes, "\n") + "\n\n" + text);
}

/// The same text for candidates that differ only in layout, so that they share one test.
std::string respaced(StringRef text) {
  Tokens tokens(text);
  std::string result;
  for (size_t index = 0; index < tokens.size(); ++index) {
    StringRef token = tokens[index];
    bool endsLine = token == ";" || token == "}" || tokens.is(index, TokenKind::Directive) ||
                    tokens.is(index + 1, TokenKind::Directive);
    // `+=` and `L"wide"` are two tokens here, and one to the compiler.
    bool isPartOfOne = tokens.touchesNext(index) && !StringRef("()[]{};,").contains(token) &&
                       !StringRef("()[]{};,").contains(tokens[index + 1]) &&
                       tokens.is(index, TokenKind::Mark) == tokens.is(index + 1, TokenKind::Mark);
    result += token;
    result += endsLine ? "\n" : isPartOfOne ? "" : " ";
  }
  return result;
}

/// One toolchain's view of the source.
struct Side {
  Stages stages;
  std::unique_ptr<Preprocessed> source;

  Candidate stageOf(const Job &job) {
    return stages.compile(job, source->preludeFor(sourceText(job)), respaced(sourceText(job)));
  }
};

class SourceReducer {
public:
  SourceReducer(Reduction &reduction, Search &confirmed, Testing testing)
      : reduction(reduction), request(reduction.request), confirmed(confirmed), testing(testing),
        start(confirmed.best()),
        bad{Stages(reduction.session, request.bad, request.signature.stage)},
        good{Stages(reduction.session, request.good ? *request.good : request.bad,
                    request.signature.stage)} {}

  Expected<bool> run() {
    if (reduction.outOfTime() || !TRY(preprocess()))
      return false;
    // What an error complains of may be declared only in the good toolchain's headers.
    bool readsGood = good.source && request.signature.kind == FailureKind::Error;
    library = readsGood ? good.source.get() : bad.source.get();
    passes.emplace(reduction.session.workers, *library,
                   driverOf(start.commands.front().role).vendor(start.commands.front()) ==
                       Vendor::Rocm,
                   request.signature, *bad.source);
    Job whole = {
        {withoutProjectIncludes(start)}, start.source, {{start.source, bad.source->project()}}};
    if (testing == Testing::FailingStage)
      whole = withFirstArchitecture(std::move(whole));

    Oracle model = makeModel();
    Search search(reduction, model, whole, std::bind_front(&SourceReducer::record, this));
    if (!TRY(open(search)))
      return false;
    do
      TRY(shrink(search));
    while (!TRY(confirm(search.best())) && TRY(backUp(search)));
    if (history.empty())
      return false;
    TRY(dropIncludes(search.best()));
    if (countTokens(confirmed.best()) > countTokens(start))
      TRY(confirmed.accept(start));
    if (!request.isCoarse && pointsIntoLibrary() &&
        library->includesFor(sourceText(search.best())) !=
            library->runtimeIncludesFor(sourceText(search.best())))
      TRY(inlineLibrary(search.best()));
    return true;
  }

private:
  Expected<bool> preprocess() {
    Job job = withFirstArchitecture(start);
    if (testing == Testing::FailingStage && !TRY(bad.stages.compile(job, "", "")))
      return false;
    TRY(forEachIndex(
        request.good ? 2 : 1, reduction.session.settings.jobs, [&](size_t index) -> Error {
          Side &side = index == 0 ? bad : good;
          side.source = TRY(side.stages.preprocess(index == 0 ? job : request.forGood(job)));
          return Error::success();
        }));
    return bad.source && (good.source || !request.good);
  }

  Oracle makeModel() {
    if (testing == Testing::FailingStage)
      return Oracle(reduction, std::bind_front(&Side::stageOf, &bad),
                    std::bind_front(&Side::stageOf, &good), Oracle::Runs::OneStage);
    TestBuilder real = [this](const Job &job) -> Candidate {
      return withIncludes(job, library->includesFor(sourceText(job)), sourceText(job));
    };
    return Oracle(reduction, real, real);
  }

  /// Whether the model shows the failure, on a cut of the program or else on all of it.
  Expected<bool> open(Search &search) {
    for (const auto &firstCut : passes->firstCuts())
      if (!reduction.outOfTime() && TRY(search.pick(TRY(firstCut(search.best())))))
        return true;
    return !reduction.outOfTime() && TRY(search.accept(Job(search.best())));
  }

  Error shrink(Search &search) {
    // A test of a link takes seconds, which is too long to try single tokens.
    TRY(search.runToEnd(request.isCoarse    ? passes->coarse()
                        : request.linkOnBad ? passes->structural()
                                            : passes->all()));
    if (testing == Testing::FailingStage && !request.isCoarse)
      TRY(search.runOnce(flagPasses()));
    return Error::success();
  }

  /// Whether the real driver agrees with the model. If so, that is the result so far.
  Expected<bool> confirm(const Job &job) {
    std::string text = TRY(passes->formatted(sourceText(job)));
    Strings includes = library->includesFor(text);
    Stopwatch stopwatch;
    bool agrees = TRY(confirmed.accept(withIncludes(job, includes, text))) ||
                  TRY(confirmed.accept(withIncludes(job, library->includes(), text)));
    nextSave = reduction.clock.seconds() + std::max(saveInterval, 10 * stopwatch.seconds());
    return agrees;
  }

  Expected<bool> record(const Job &job) {
    // A periodic checkpoint must not reject a candidate, or results would depend on timing.
    if ((isStrict || reduction.clock.seconds() > nextSave) && !TRY(confirm(job)) && isStrict)
      return false;
    history.push_back(job);
    if (request.saveDraft && !isStrict && !isInlining)
      TRY(request.saveDraft(
          withIncludes(job, library->includesFor(sourceText(job)), sourceText(job))));
    return true;
  }

  /// Goes back to the last step that the real driver confirms, and asks it at every step from then
  /// on. False where there is none.
  Expected<bool> backUp(Search &search) {
    size_t agreed = 0;
    for (size_t refuted = history.size() - 1; agreed < refuted;) {
      size_t middle = (agreed + refuted) / 2;
      if (TRY(confirm(history[middle])))
        agreed = middle + 1;
      else
        refuted = middle;
    }
    history.resize(agreed);
    isStrict = true;
    if (agreed > 0)
      search.restart(history.back());
    return agreed > 0;
  }

  /// Names over-approximate which includes are needed.
  Error dropIncludes(const Job &reduced) {
    std::string text = TRY(passes->formatted(sourceText(reduced)));
    Strings kernelNeeds = library->runtimeIncludesFor(text);
    Strings present, optional;
    for (const std::string &line : library->includes())
      if (StringRef(sourceText(confirmed.best())).contains(line))
        (llvm::is_contained(kernelNeeds, line) ? present : optional).push_back(line);
    EditSet editSet = {optional.size(), [=](const Choice &dropped) -> Candidate {
                         Strings kept = present;
                         for (auto [index, line] : llvm::enumerate(optional))
                           if (!llvm::is_contained(dropped, index))
                             kept.push_back(line);
                         return withIncludes(reduced, kept, text);
                       }};
    return confirmed.run({Order::Chunks, [&](const Job &) { return editSet; }}).takeError();
  }

  bool pointsIntoLibrary() const { return Path(request.signature.file).is_absolute(); }

  /// Goes on with the library's own code in place of its includes. Halfway through, that is a far
  /// worse result than the includes, so nothing is kept unless it finishes.
  Error inlineLibrary(const Job &reduced) {
    const std::string &text = sourceText(reduced);
    Oracle real(reduction);
    Search inlined(reduction, real,
                   withIncludes(reduced, library->runtimeIncludesFor(text),
                                bad.source->inlinedFor(text) + text),
                   [](const Job &) { return true; });
    if (reduction.outOfTime())
      return Error::success();
    double mostSeconds = std::max(120.0, request.seconds / 5);
    llvm::SaveAndRestore deadline(
        reduction.deadline, std::min(reduction.deadline, reduction.clock.seconds() + mostSeconds));
    SourceReducer inner(reduction, inlined, testing);
    inner.isInlining = true;
    bool isReduced = TRY(inner.run());
    if (!reduction.cutShort.exchange(false) && isReduced)
      TRY(confirmed.accept(inlined.best()));
    return Error::success();
  }

  static constexpr double saveInterval = 10;

  Reduction &reduction;
  const ReduceRequest &request;
  Search &confirmed;
  Testing testing;
  const Job start;
  Side bad;
  Side good;
  const Preprocessed *library = nullptr;
  std::optional<SourcePasses> passes;
  /// The steps that the model accepted.
  std::vector<Job> history;
  bool isStrict = false;
  /// True while a library is being inlined. Those steps are not saved.
  bool isInlining = false;
  double nextSave = reduction.clock.seconds() + saveInterval;
};

} // namespace

bool isSourceJob(const Job &job) {
  return job.commands.size() == 1 && job.files.contains(job.source) &&
         sourceDriverOf(job.commands.front().role) &&
         isSource(languageOfFile(job.source).value_or(Language::Cxx));
}

Expected<bool> reduceSource(Reduction &reduction, Search &confirmed, Testing testing) {
  // These stages do not read the source, so the flags alone are likely to cause their failure.
  const Job &job = confirmed.best();
  if (testing == Testing::WholeCommand &&
      llvm::is_contained({Stage::Driver, Stage::Fatbinary, Stage::Bundler},
                         reduction.request.signature.stage) &&
      TRY(confirmed.accept({job.commands, job.source, {{job.source, ""}}})))
    return true;
  return SourceReducer(reduction, confirmed, testing).run();
}

} // namespace gpurepro::reducer
