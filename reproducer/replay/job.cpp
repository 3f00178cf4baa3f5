#include "reproducer/replay/job.h"

#include "backends/invocation.h"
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
