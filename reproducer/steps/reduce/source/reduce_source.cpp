#include "reproducer/steps/reduce/source/reduce_source.h"

#include "backends/drivers/driver.h"
#include "backends/drivers/options.h"
#include "backends/support/parallel.h"
#include "reproducer/steps/isolate/isolate.h"
#include "reproducer/steps/reduce/command_passes.h"
#include "reproducer/steps/reduce/source/slicer.h"
#include "reproducer/steps/reduce/source/source_passes.h"
#include "reproducer/steps/reduce/source/stages.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro::reducer {
namespace {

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
  std::optional<std::string> output;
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
    read(Inlining::ThirdParty);
    bool inlines = mayInline();
    if (TRY(reduceFrom(inlines ? Opening::Shortcuts : Opening::Any)))
      return inlines && needsToolkit && pointsIntoLibrary() && !request.isCoarse ? inlineLibrary()
                                                                                 : true;
    if (!inlines)
      return false;
    read(Inlining::AllButRuntime);
    if (TRY(reduceFrom(Opening::Slice)))
      return true;
    read(Inlining::ThirdParty);
    return reduceFrom(Opening::Slice);
  }

private:
  /// How the first candidate is made.
  enum class Opening { Shortcuts, Slice, Any };

  Expected<bool> preprocess() {
    Job job = withFirstArchitecture(start);
    if (testing == Testing::FailingStage && !TRY(bad.stages.compile(job, "", "")))
      return false;
    TRY(forEachIndex(
        request.good ? 2 : 1, reduction.session.settings.jobs, [&](size_t index) -> Error {
          Side &side = index == 0 ? bad : good;
          side.output = TRY(side.stages.preprocess(index == 0 ? job : request.forGood(job)));
          return Error::success();
        }));
    return bad.output && (good.output || !request.good);
  }

  void read(Inlining inlining) {
    for (Side *side : {&bad, &good})
      if (side->output)
        side->source = std::make_unique<Preprocessed>(*side->output, start, inlining);
    // What an error complains of may be declared only in the good toolchain's headers.
    bool readsGood = good.source && request.signature.kind == FailureKind::Error;
    library = readsGood ? good.source.get() : bad.source.get();
    const Command &command = start.commands.front();
    bool isHip = driverOf(command.role).vendor(command) == Vendor::Rocm;
    Dialect dialect = {.isHip = isHip,
                       .ignoresSides = !isHip && !bad.source->isForClangCuda(),
                       .standard = bad.source->standard()};
    passes.emplace(reduction.session.workers, *library, dialect, request.signature, *bad.source);
  }

  /// An error may be about the toolkit's own declarations. Only a good toolchain can tell, by
  /// rejecting the bad one's.
  bool mayInline() const {
    return bad.source->hasMoreToInline() && testing == Testing::FailingStage &&
           (request.signature.kind != FailureKind::Error || request.good);
  }

  Expected<bool> reduceFrom(Opening opening) {
    Job whole = {
        {withoutProjectIncludes(start)}, start.source, {{start.source, bad.source->project()}}};
    if (testing == Testing::FailingStage)
      whole = withFirstArchitecture(std::move(whole));
    history.clear();
    isStrict = false;
    Oracle model = makeModel();
    std::optional<Slicer> made;
    Search search(reduction, model, whole, [&](const Job &job) -> Expected<bool> {
      return TRY(made->allows(job)) && TRY(record(job));
    });
    Slicer &slicer = made.emplace(reduction, *passes, search);
    bool isOpen = opening != Opening::Slice && TRY(search.pick(TRY(passes->shortcuts(whole))));
    if (!isOpen && opening != Opening::Shortcuts)
      isOpen = TRY(slicer.dropUnused()) || (!reduction.outOfTime() && TRY(search.accept(whole)));
    if (!isOpen)
      return false;
    do
      TRY(shrink(search, slicer));
    while (!TRY(confirm(search.best())) && TRY(backUp(search)));
    if (history.empty())
      return false;
    TRY(dropIncludes(search.best()));
    needsToolkit = library->includesFor(sourceText(search.best())) !=
                   library->runtimeIncludesFor(sourceText(search.best()));
    // A few lines of a library's own code say more than its include, though they are more tokens.
    size_t most = std::max<size_t>(countTokens(start),
                                   opening == Opening::Slice && !reduction.cutShort ? 300 : 0);
    if (!request.isCoarse && countTokens(confirmed.best()) > most)
      TRY(confirmed.accept(start));
    return true;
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

  Error shrink(Search &search, Slicer &slicer) {
    if (request.isCoarse)
      return slicer.cutDeclarations();
    TRY(slicer.cutAll());
    for (bool shrinks = true; shrinks;) {
      while (TRY(search.run(passes->structure())) && TRY(slicer.cutAll())) {
      }
      // Single tokens take too long for a link, whose test takes seconds, and for a large text.
      constexpr size_t mostTokens = 1500;
      shrinks =
          !request.linkOnBad && search.size() <= mostTokens && TRY(search.run(passes->details()));
    }
    if (testing == Testing::FailingStage)
      TRY(search.runOnce(flagPasses()));
    return Error::success();
  }

  /// Whether the preprocessor may have given the host's pass another text than the device's.
  bool sidesMayDiffer() const {
    return Preprocessed::isHeavy(bad.source->project()) ||
           llvm::any_of(llvm::make_second_range(start.files), [](StringRef text) {
             return text.contains("__CUDA_ARCH__") || text.contains("__HIP_DEVICE_COMPILE__");
           });
  }

  /// Whether the real driver agrees with the model. If so, that is the result so far.
  Expected<bool> confirm(const Job &job) {
    std::string text = TRY(passes->formatted(sourceText(job)));
    Strings includes = library->includesFor(text);
    Stopwatch stopwatch;
    bool agrees = TRY(confirmed.accept(withIncludes(job, includes, text))) ||
                  TRY(confirmed.accept(withIncludes(job, library->includes(), text)));
    // The text is the device's view, which the host's pass may reject.
    if (std::optional<Job> shorter = agrees || !sidesMayDiffer()
                                         ? std::nullopt
                                         : stoppingAfter(job, request.signature.stage))
      agrees = TRY(confirmed.accept(withIncludes(*shorter, includes, text)));
    nextSave = reduction.clock.seconds() + std::max(saveInterval, 10 * stopwatch.seconds());
    return agrees;
  }

  Expected<bool> record(const Job &job) {
    // A periodic checkpoint must not reject a candidate, or results would depend on timing.
    bool isDue = reduction.clock.seconds() > nextSave && !Preprocessed::isHeavy(sourceText(job));
    if ((isStrict || isDue) && !TRY(confirm(job)) && isStrict)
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
  Expected<bool> inlineLibrary() {
    Oracle real(reduction);
    Search inlined(reduction, real, confirmed.best(), [](const Job &) { return true; });
    SourceReducer inner(reduction, inlined, testing);
    inner.isInlining = true;

    if (reduction.outOfTime() || !TRY(inner.preprocess()))
      return true;
    inner.read(Inlining::AllButRuntime);
    if (TRY(inner.reduceFrom(Opening::Slice)) && !reduction.cutShort)
      TRY(confirmed.accept(inlined.best()));
    return true;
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
  /// Whether the result includes more than the runtime's header.
  bool needsToolkit = false;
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
