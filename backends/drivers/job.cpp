#include "backends/drivers/job.h"

#include "backends/drivers/driver.h"
#include "backends/support/json.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

Job jobOf(const Command &flags, const std::string &source, std::string text) {
  return {{withFlags(flags, {source, "-o", "output"})}, source, {{source, std::move(text)}}};
}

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

Job withoutLostInputs(const Job &before, Job job) {
  std::erase_if(job.files, [&](const auto &file) {
    return mentions(before, file.first) && !mentions(job, file.first);
  });
  if (!job.files.contains(job.source))
    job.source = job.files.empty() ? "" : job.files.begin()->first;
  return job;
}

Job withoutCommands(const Job &job, const std::vector<size_t> &dropped) {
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

std::vector<size_t> dependenciesOf(const Job &job, size_t index) {
  std::vector<size_t> found = {index};
  for (size_t earlier = index; earlier-- > 0;)
    if (std::optional<Option> output = findOption(job.commands[earlier], FlagKind::Output);
        output && llvm::any_of(found, [&](size_t reader) {
          return mentions(job.commands[reader].args, output->value);
        }))
      found.push_back(earlier);
  return {found.rbegin(), found.rend() - 1};
}

Roles needsOf(const Job &job) {
  Roles needs;
  for (const Command &command : job.commands)
    needs.merge(driverOf(command.role).needs(command, job));
  return needs;
}

Roles rolesUsedBy(const Job &job) {
  Roles used = needsOf(job);
  for (const Command &command : job.commands)
    used.merge(Roles(driverOf(command.role).facts.alsoUses));
  return used;
}

bool hasBuiltInRole(const Job &job) {
  return llvm::any_of(job.commands, [](auto &one) { return driverOf(one.role).isBuiltIn(); });
}

bool runsCode(const Job &job) {
  return llvm::any_of(job.commands, [](auto &one) { return driverOf(one.role).facts.runsCode; });
}

Job keepArchitectures(Job job, const Strings &archs) {
  for (Command &command : job.commands)
    command = keepArchitectures(command, archs);
  return job;
}

Job withFirstArchitecture(Job job) {
  Strings archs = architecturesOf(job);
  std::ranges::stable_partition(archs, std::not_fn(isVirtual));
  if (archs.size() > 1)
    job.commands.back() = keepArchitectures(job.commands.back(), {archs.front()});
  return job;
}

Job replaceArchitectures(Job job, const Strings &archs) {
  for (Command &command : job.commands)
    command = replaceArchitectures(command, archs);
  return job;
}

Strings architecturesOf(const Job &job) {
  Strings archs;
  for (const Command &command : job.commands)
    for (std::string &arch : architecturesOf(command))
      addOnce(archs, std::move(arch));
  return archs;
}

Strings otherArchitectures(const Job &job) {
  Strings own = architecturesOf(job);
  if (own.empty())
    return {};
  Strings others = vendorOf(own[0]) == Vendor::Rocm ? Strings{"gfx906", "gfx90a", "gfx1030"}
                                                    : Strings{"sm_75", "sm_80", "sm_90"};
  std::erase_if(others, [&](const std::string &arch) { return llvm::is_contained(own, arch); });
  return others;
}

std::string digestOf(const Job &job) {
  std::string parts = printJson(toJson(job));
  for (const auto &[name, text] : job.files)
    parts += name + '\0' + digest(text);
  return digest(parts);
}

size_t countTokens(const Job &job) {
  size_t tokens = 0;
  for (const auto &[name, text] : job.files) {
    bool inWord = false;
    for (char letter : text) {
      bool wordLetter = llvm::isAlnum(letter) || letter == '_';
      tokens += wordLetter ? !inWord : !llvm::isSpace(letter);
      inWord = wordLetter;
    }
  }
  return tokens;
}

} // namespace gpurepro
