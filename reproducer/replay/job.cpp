#include "reproducer/replay/job.h"

#include "backends/invocation.h"
#include "backends/support/json.h"
#include "reproducer/replay/built_in.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {

Roles needsOf(const Job &job) {
  Roles needs;
  for (const Command &command : job.commands) {
    const BuiltInRole *builtIn = findBuiltInRole(command.role);
    needs.merge(builtIn ? builtIn->needs(command, job) : needsOf(command));
  }
  return needs;
}

Roles rolesUsedBy(const Job &job) {
  Roles used = needsOf(job);
  for (const Command &command : job.commands)
    if (const BuiltInRole *builtIn = findBuiltInRole(command.role))
      used.insert(builtIn->alsoUses.begin(), builtIn->alsoUses.end());
  return used;
}

std::string digestOf(const Job &job) {
  std::string parts = printJson(toJson(job));
  for (const auto &[name, text] : job.files)
    parts += name + '\0' + digest(text);
  return digest(parts);
}

bool runsCode(const Job &job) {
  return llvm::any_of(job.commands, [](const Command &command) {
    const BuiltInRole *builtIn = findBuiltInRole(command.role);
    return builtIn && builtIn->runsCode;
  });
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
