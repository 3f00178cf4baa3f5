#include "reproducer/steps/reduce/command_passes.h"

#include "backends/drivers/options.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <numeric>

namespace gpurepro::reducer {
namespace {

/// A command for a single architecture, such as ptxas's, is left alone.
Job narrowedTo(const Job &job, const Strings &kept) {
  Job result = job;
  for (Command &command : result.commands)
    if (architecturesOf(command).size() > 1)
      command = keepArchitectures(command, kept);
  return withoutLostInputs(job, std::move(result));
}

Expected<EditSet> offerOneArchitecture(const Job &job) {
  Strings archs = architecturesOf(job);
  return alternatives(archs.size() > 1 ? archs.size() : 0,
                      [=](size_t index) -> Candidate { return narrowedTo(job, {archs[index]}); });
}

Expected<EditSet> offerFewerArchitectures(const Job &job) {
  Strings archs = architecturesOf(job);
  return EditSet{archs.size() > 2 ? archs.size() : 0, [=](const Choice &dropped) -> Candidate {
                   Strings kept;
                   for (auto [index, arch] : llvm::enumerate(archs))
                     if (!llvm::is_contained(dropped, index))
                       kept.push_back(arch);
                   if (kept.empty())
                     return std::nullopt;
                   return narrowedTo(job, kept);
                 }};
}

/// These options always stay. Without them a command would not say what it builds, or would depend
/// on each release's defaults.
bool isEssential(const Option &option, size_t inputs) {
  return option.kind == FlagKind::Action || option.kind == FlagKind::Architecture ||
         option.kind == FlagKind::Output || (option.kind == FlagKind::Input && inputs == 1);
}

/// Calls `drops` once for each removable item of a job, and removes the item if it returns true.
using Dropper = Job (*)(const Job &, llvm::function_ref<bool()> drops);

Job dropFlags(const Job &job, llvm::function_ref<bool()> drops) {
  Job result = job;
  for (Command &command : result.commands) {
    std::vector<Option> all = parseOptions(command);
    size_t inputs = std::ranges::count(all, FlagKind::Input, &Option::kind);
    std::vector<Option> kept;
    for (const Option &option : all)
      if (isEssential(option, inputs) || !drops())
        kept.push_back(option);
    command = makeCommand(command.role, kept);
  }
  return withoutLostInputs(job, std::move(result));
}

Job dropForwardedItems(const Job &job, llvm::function_ref<bool()> drops) {
  Job result = job;
  for (Command &command : result.commands) {
    std::vector<Option> options = parseOptions(command);
    for (Option &option : options) {
      if (option.kind != FlagKind::Forward || !StringRef(option.value).contains(','))
        continue;
      Strings kept;
      llvm::copy_if(splitList(option.value, ','), std::back_inserter(kept),
                    [&](const std::string &) { return !drops(); });
      if (!kept.empty())
        option = withValue(option, llvm::join(kept, ","));
    }
    command = makeCommand(command.role, options);
  }
  return result;
}

Job dropFiles(const Job &job, llvm::function_ref<bool()> drops) {
  Job result = {job.commands, job.source};
  for (const auto &file : job.files)
    if (file.first == job.source || mentions(job, file.first) || !drops())
      result.files.insert(file);
  return result;
}

Pass passOf(Dropper dropper) {
  return {Order::Chunks, [dropper](const Job &job) -> Expected<EditSet> {
            size_t count = 0;
            dropper(job, [&] { return ++count == 0; });
            return EditSet{count, [=](const Choice &dropped) -> Candidate {
                             size_t index = 0;
                             return dropper(
                                 job, [&] { return std::ranges::binary_search(dropped, index++); });
                           }};
          }};
}

} // namespace

Passes commandPasses() {
  // The last command is the likeliest to fail, so first only what it depends on is kept.
  auto offerLast = [](const Job &job) -> Expected<EditSet> {
    Choice others(job.commands.size() - 1), needed = dependenciesOf(job, others.size());
    std::iota(others.begin(), others.end(), 0);
    std::erase_if(others, [&](size_t index) { return llvm::is_contained(needed, index); });
    return alternatives(!others.empty(),
                        [=](size_t) -> Candidate { return withoutCommands(job, others); });
  };
  auto offerEach = [](const Job &job) -> Expected<EditSet> {
    size_t count = job.commands.size();
    return EditSet{count > 1 ? count : 0, [=](Choice dropped) -> Candidate {
                     if (dropped.size() == count)
                       dropped.pop_back();
                     return withoutCommands(job, dropped);
                   }};
  };
  return {{Order::Ranked, offerLast}, {Order::Chunks, offerEach}};
}

Passes architecturePasses() {
  return {{Order::Ranked, offerOneArchitecture}, {Order::Chunks, offerFewerArchitectures}};
}

Passes flagPasses() { return {passOf(dropFlags), passOf(dropForwardedItems)}; }

Pass filePass() { return passOf(dropFiles); }

} // namespace gpurepro::reducer
