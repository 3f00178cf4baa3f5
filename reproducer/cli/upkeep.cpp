#include "reproducer/cli/subcommands.h"

#include "reproducer/upkeep/cache.h"
#include "reproducer/upkeep/doctor.h"

namespace gpurepro::cli {
namespace {

Expected<int> doctor(const Common &common) {
  constexpr size_t topicWidth = 12, healthWidth = 9;
  constexpr std::array styles = {Style::Green, Style::Yellow, Style::Red};
  Session session(common.settings);
  int status = Done;
  for (const Check &check : TRY(examineMachine(session))) {
    if (check.health == Health::Broken)
      status = NotDone;
    if (common.json) {
      printJsonLine(toJson(check));
      continue;
    }
    printLine(styled(Style::Bold, padded(check.topic, topicWidth)) +
              styled(styles[static_cast<size_t>(check.health)],
                     padded(spell(check.health), healthWidth)) +
              printable(check.found));
    if (!check.nextStep.empty())
      printLine(padded("", topicWidth + healthWidth) + "next: " + printable(check.nextStep));
  }
  return status;
}

void printUsage(const Common &common, const CacheUsage &usage, std::optional<uint64_t> freed) {
  constexpr size_t nameWidth = 12;
  if (common.json) {
    json::Value line = toJson(usage);
    (*line.getAsObject())["folder"] = jsonText(cacheFolder().string());
    (*line.getAsObject())["freed"] = toJson(freed);
    return printJsonLine(line);
  }
  printLine(padded("folder", nameWidth) + printable(cacheFolder().string()));
  auto row = [&](const char *name, uint64_t bytes) {
    printLine(padded(name, nameWidth) + describeBytes(bytes));
  };
  CacheUsage::fields(usage, row);
  if (freed)
    row("freed", *freed);
}

Expected<int> show(const Common &common) {
  printUsage(common, measureCache(), std::nullopt);
  return Done;
}

Expected<int> prune(const Common &common, unsigned days) {
  constexpr unsigned century = 36500;
  uint64_t before = measureCache().total();
  TRY(pruneCache(std::chrono::days(std::min(days, century)),
                 common.settings.all ? Fetched::Remove : Fetched::Keep));
  CacheUsage after = measureCache();
  printUsage(common, after, before - std::min(before, after.total()));
  return Done;
}

} // namespace

std::vector<Subcommand> upkeepSubcommands() {
  auto days = std::make_shared<unsigned>(0);
  return {
      {"doctor",
       "Check this machine, and say how to get what is missing",
       "gpurepro doctor",
       {},
       doctor},
      {"cache show", "Show what the cache holds", "gpurepro cache show", {}, show},
      {"cache prune",
       "Delete stored outcomes and downloaded packages; with --all, fetched toolchains too",
       "gpurepro cache prune --older-than 30",
       {{"--older-than DAYS", days.get(),
         "Keep the outcomes that are younger than this many days [0]"}},
       [days](const Common &common) { return prune(common, *days); }},
  };
}

} // namespace gpurepro::cli
