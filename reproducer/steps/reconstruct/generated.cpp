#include "reproducer/kernel_jobs/from_failure.h"
#include "reproducer/steps/reconstruct/draft.h"
#include "reproducer/steps/reconstruct/logged_command.h"
#include "reproducer/steps/reconstruct/source_tree.h"

namespace gpurepro {
namespace {

/// The user's own generator, on the input that their build made for it.
void draftThroughOwnGenerator(Session &session, const Failure &failure, const Strings &argv,
                              Drafts &drafts) {
  const Settings &settings = session.settings;
  SourceTree tree(settings.sourceFolders, settings.buildFolder, "");
  Command own = ownGeneratorCommand(argv);
  std::vector<Option> options = parseOptions(own);
  Draft draft = {Origin::Exact, {.source = "input.mlir"}};
  for (Option &option : options) {
    if (option.kind == FlagKind::Output)
      option = withValue(option, "output.o");
    if (option.name != "--input")
      continue;
    // Bazel's folders are links out of the checkout, into the build's own output.
    SourceTree outputs({settings.buildFolder / "bazel-bin"}, settings.buildFolder / "bazel-out",
                       "");
    std::optional<Path> input = tree.findFile(option.value);
    if (!input)
      input = outputs.findFile(option.value);
    if (!input || input->extension() != ".mlir") {
      drafts.missing.push_back(option.value + " is not in the build folder; name your TensorFlow "
                                              "checkout with --build-dir DIR");
      return;
    }
    draft.job.files[draft.job.source] = readFileIfAny(*input).value_or("");
    option = withValue(option, draft.job.source);
  }
  draft.job.commands = {makeCommand(own.role, options)};
  if (failure.skippedArguments > 0)
    draft.assumptions.emplace_back(Assumption::Kind::RestoredArguments,
                                   shellJoin(draft.job.commands[0].args));
  if (!draft.job.files.empty())
    drafts.list.push_back(draft);
}

} // namespace

Error draftGenerated(Session &session, const Failure &failure, Drafts &drafts) {
  Strings argv = restoredGeneratorCommand(failure, session.settings.archs);
  if (!argv.empty() && ownGenerator(session.settings))
    draftThroughOwnGenerator(session, failure, argv, drafts);
  else if (!argv.empty())
    drafts.missing.push_back("TensorFlow's own passes cannot be run without its generator; name "
                             "yours with --hlo-to-kernel FILE, or run in your checkout: " +
                             shellJoin(argv));
  // A crash that names no tool is in the generator itself, so replaying its last stage cannot show
  // it.
  if (failure.signature.bare && !failure.signature.stage)
    return Error::success();
  Expected<GeneratorJob> made = generatorJob(session.workers, failure, session.settings.archs);
  if (!made) {
    Problem problem = toProblem(made.takeError());
    if (problem.kind == ProblemKind::Interrupted)
      return raise(problem);
    drafts.missing.push_back(problem.text());
    return Error::success();
  }
  constexpr std::array origins = {Origin::Dumped, Origin::Regenerated, Origin::Synthesized};
  drafts.list.push_back({origins[static_cast<size_t>(made->origin)],
                         made->job,
                         {made->assumptions.begin(), made->assumptions.end()}});
  return Error::success();
}

} // namespace gpurepro
