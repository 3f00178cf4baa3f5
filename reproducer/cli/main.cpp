// Parses the command line and runs one subcommand.
#include "backends/support/interrupt.h"
#include "backends/support/progress.h"
#include "reproducer/cli/outline.h"
#include "reproducer/cli/subcommands.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Threading.h"

#include <CLI/CLI.hpp>

#include <csignal>

namespace gpurepro::cli {
namespace {

constexpr const char *commonGroup = "Options of every command";
constexpr const char *exampleHeading = "Example:\n  ";

void addCommonOptions(CLI::App &app, Common &common) {
  app.option_defaults()->group(commonGroup);
  Settings &settings = common.settings;
  settings.jobs = llvm::hardware_concurrency().compute_thread_count();
  app.add_option("-o,--output", settings.outputFolder, "Where results go [gpurepro-out]")
      ->each([&settings](const std::string &) { settings.outputFolderIsNamed = true; })
      ->type_name("DIR");
  app.add_option("--source-dir", settings.sourceFolders,
                 "Where the log's sources are now; repeatable [.]")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR")
      ->allow_extra_args(false);
  app.add_option("--build-dir", settings.buildFolder, "Where the log's build folder is now [.]")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR");
  app.add_option("--toolchain", settings.toolchains,
                 "Use only these: cuda@13.0, llvm@22, rocm@5.2.3+llvm@19 or a folder; repeatable")
      ->type_name("NAME")
      ->allow_extra_args(false);
  app.add_flag("--all", settings.all, "Try every toolchain, not just enough to find the boundary");
  app.add_option("--arch", settings.archs, "Build for these architectures; repeatable")
      ->type_name("ARCH")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("-j,--jobs", settings.jobs, "Compilers to run at once [one for each core]")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  app.add_option("--timeout", settings.timeout, "Time limit of one compile")
      ->check(CLI::Range(0.001, 1e6).description(""))
      ->type_name("SECONDS");
  app.add_option("--memory", settings.memoryMebibytes, "Memory limit of one compile [half of RAM]")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->type_name("MIB");
  app.add_option("--hlo-to-kernel", settings.generator, "Replay through your own hlo_to_kernel")
      ->check(CLI::ExistingFile.description(""))
      ->type_name("FILE");
  app.add_option("--budget", settings.budget, "Time limit of all the work on one case [1200]")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->type_name("SECONDS");
  app.add_option("--test", settings.testScript, "Reduce against your own interestingness test")
      ->check(CLI::ExistingFile.description(""))
      ->type_name("SCRIPT");
  app.add_option("--device", settings.device, "Run the case's code on: cpu, gpu, cuda:N or rocm:N")
      ->type_name("DEVICE");
  app.add_flag("--include-source", settings.includeSource, "Bundle unreduced source too");
  app.add_flag("--anonymize", settings.anonymize,
               "Rename your identifiers and files in the bundle");
  app.add_flag_callback(
      "--offline", [&] { settings.network = Network::Offline; }, "Download nothing");
  app.add_flag_callback("--no-cache", [&] { settings.useCache = false; }, "Ignore stored outcomes");
  app.add_flag_callback(
      "--no-sandbox", [&] { settings.useSandbox = false; },
      "Behave as where namespaces are forbidden");
  app.add_flag("--json", common.json, "JSON Lines on standard output");
  app.option_defaults()->group("Options");
}

void addOptions(CLI::App &app, const std::vector<OptionRow> &rows) {
  for (const OptionRow &row : rows)
    std::visit(
        [&]<class Value>(Value *value) {
          if constexpr (std::is_same_v<Value, bool>)
            app.add_flag(row.name, *value, row.help);
          else if (auto [name, meaning] = StringRef(row.name).split(' '); name.starts_with("-"))
            app.add_option(name.str(), *value, row.help)
                ->type_name(meaning.str())
                ->allow_extra_args(false);
          else
            app.add_option(StringRef(row.name).trim("[]").str(), *value, row.help)
                ->type_name("")
                ->required(row.name[0] != '[' && !std::is_same_v<Value, Strings>);
        },
        row.value);
}

/// The whole job has no name, and its options are the program's own.
CLI::App *addSubcommand(CLI::App &app, const Subcommand &subcommand, Common &common) {
  std::string footer = std::string(exampleHeading) + subcommand.example;
  CLI::App *parent = &app;
  auto [group, name] = StringRef(subcommand.name).rsplit(' ');
  if (name.empty()) {
    name = group;
  } else {
    auto named = app.get_subcommands([&](CLI::App *other) { return other->get_name() == group; });
    parent = named.empty() ? app.add_subcommand(group.str())->require_subcommand(1)->footer(footer)
                           : named.front();
    parent->description(parent->get_description() + (named.empty() ? "One of: " : ", ") +
                        name.str());
  }
  CLI::App *added = name.empty() ? &app : parent->add_subcommand(name.str(), subcommand.summary);
  added->footer(footer);
  addOptions(*added, subcommand.options);
  addCommonOptions(*added, common);
  return added;
}

CommandOutline outlineOf(const CLI::App &app) {
  CommandOutline outline = {app.get_name(), app.get_description(),
                            StringRef(app.get_footer()).substr(strlen(exampleHeading)).str()};
  for (const CLI::Option *option : app.get_options())
    outline.options.push_back({option->nonpositional()
                                   ? splitList(option->get_name(false, /*all_options=*/true), ',')
                                   : Strings(),
                               !option->nonpositional()         ? option->get_name()
                               : option->get_expected_min() > 0 ? option->get_type_name()
                                                                : "",
                               option->get_description(),
                               option->get_group() == commonGroup || option == app.get_help_ptr()});
  for (const CLI::App *subcommand : app.get_subcommands({}))
    outline.subcommands.push_back(outlineOf(*subcommand));
  return outline;
}

/// The build asks for the manual page, and the shells' scripts for completions.
bool describeSelf(const CLI::App &app, const Strings &words) {
  if (words == Strings{"--manual-page"})
    printLine(StringRef(manualPage(outlineOf(app), GPUREPRO_VERSION)).rtrim());
  else if (words.size() > 1 && words[0] == "--complete")
    llvm::for_each(completions(outlineOf(app), {words.begin() + 1, words.end()}), printLine);
  else
    return false;
  return true;
}

/// Refuses an option that the command would accept and then ignore.
Error checkOptionsApply(StringRef command, const Settings &settings) {

  if (settings.testScript && !llvm::is_contained({"", "reduce", "nightly"}, command))
    return badInput("--test judges only a reduction's candidates, and `" + command.str() +
                        "` reduces nothing",
                    "use it with `gpurepro reduce`");
  if (settings.anonymize && !llvm::is_contained({"", "report"}, command))
    return badInput("--anonymize is for one case's issue and bundle, and not for `" +
                        command.str() + "`",
                    "use it with `gpurepro report CASE`");
  if (settings.anonymize && settings.includeSource)
    return badInput("--anonymize works on a reduced repro, so it cannot go with --include-source");
  return Error::success();
}

Expected<int> runWith(const Subcommand &subcommand, const Common &common, const Strings &trailing) {
  TRY(checkOptionsApply(subcommand.name, common.settings));
  for (const OptionRow &row : subcommand.options) {
    Strings *const *words = std::get_if<Strings *>(&row.value);
    if (!words || row.name[0] == '-')
      continue;
    (*words)->insert((*words)->end(), trailing.begin(), trailing.end());
    if ((*words)->empty() && row.name[0] != '[')
      return badInput(std::string("no ") + row.name + " is named",
                      std::string("for example: ") + subcommand.example + "; see also --help");
  }
  int status = TRY(subcommand.run(common));
  if (std::ferror(stdout))
    return failed("cannot write to standard output", "free some disk space and run again");
  return status;
}

int finish(Expected<int> result) {
  progress::status("");
  if (result)
    return *result;
  Problem problem = toProblem(result.takeError());
  progress::note("gpurepro: " + problem.text());
  if (problem.kind == ProblemKind::Interrupted)
    return 128 + interruptSignal();
  return problem.kind == ProblemKind::BadInput ? BadUsage : NotDone;
}

int run(int argc, char **argv) {
  CLI::App app("From a failed GPU build's log to a reproduced, bisected, reduced bug report.",
               "gpurepro");
  app.set_version_flag("--version", "gpurepro " GPUREPRO_VERSION);
  app.require_subcommand(0, 1);
  Common common;
  std::vector<Subcommand> subcommands = allSubcommands();
  std::vector<CLI::App *> parsers;
  parsers.reserve(subcommands.size());
  for (const Subcommand &subcommand : subcommands)
    parsers.push_back(addSubcommand(app, subcommand, common));
  if (describeSelf(app, {argv + 1, argv + argc}))
    return Done;
  // What follows "--" is a compiler's, and CLI11 would take apart a word such as [sm_80,sm_90].
  char **separator = std::find(argv, argv + argc, StringRef("--"));
  try {
    app.parse(static_cast<int>(separator - argv), argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? Done : BadUsage;
  }
  catchInterrupts();
  // The whole job counts as parsed beside any subcommand.
  size_t chosen = llvm::find(parsers, &app) - parsers.begin();
  for (auto [index, parser] : llvm::enumerate(parsers))
    if (parser != &app && parser->parsed())
      chosen = index;
  return finish(
      runWith(subcommands[chosen], common, {std::min(separator + 1, argv + argc), argv + argc}));
}

} // namespace
} // namespace gpurepro::cli

int main(int argc, char **argv) { return gpurepro::cli::run(argc, argv); }
