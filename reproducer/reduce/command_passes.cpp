#include "reproducer/reduce/command_passes.h"

#include "backends/flags/options.h"
#include "reproducer/replay/isolate.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro::reducer {
namespace {

/// Whether one of `words` is `file`, or ends in `=file`, or has it as an item of a list.
bool mentions(const Strings &words, StringRef file) {
  return llvm::any_of(words, [&](StringRef word) {
    return llvm::any_of(llvm::split(word, ','), [&](StringRef item) {
      return item.consume_back(file) && (item.empty() || item.ends_with("="));
    });
  });
}

bool mentions(const Job &job, StringRef file) {
  return llvm::any_of(job.commands, [&](auto &command) { return mentions(command.args, file); });
}

/// Drops the files that only `before` named. If the source is dropped, another file replaces it.
Job withoutLostInputs(const Job &before, Job job) {
  std::erase_if(job.files, [&](const auto &file) {
    return mentions(before, file.first) && !mentions(job, file.first);
  });
  if (!job.files.contains(job.source))
    job.source = job.files.empty() ? "" : job.files.begin()->first;
  return job;
}

Job withoutCommands(const Job &job, const Choice &dropped) {
  Job result = {{}, job.source, job.files};
  Strings lostProducts;
  for (auto [index, command] : llvm::enumerate(job.commands)) {
    std::vector<Option> options = parseOptions(command);
    if (llvm::is_contained(dropped, index)) {
      for (const Option &option : options)
        if (option.kind == FlagKind::Output)
          lostProducts.push_back(option.value);
      continue;
    }
    std::erase_if(options, [&](const Option &option) {
      return llvm::any_of(lostProducts, [&](auto &file) { return mentions(option.words, file); });
    });
    result.commands.push_back(makeCommand(command.role, options));
  }
  return withoutLostInputs(job, std::move(result));
}

/// A command for a single architecture, such as ptxas's, is left alone.
Job narrowedTo(const Job &job, const Strings &kept) {
  Job result = job;
  for (Command &command : result.commands)
    if (architecturesOf(command).size() > 1)
      command = keepArchitectures(command, kept);
  return withoutLostInputs(job, std::move(result));
}

Expected<Menu> offerOneArchitecture(const Job &job) {
  Strings archs = architecturesOf(job);
  return alternatives(archs.size() > 1 ? archs.size() : 0,
                      [=](size_t index) -> Candidate { return narrowedTo(job, {archs[index]}); });
}

Expected<Menu> offerFewerArchitectures(const Job &job) {
  Strings archs = architecturesOf(job);
  return Menu{archs.size() > 2 ? archs.size() : 0, [=](const Choice &dropped) -> Candidate {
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
  return {Order::Chunks, [dropper](const Job &job) -> Expected<Menu> {
            size_t count = 0;
            dropper(job, [&] { return ++count == 0; });
            return Menu{count, [=](const Choice &dropped) -> Candidate {
                          size_t index = 0;
                          return dropper(
                              job, [&] { return std::ranges::binary_search(dropped, index++); });
                        }};
          }};
}

} // namespace

Pass commandPass() {
  return {Order::Chunks, [](const Job &job) -> Expected<Menu> {
            // The last command is the likeliest to fail, so the first attempt keeps only it.
            size_t count = job.commands.size();
            return Menu{count > 1 ? count : 0, [=](Choice dropped) -> Candidate {
                          if (dropped.size() == count)
                            dropped.pop_back();
                          return withoutCommands(job, dropped);
                        }};
          }};
}

Passes architecturePasses() {
  return {{Order::Ranked, offerOneArchitecture}, {Order::Chunks, offerFewerArchitectures}};
}

Passes flagPasses() { return {passOf(dropFlags), passOf(dropForwardedItems)}; }

Pass filePass() { return passOf(dropFiles); }

} // namespace gpurepro::reducer
