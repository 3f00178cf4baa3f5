#include "backends/drivers/sanitize.h"

#include "backends/drivers/driver.h"
#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

bool isShellWord(StringRef word) {
  static const LazyRE2 inert = {R"([\w+=,./:%\[\]-]+)"};
  return matches(word, *inert);
}

/// A value that cannot name a file outside the working folder.
bool staysLocal(StringRef value) {
  static const LazyRE2 escape = {R"((?:^|[=,:\s])[/@~]|\.\.)"};
  return !occurs(value, *escape);
}

class Sanitizer {
public:
  Sanitizer(Role role, Isolation isolation)
      : isolation(isolation), usesShell(driverOf(role).facts.usesShell), result{.command = {role}} {
  }

  Sanitized run(const Strings &args) {
    const FlagTable &table = flagsOf(result.command.role);
    std::vector<Option> options = parseOptions(table, args);
    for (size_t index = 0; index < options.size();) {
      size_t end = index + 1;
      if (options[index].kind != FlagKind::Forward) {
        take(options[index]);
      } else {
        // `-Xclang -load -Xclang plugin.so` is one forwarded option.
        while (end < options.size() && options[end].name == options[index].name)
          ++end;
        takeForwarded(table, llvm::ArrayRef(options).slice(index, end - index));
      }
      index = end;
    }
    for (const auto &[name, line] : movedDefines)
      result.defines += line;
    // The command's own `-include` files must see these macros, as they would see a `-D`.
    if (!result.defines.empty())
      result.command.args.insert(result.command.args.begin(), {"-include", definesHeader});
    return result;
  }

private:
  void keep(const Option &option) { llvm::append_range(result.command.args, option.words); }

  void drop(const Option &option) { addOnce(result.dropped, shellJoin(option.words)); }

  void keepIf(bool harmless, const Option &option) { harmless ? keep(option) : drop(option); }

  /// A flag left without its value would swallow the next one.
  static bool lacksValue(const FlagTable &table, const Option &option) {
    Strings words = option.words;
    words.emplace_back("probe");
    return parseOptions(table, words).size() == 1;
  }

  bool isHarmlessFlag(const Option &option, bool throughShell) const {
    if (option.kind == FlagKind::Unknown &&
        (isolation != Isolation::Namespaces || StringRef(option.words[0]).contains('/')))
      return false;
    return staysLocal(option.value) && (!throughShell || llvm::all_of(option.words, isShellWord));
  }

  void take(const Option &option) {
    if (lacksValue(flagsOf(result.command.role), option))
      return drop(option);
    switch (option.kind) {
    case FlagKind::Bookkeeping:
      return;
    case FlagKind::Unsafe:
    case FlagKind::ResponseFile:
    case FlagKind::ToolchainPath:
      return drop(option);
    case FlagKind::Output:
      return keep(isHarmlessPath(option.value) ? option : withValue(option, "output"));
    case FlagKind::Input:
      return keepIf(isHarmlessPath(option.value), option);
    case FlagKind::IncludeFolder:
    case FlagKind::IncludeFile:
      return keepIf(isHarmlessPath(option.value) ||
                        (isSystemInclude(option.value) &&
                         isHarmlessPath(StringRef(option.value).drop_front())),
                    option);
    case FlagKind::HostCompiler:
      return takeHostCompiler(option);
    case FlagKind::Define:
      return takeDefine(option);
    case FlagKind::Architecture: {
      static const LazyRE2 quotedList = {R"re(code=\\?"([\w,]+)\\?")re"};
      std::string unquoted = option.value;
      RE2::Replace(&unquoted, *quotedList, "code=[\\1]");
      std::erase_if(unquoted, [](char letter) { return letter == '"' || letter == '\\'; });
      Option plain = withValue(option, unquoted);
      return keepIf(isHarmlessFlag(plain, /*throughShell=*/true), plain);
    }
    default:
      return keepIf(isHarmlessFlag(option, usesShell), option);
    }
  }

  /// A log may choose GCC or Clang and its release, by a name that the sandbox's PATH resolves.
  void takeHostCompiler(const Option &option) {
    static const LazyRE2 compiler = {R"((?:^|[/-])(gcc|[gc]\+\+|cc|clang(?:\+\+)?)(-\d+)?$)"};
    static const LazyRE2 releaseFolder = {R"(/(?:llvm|gcc)(-\d+)[\d.]*/bin/)"};
    std::string family, release;
    if (!occurs(option.value, *compiler, &family, &release)) {
      result.replacedHostCompiler = option.value;
      return;
    }
    std::string name = (family.starts_with("clang") ? "clang++" : "g++") + release;
    if (std::string installed = name + firstGroup(option.value, *releaseFolder);
        isFile("/usr/bin/" + installed))
      name = installed;
    Path named = Path("/usr/bin") / option.value;
    if (named != "/usr/bin/" + family + release && realPath(named) != realPath("/usr/bin/" + name))
      result.replacedHostCompiler = option.value;
    if (name != "g++")
      keep(withValue(option, name));
  }

  void takeDefine(const Option &option) {
    static const LazyRE2 define = {R"((?s)(\w+(?:\([\w\s,.]*\))?)(?:=(.*))?)"};
    std::string name, value;
    if (!matches(option.value, *define, &name, &value))
      return drop(option);
    // The last `-D` or `-U` of a name counts, wherever the earlier ones went.
    std::string macro = name.substr(0, name.find('('));
    std::erase_if(movedDefines, [&](const auto &moved) { return moved.first == macro; });
    if (!usesShell || isShellWord(option.value))
      return keep(option);
    if (option.name != "-D")
      return drop(option);
    // nvcc takes a bare comma for the start of another define.
    value = llvm::join(llvm::split(value, "\\,"), ",");
    std::ranges::replace_if(
        value, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    movedDefines.emplace_back(macro, "#undef " + macro + "\n#define " + name + " " + value +
                                         (value.ends_with('\\') ? "\n\n" : "\n"));
  }

  void takeForwarded(const FlagTable &table, llvm::ArrayRef<Option> carriers) {
    bool lists = driverOf(result.command.role).facts.forwardsLists;
    Strings words;
    for (const Option &carrier : carriers) {
      std::string value = carrier.value;
      if (lists)
        std::ranges::replace(value, ',', ' ');
      llvm::append_range(words, lists ? splitCommand(value) : Strings{value});
    }
    const Option &carrier = carriers.front();
    const FlagTable &inner = forwardedFlags(table, carrier);
    for (const Option &option : parseOptions(inner, words)) {
      constexpr std::array passed = {FlagKind::Plain, FlagKind::Optimization, FlagKind::Standard,
                                     FlagKind::Define, FlagKind::Unknown};
      bool harmless = llvm::is_contained(passed, option.kind) && !lacksValue(inner, option) &&
                      isHarmlessFlag(option, /*throughShell=*/true) &&
                      isShellWord(carrier.words[0].substr(0, carrier.words[0].find('=')));
      if (harmless)
        for (const std::string &word : option.words)
          keep(withValue(carrier, word));
      else if (option.kind != FlagKind::Bookkeeping)
        drop(withValue(carrier, llvm::join(option.words, " ")));
    }
  }

  Isolation isolation;
  bool usesShell;
  /// Each macro that goes into the header, with its lines there.
  std::vector<std::pair<std::string, std::string>> movedDefines;
  Sanitized result;
};

} // namespace

bool isHarmlessPath(StringRef path) {
  static const LazyRE2 harmless = {R"([\w.\x{80}-\x{10ffff}][\w +=./@~\x{80}-\x{10ffff}-]*)"};
  return staysInside(path) && matches(path, *harmless);
}

bool isSystemInclude(const Path &path) {
  return isInside(path, "/usr/include") || isInside(path, "/usr/local/include");
}

Sanitized sanitize(const Command &command, Isolation isolation) {
  return Sanitizer(command.role, isolation).run(command.args);
}

} // namespace gpurepro
