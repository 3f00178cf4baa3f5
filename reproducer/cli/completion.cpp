#include "reproducer/cli/outline.h"

#include "backends/toolchain/toolchains.h"
#include "kernels/catalog/catalog.h"
#include "reproducer/steps/report/tracker.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro::cli {
namespace {

Strings toolchainNames() {
  Strings names;
  for (const Toolchain &toolchain : Toolchains(Network::Offline).installed())
    names.push_back(toolchain.name);
  return names;
}

Strings kernelNames() {
  Strings names;
  for (const kernels::Kernel &kernel : kernels::catalog())
    names.push_back(kernel.name());
  return names;
}

Strings trackerNames() {
  constexpr auto names = spellings(Tracker{});
  return {names.begin(), names.end()};
}

/// The values that follow an option, or are the arguments of a command.
const std::map<std::string, Strings (*)()> valuesAfter = {
    {"--toolchain", toolchainNames},
    {"toolchains remove", toolchainNames},
    {"kernels show", kernelNames},
    {"kernels case", kernelNames},
    {"kernels compile", kernelNames},
    {"--tracker", trackerNames},
    {"--device", [] { return Strings{"cpu", "gpu", "cuda", "rocm"}; }},
};

Strings valuesOf(const std::string &key) {
  return valuesAfter.contains(key) ? valuesAfter.at(key)() : Strings();
}

bool takesValue(const CommandOutline &command, const std::string &word) {
  return llvm::any_of(command.options, [&](const OptionOutline &option) {
    return !option.value.empty() && llvm::is_contained(option.names, word);
  });
}

Strings candidates(const CommandOutline &command, const std::string &path,
                   llvm::ArrayRef<std::string> words) {
  for (; words.size() > 1; words.consume_front()) {
    if (words[0] == "--")
      return {};
    if (takesValue(command, words[0])) {
      if (words.size() == 2)
        return valuesOf(words[0]);
      words.consume_front();
    } else if (auto next = std::ranges::find(command.subcommands, words[0], &CommandOutline::name);
               next != command.subcommands.end()) {
      return candidates(*next, path.empty() ? next->name : path + " " + next->name,
                        words.drop_front());
    }
  }
  Strings all;
  if (!words[0].starts_with('-')) {
    all = valuesOf(path);
    for (const CommandOutline &subcommand : command.subcommands)
      all.push_back(subcommand.name);
    return all;
  }
  for (const OptionOutline &option : command.options)
    llvm::append_range(all, option.names);
  return all;
}

} // namespace

Strings completions(const CommandOutline &program, const Strings &words) {
  Strings all = candidates(program, "", words);
  std::erase_if(all, [&](const std::string &word) { return !word.starts_with(words.back()); });
  return all;
}

} // namespace gpurepro::cli
