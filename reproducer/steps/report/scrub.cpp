#include "reproducer/steps/report/scrub.h"

#include "backends/support/files.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <pwd.h>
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
    {{R"(\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|hf_\w{20,}|sk-[\w-]{20,}|xox[a-z]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|nvapi-[\w-]{20,}|pypi-[\w-]{30,}|npm_\w{30,}|dckr_pat_[\w-]{20,}|glrt-[\w-]{16,}|bk[a-z]{2,3}_\w{30,}|AKC[\w]{40,}|ya29\.[\w-]{20,}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+))"}, "REDACTED"},
    {{R"((?i)\b(bearer|basic) [\w.~+/=-]{16,})"}, "\\1 REDACTED"},
    // A value only where it is a literal, so that `token = next()` stays code.
    {{R"((?i)((?:token|(?:api|access|auth|deploy|licen[cs]e|private|signing|ssh)_?key|(?:secret|password|passwd|credential)\w*)(?:=|\s*[=:]\s*\\?["']|\s+\\?"))[\w.~+/=@!#$%^&*-]{6,})"}, "\\1REDACTED"},
    // Variables in capitals: API_TOKEN_2=, DB_PASS=, X_KEY=. SORT_KEY_TYPE and MAX_TOKENS are code.
    {{R"(((?:\b|_|-D)(?:(?:TOKEN|PASS|PASSPHRASE|PWD|AUTH|CREDS?)(?:_[A-Z\d_]+|\d+)?|KEY_?\d*)=\\?["']?)[\w.~+/=@!#$%^&*-]{6,})"}, "\\1REDACTED"},
    {{R"((?i)(_key=\\?["']?)[a-z0-9+/=-]{20,})"}, "\\1REDACTED"},
    {{R"((?i)(--[\w-]*(?:token|password|secret|api-key) +)[\w.~+/=@!#$%^&*-]{6,})"}, "\\1REDACTED"},
    {{R"((?i)\b(?:[0-9a-f]{2}:){5}[0-9a-f]{2}\b)"}, "00:00:00:00:00:00"},
    {{R"((\w+://)[^/\s:@]+(?::[^/\s@]+)?@)"}, "\\1"},
    {{R"((^|[^\w.])(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)\b)"}, "\\10.0.0.0"},
    {{R"((?i)\b(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}\b|\b(?:fe80|f[cd][0-9a-f]{2}|2[0-9a-f]{3})(?::[0-9a-f]{1,4})*::[0-9a-f:]*[0-9a-f])"}, "::"},
    {{R"((?:/(?:var/|usr/)?home|/Users|[A-Za-z]:\\+Users)[/\\]+[\w.@-]+|/root\b)"}, "~"},
};
// clang-format on

// Past ASCII, letters but not the quotes that compilers put around a path.
#define WORDY R"(\w+\x{c0}-\x{1fff}\x{3040}-\x{ffff})"
#define NAME "[" WORDY ".@~%-]*[" WORDY "]"
// A folder's name may hold spaces, since the slash that follows shows where it ends.
#define FOLDER "(?:" NAME "(?: " NAME R"(){0,3}|\.\.?))"
constexpr const char *pathPattern =
    R"((?:^|[\s"'`‘“=:,;(\[{<>@|&]|\\[nt]|file://|\w\+|\B-[A-Za-z]+))"
    "(/(?:" FOLDER "/+)+" NAME R"(|[A-Za-z]:[\\/]+(?:)" FOLDER R"([\\/]+)+)" NAME
    R"(|\\\\+(?:)" FOLDER R"(\\+)+)" NAME ")";

/// Names that tell nothing, and that source and diagnostics use as words.
bool isCommonWord(StringRef name) {
  static const LazyRE2 common = {
      "(?i).{0,2}|user|root|host|build|builder|runner|admin|test|dev|"
      "src|work|main|ubuntu|docker|jenkins|"
      "localhost|sandbox|cuda|rocm|llvm|hip|gpu|kernel|device|input|"
      "output|max|min|int|tmp|app|git|data|linux|true|false|none|default|shared|local|node|the|"
      "version|release|target|global|nvidia|amd|conda|cpu|off|yes|all|auto|native|half|float|"
      R"(double|long|void|gfx\w+|(?:sm|compute)_?\d+\w?|(?:x86_64|aarch64|p\w+64le)(?:-.*)?)"};
  return matches(name, *common);
}

std::string ownHostName() {
  std::array<char, 256> name = {};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string standInForHost(StringRef host) {
  static const LazyRE2 known = {
      R"((?:www\.)?(?:github\.com|(?:developer|docs)\.nvidia\.com|(?:\w+\.)?llvm\.org|)"
      R"(gcc\.gnu\.org|bugs\.debian\.org|rocm\.docs\.amd\.com|(?:tensorflow|pytorch|example)\.org))"};
  return matches(host, *known) ? host.str() : "somehost";
}

} // namespace

Scrubber::Scrubber(PrivateNames known) {
  known.users.push_back(environmentValue("USER"));
  if (const passwd *account = ::getpwuid(::getuid()))
    known.users.emplace_back(account->pw_name);
  known.hosts.push_back(ownHostName());
  for (StringRef name : Strings(known.hosts))
    known.hosts.push_back(name.split('.').first.str());
  for (auto &[list, word] :
       {std::pair(known.hosts, "somehost"), std::pair(known.users, "someone")}) {
    Strings longNames, shortNames, capitalized;
    for (const std::string &name : list) {
      if (isCommonWord(name))
        continue;
      // A long name is found inside any word; a short one only as a word, or a part of CamelCase.
      constexpr size_t unmistakable = 6;
      addOnce(name.size() >= unmistakable ? longNames : shortNames, RE2::QuoteMeta(name));
      if (name.size() < unmistakable)
        addOnce(capitalized,
                RE2::QuoteMeta(llvm::toUpper(name[0]) + StringRef(name).substr(1).lower()));
    }
    for (auto [choices, form] :
         {std::pair(&longNames, "(?i)({0})"),
          {&shortNames, "(?:^|[^a-zA-Z]|\\\\[nt])((?i:{0}))(?:$|[^a-zA-Z]|[A-Z][a-z])"},
          {&capitalized, "({0})(?:$|[^a-z])"}}) {
      // A full host name goes before its first part.
      std::ranges::sort(*choices, std::greater());
      if (!choices->empty())
        names.emplace_back(
            std::make_unique<RE2>(llvm::formatv(form, llvm::join(*choices, "|")).str()), word);
    }
  }
}

Scrubber::~Scrubber() = default;

// Any folder may be named after its owner, its machine or a secret project.
std::string Scrubber::standInFor(StringRef path) {
  static const LazyRE2 everywhere = {
      R"(^/(?:(?:usr(?:/local)?/)?(?:bin|lib\w*|include|share)|dev|proc|sys|)"
      R"((?:usr/local|opt)/(?:cuda|rocm|nvidia|conda|llvm)[\d.-]*|usr/local$)(?:/|$))"};
  static const LazyRE2 usersOwn = {"^/dev/shm/|/envs/"};
  static const LazyRE2 telling = {
      R"(.*\.(?:cuh?|hip|[ch](?:c|h|pp|xx)?|in[cl]|ii|ptx|ll|bc|mlir|py|[oas]|so|cubin|rsp|zip)|)"
      R"((?:cuda|rocm|llvm)[\d.-]*(?:full|tools|main|trunk|nightly|release|project)?|include|lib|bin|build|src|nvcc|hipcc|ptxas|(?:clang|g)\+\+|gcc|clang)"};
  if (std::string normal = Path(path.str()).lexically_normal();
      occurs(normal, *everywhere) && !occurs(normal, *usersOwn))
    return path.str();
  StringRef name = path.substr(path.find_last_of("/\\") + 1);
  if (!matches(name, *telling))
    name = "";
  std::string folder = path.drop_back(name.size()).rtrim("/\\").str();
  addOnce(folders, folder);
  return "/private" + std::to_string(llvm::find(folders, folder) - folders.begin() + 1) +
         (name.empty() ? "" : "/" + name.str());
}

std::string Scrubber::withoutPlaces(StringRef text) {
  static const LazyRE2 path = {pathPattern};
  static const LazyRE2 inLink = {R"(\w://(?:[^/\s@]+@)?([\w.-]*\w))"};
  static const LazyRE2 domain = {
      R"((?i)(?:^|[^\w.-])((?:[\w-]+\.)+(?:(?:com|org|edu|gov|mil|internal|lan|corp|intranet|localdomain)(?:\.[a-z]{2})?|(?:ac|co)\.[a-z]{2})|)"
      R"((?:[\w-]+\.){2,}(?:ca|se|it|es|au|fi|tw|eu|us|br|de|uk|fr|cn|jp|ch|nl|kr|ru)|)"
      R"((?:[\w-]+\.)+(?:net|io|ai|cloud|dev|app|tech|co|xyz|biz|de|uk|fr|cn|jp|nl|kr|ru|eu)|)"
      R"((?:[\w-]+\.)*\w*[\d-][\w-]*(?:\.[\w-]+)*\.local)(?:$|\.(?:$|\s)|[^\w.(-]))"};
  static const LazyRE2 mailbox = {R"(\b[\w.+-]+@(?:[A-Za-z][\w-]*\.)+[A-Za-z]{2,}\b)"};
  std::string clean = text.str();
  RE2::GlobalReplace(&clean, *mailbox, "someone@example.org");
  clean = rewriteGroups(clean, *path, std::bind_front(&Scrubber::standInFor, this));
  return rewriteGroups(rewriteGroups(clean, *inLink, standInForHost), *domain, standInForHost);
}

std::string Scrubber::withoutSecrets(std::string text) const {
  for (const Redaction &redaction : redactions)
    RE2::GlobalReplace(&text, *redaction.pattern, redaction.replacement);
  for (const auto &[pattern, word] : names)
    text = rewriteGroups(text, *pattern, [&](StringRef) { return word; });
  return text;
}

std::string Scrubber::scrub(StringRef text) { return withoutSecrets(withoutPlaces(text)); }

std::string Scrubber::scrubCode(StringRef text) {
  static const LazyRE2 prose = {
      R"((?m)("(?:[^"\\\n]|\\.)*"|//.*|/\*(?s:.*?)\*/|^[ \t]*(?:#[ \t]*(?:error|warning)\b|;).*))",
      RE2::Latin1};
  return withoutSecrets(
      rewriteGroups(text, *prose, std::bind_front(&Scrubber::withoutPlaces, this)));
}

} // namespace gpurepro
