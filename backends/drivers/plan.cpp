#include "backends/drivers/plan.h"

#include "backends/process/process.h"
#include "backends/support/parallel.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

using Variables = std::map<std::string, std::string>;

Variables variablesOf(const Toolchain &toolchain) {
  Variables variables = {{"TRACE", "1"}, {"paired", toolchain.releases.size() > 1 ? "1" : ""}};
  for (const auto &[role, path] : toolchain.parts)
    variables[variableOf(role)] = path;
  for (auto [release, root] : llvm::zip(toolchain.releases, toolchain.roots))
    variables[spell(release.family) + "_root"] = root;
  return variables;
}

/// A shell is asked once in a process for each toolchain.
Error addFacts(Variables &variables, const std::vector<Fact> &facts) {
  static Synchronized<std::map<Strings, std::string>> answers;
  Strings environment;
  for (const auto &[name, value] : variables)
    environment.push_back(name + "=" + value);
  std::string script;
  for (const Fact &fact : facts)
    script += assignmentOf(fact) + "printf '%s\\n' \"$" + fact.name + "\"\n";
  Strings key = environment;
  key.push_back(script);
  if (!answers->contains(key)) {
    Finished finished = TRY(runProcess({.argv = {"/bin/sh", "-c", script},
                                        .environment = environment,
                                        .limits = {.seconds = 60},
                                        .streams = Streams::Separate,
                                        .inheritsEnvironment = false}));
    answers->emplace(key, finished.output);
  }
  std::string printed = answers->at(key);
  for (auto [fact, value] : llvm::zip(facts, splitLines(printed)))
    variables[fact.name] = value;
  return Error::success();
}

Strings expand(const std::vector<Word> &words, Variables &variables) {
  static const LazyRE2 variable = {R"((\$\{\w+\}))"};
  Strings expanded;
  for (const Word &word : words)
    if (!word.when || !variables[word.when].empty())
      expanded.push_back(word.isLiteral ? word.text
                                        : rewriteGroups(word.text, *variable, [&](StringRef use) {
                                            return variables[use.drop_front(2).drop_back().str()];
                                          }));
  return expanded;
}

} // namespace

void Plan::add(std::initializer_list<const char *> words, const char *when) {
  for (const char *word : words)
    argv.push_back({word, when});
}

void Plan::addLiteral(const Strings &words, const char *when) {
  for (const std::string &word : words)
    argv.push_back({word, when, /*isLiteral=*/true});
}

std::string variableOf(Role role) {
  std::string name = spell(role);
  std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
  return name;
}

std::string assignmentOf(const Fact &fact) {
  return std::string(fact.name) + "=$(" + fact.shell + ")\n";
}

Expected<Invocation> instantiate(const Plans &plans, const Toolchain &toolchain,
                                 const Path &helper) {
  Variables variables = variablesOf(toolchain);
  variables["helper"] = helper;
  const Plan &plan = *llvm::find_if(
      plans, [&](const Plan &one) { return !one.when || !variables[one.when].empty(); });
  if (!plan.facts.empty())
    TRY(addFacts(variables, plan.facts));
  return Invocation{expand(plan.environment, variables), expand(plan.argv, variables)};
}

} // namespace gpurepro
