#include "reproducer/log/private_names.h"

#include "backends/support/regex.h"

namespace gpurepro {
namespace {

struct Giveaway {
  Strings PrivateNames::*list;
  LazyRE2 pattern; ///< Its one group is the name.
};

#define NAME R"(([A-Za-z][\w.-]*\w))"
#define QUOTES R"([\\"']*)"
constexpr auto user = &PrivateNames::users, host = &PrivateNames::hosts;
// clang-format off
const Giveaway giveaways[] = {
    {user, {R"((?:/(?:home\d*|[Uu]sers)/|\\Users\\+|_bazel_))" NAME}},
    {user, {R"((?:USER(?:_?NAME)?|LOGNAME|AUTHOR|(?:\b|_)ACTOR|OWNER|BUILT_?BY|LOGIN)=)" QUOTES NAME}},
    {user, {R"((?:Started by user |\buid=\d+\(|\bUser(?: ?name)?: +))" NAME}},
    {user, {R"(\b)" NAME R"(@[A-Za-z][\w.-]*(?:[: ][~/]| [\w.-]+\][$#]))"}},
    {host, {R"(\b[a-z][\w.-]*@)" NAME R"((?:[: ][~/]| [\w.-]+\][$#]|\\?"))"}},
    {host, {R"((?:HOST(?:_?NAME)?|NODE_?(?:NAME|LIST)|COMPUTERNAME|RUNNER_NAME|MACHINE_?NAME)=)" QUOTES NAME}},
    {host, {R"((?i)\b(?:host ?name|(?:machine|runner|node|agent) name|build ?host) *: +)" QUOTES NAME}},
    {host, {R"((?:Building remotely on|(?:[Rr]unning|[Bb]uilding) on (?:host|node)|Running on \S+ via) )" NAME}},
    {host, {"(?m)Running on " NAME R"((?: in /| via |\.*\r?$))"}},
    {host, {R"(\bLinux )" NAME R"( \d+\.\d+\S* (?:#\d|x86_64|aarch64))"}},
};
// clang-format on

} // namespace

PrivateNames findPrivateNames(StringRef text) {
  constexpr size_t mostOfEach = 100;
  PrivateNames names;
  for (const Giveaway &row : giveaways)
    for (std::string &name : allGroups(text, *row.pattern))
      if ((names.*row.list).size() < mostOfEach)
        addOnce(names.*row.list, std::move(name));
  return names;
}

} // namespace gpurepro
