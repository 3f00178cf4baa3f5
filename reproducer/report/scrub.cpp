#include "reproducer/report/scrub.h"

#include "backends/support/files.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"

#include <pwd.h>
#include <set>
#include <unistd.h>

namespace gpurepro {
namespace {

struct Redaction {
  LazyRE2 pattern;
  const char *replacement;
};

// clang-format off
const Redaction redactions[] = {
    {{R"((?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----)"}, "REDACTED"},
    {{R"(\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|hf_\w{20,}|sk-[\w-]{20,}|xox[a-z]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|nvapi-[\w-]{20,}|pypi-[\w-]{30,}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+))"}, "REDACTED"},
    {{R"((?i)\b(bearer|basic) [\w.~+/=-]{16,})"}, "\\1 REDACTED"},
    // A value only where it is a literal, so that `token = next()` stays code.
    {{R"((?i)((?:token|secret|password|passwd|api_?key|access_?key|credential)\w*(?:=|\s*[=:]\s*\\?["']|\s+\\?"))[\w.~+/=@!#$%^&*-]{6,})"}, "\\1REDACTED"},
    {{R"((\w+://)[^/\s:@]+(?::[^/\s@]+)?@)"}, "\\1"},
    {{R"(\b[\w.+-]+@(?:[A-Za-z][\w-]*\.)+[A-Za-z]{2,}\b)"}, "user@example.org"},
    {{R"(\b(?:[\w-]+\.)+(?:internal|local|lan|corp|intranet)\b(\.[a-z]{2,}\b|[/:"]))"}, "host.example\\1"},
    {{R"((^|[^\w.])(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)\b)"}, "\\10.0.0.0"},
    {{R"((?i)\b(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}\b|\b(?:fe80|f[cd][0-9a-f]{2}|2[0-9a-f]{3})(?::[0-9a-f]{1,4})*::[0-9a-f:]*[0-9a-f])"}, "::"},
    {{R"((?:/(?:var/|usr/)?home|/Users|[A-Za-z]:\\+Users)[/\\]+[\w.@-]+|/root\b)"}, "~"},
};
// clang-format on

/// Names that tell nothing, and that source and diagnostics use as words.
bool isCommonWord(StringRef name) {
  static const LazyRE2 common = {"(?i).{0,2}|user|root|host|build|builder|runner|admin|test|dev|"
                                 "src|work|main|ubuntu|docker|jenkins|"
                                 "localhost|sandbox|cuda|rocm|llvm|hip|gpu|kernel|device|input|"
                                 "output|max|min|int|tmp|app|git|data"};
  return matches(name, *common);
}

std::string ownHostName() {
  std::array<char, 256> name = {};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

} // namespace

Scrubber::Scrubber(StringRef evidence) {
  static const LazyRE2 user = {
      R"((?:/home/|/Users/|\\Users\\+|_bazel_|\b(?:USER|LOGNAME|USERNAME)=)([A-Za-z][\w.-]*))"};
  static const LazyRE2 promptUser = {R"(\b([a-z][\w-]*)@[A-Za-z][\w.-]*[: ][~/])"};
  static const LazyRE2 host = {R"((?:\b[a-z][\w-]*@|\b\w*HOST(?:NAME)?=\\?"?)([A-Za-z][\w.-]*\w))"};
  std::set<std::string> users = {environmentValue("USER")}, hosts = {ownHostName()};
  if (const passwd *account = ::getpwuid(::getuid()))
    users.insert(account->pw_name);
  for (const RE2 *pattern : {&*user, &*promptUser})
    for (std::string &name : allGroups(evidence, *pattern))
      users.insert(std::move(name));
  for (std::string &name : allGroups(evidence, *host))
    hosts.insert(std::move(name));
  for (const std::string &name : std::set(hosts))
    hosts.insert(StringRef(name).split('.').first.str());
  if (std::string home = environmentValue("HOME"); home.size() > 1)
    names.emplace_back(std::make_unique<RE2>("()" + RE2::QuoteMeta(home) + "\\b()"), "~");
  constexpr size_t maxNames = 200;
  for (const auto &[found, word] : {std::pair(hosts, "somehost"), std::pair(users, "someone")})
    for (const std::string &name : llvm::reverse(found)) // A full host name before its first part.
      if (!isCommonWord(name) && names.size() < maxNames)
        names.emplace_back(
            std::make_unique<RE2>("(^|[^A-Za-z])" + RE2::QuoteMeta(name) + "($|[^A-Za-z])"), word);
}

Scrubber::~Scrubber() = default;

std::string Scrubber::scrub(StringRef text) const {
  std::string clean = text.str();
  for (const Redaction &redaction : redactions)
    RE2::GlobalReplace(&clean, *redaction.pattern, redaction.replacement);
  for (const auto &[pattern, word] : names)
    for (int pass = 0; pass < 2; ++pass) // Two names may share the one character between them.
      RE2::GlobalReplace(&clean, *pattern, "\\1" + word + "\\2");
  return clean;
}

} // namespace gpurepro
