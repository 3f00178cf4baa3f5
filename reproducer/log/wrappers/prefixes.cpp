#include "reproducer/diagnostics/pattern.h"
#include "reproducer/diagnostics/tool.h"
#include "reproducer/log/wrappers/wrappers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

namespace gpurepro {
namespace {

/// GitHub Actions, Azure, Jenkins, Kubernetes, `ts`.
constexpr const char *timestamp =
    R"(\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?(?: std(?:out|err) [FP])?(?: |$))";

/// Prefixes recognized by shape alone. Each consumes one space, so indentation is preserved.
constexpr const char *knownShapes[] = {
    timestamp,
    R"((?:[A-Z][a-z]{2} [ \d]\d )?\[?\d\d:\d\d:\d\d(?:\.\d+)?\]?(?: |$))",
    R"(##\[(?:error|warning|group|command)\])",
    // docker buildx, and the summary that it prints after a failure.
    R"((?:#\d+ )?\d+\.\d{1,3}(?: |$))",
    R"(\[ *\d+s\] ?)",                       // The Open Build Service.
    R"((?:DEBUG|INFO) util\.py:\d+: {1,2})", // mock
    R"(\d{1,3}(?::\d+)?>)",                  // MSBuild
    R"(\d{1,4}:(?: |$))",                    // CTest
    R"(>(?: |$|>* ))",                       // Markdown's quotes, and Nix's summary.
    R"(\xe2\x94\x82(?: |$))",                // The frames of rattler-build and pip.
    R"(cargo:warning=|warning: [\w-]+@\d[\w.+-]*: )",
    R"(E {3}|npm (?:ERR!|error) )", // pytest, npm
};

/// A package, service or worker name. It is a prefix only if neighbouring lines share it.
constexpr const char *namedShape =
    R"( *(?:[A-Za-z][\w.+@=/-]*(?:[:>]| +\|)|\[[A-Za-z][^\]]{0,50}\]:?|\([A-Za-z][\w =.:,-]{0,60}\)|\|)(?: |$))";

/// Words that compilers and build tools put before a colon, which are not prefixes.
constexpr const char *ownWords =
    R"((?i)^ *(?:\w*make|ninja|note|info|debug|fatal|remark|failed|fail|ld|collect2|cc1\w*|nvrtc|)"
    R"((?:\S*[/-])?(?:ba|da|z)?sh|\S*(?:error|warning|exception)|\S*/\S*|\S+\.(?:c|cc|cpp|cu|hip|h|o)):)";

size_t knownLength(StringRef text) {
  static const Pattern known(
      " *(?:(?:" + llvm::join(std::begin(knownShapes), std::end(knownShapes), ")|(?:") + "))");
  // These two patterns start with free text and are slow, so first check for a tab or a `%`.
  static const Pattern ghRunView(std::string(R"( *[^\t]{1,80}\t[^\t]{1,80}\t)") + timestamp);
  static const Pattern tqdm(std::string(R"( *[^|"{]{0,60})") + progressBar);
  text = text.take_front(200);
  size_t length = text.contains('\t') ? ghRunView.lengthAt(text) : 0;
  length = length ? length : known.lengthAt(text);
  return length || !text.contains('%') ? length : tqdm.lengthAt(text);
}

size_t namedLength(StringRef text) {
  static const Pattern named(namedShape);
  static const Pattern own(ownWords);
  StringRef prefix = text.take_front(named.lengthAt(text.take_front(100)));
  if (prefix.empty() || own.foundIn(prefix) || toolNamed(prefix.trim(": ")))
    return 0;
  return prefix.size();
}

/// The named prefix of line `index`, without its last space, if the lines around share it.
StringRef sharedPrefix(const std::vector<Line> &lines, size_t index) {
  StringRef text = lines[index].text;
  size_t first = index - std::min<size_t>(index, 3);
  llvm::ArrayRef around = llvm::ArrayRef(lines).drop_front(first).take_front(7);
  auto isShared = [&](StringRef start) {
    size_t count =
        llvm::count_if(around, [&](const Line &line) { return line.text.starts_with(start); });
    return count >= std::min<size_t>(3, std::max<size_t>(2, lines.size()));
  };
  if (!isShared(text.take_front(text.find(' ', text.find_first_not_of(' ')))))
    return "";
  StringRef prefix = text.take_front(namedLength(text)).rtrim(' ');
  // A lone bar under a numbered line is a compiler's margin.
  if (prefix.ltrim() == "|" && prefix.size() > 1)
    return "";
  return isShared(prefix) ? prefix : "";
}

std::string shapeOf(StringRef word) {
  std::string shape = word.str();
  std::ranges::replace_if(shape, llvm::isDigit, '0');
  return shape;
}

/// The first prefix that recurs in a flattened text, with its digits replaced by 0.
std::string recurringPrefix(StringRef text) {
  text = text.take_front(4096);
  std::map<std::string, size_t> counts;
  Strings order;
  StringRef previous;
  for (StringRef word : llvm::split(text, ' ')) {
    // docker compose puts a space between the name and the bar.
    if (word == "|" && !previous.empty() && llvm::isAlpha(previous.front()))
      word = text.slice(previous.begin() - text.begin(), word.end() - text.begin());
    previous = word.empty() ? previous : word;
    if (word.empty() || !(StringRef(":>]Z|)").contains(word.back()) || word.front() == '#' ||
                          word.take_front(3).contains('>') || word.take_front(3).contains(':')))
      continue;
    // A bar, or a bracket, is as likely to be part of the source that a compiler quoted.
    if ((word == ">" || word == "|" || word.front() == '[' || word.front() == '(') &&
        !llvm::isDigit(word.size() > 1 ? word[1] : ' ') && !text.ltrim().starts_with(word))
      continue;
    if (size_t length = prefixLength(text.drop_front(word.begin() - text.begin())))
      if (std::string shape = shapeOf(word.take_front(length)); counts[shape]++ == 0)
        order.push_back(shape);
  }
  if (order.empty())
    return "";
  size_t least = std::max<size_t>(2, lineStartsIn(text).size() * 2 / 3);
  for (const std::string &shape : order)
    if (counts[shape] >= least &&
        (counts[shape] > 2 || shapeOf(text.take_front(shape.size())) == shape))
      return shape;
  return "";
}

bool startsWithShape(StringRef text, StringRef shape) {
  return text.size() >= shape.size() && llvm::all_of(llvm::zip(text, shape), [](auto pair) {
           auto [letter, wanted] = pair;
           return wanted == '0' ? llvm::isDigit(letter) : letter == wanted;
         });
}

} // namespace

size_t prefixLength(StringRef text) {
  size_t length = knownLength(text);
  return length ? length : namedLength(text);
}

bool dropPrefixes(Block &block) {
  constexpr size_t mostNames = 32;
  bool anyKnown = false;
  std::vector<StringRef> names;
  for (size_t index = 0; index < block.lines.size(); index += block.isShort() ? 1 : 16) {
    anyKnown = anyKnown || knownLength(block.lines[index].text);
    if (StringRef name = sharedPrefix(block.lines, index);
        !name.empty() && names.size() < mostNames && !llvm::is_contained(names, name))
      names.push_back(name);
  }
  if (!anyKnown && names.empty())
    return false;
  for (Line &line : block.lines) {
    if (size_t length = anyKnown ? knownLength(line.text) : 0)
      line.text = line.text.drop_front(length);
    else if (llvm::any_of(names, [&](StringRef name) { return line.text.consume_front(name); }))
      line.text.consume_front(" ");
  }
  return true;
}

bool cutAtPrefixes(Block &block) {
  // A block with many lines was not flattened.
  if (block.lines.size() > 16)
    return false;
  std::vector<Line> lines;
  for (Line line : block.lines) {
    std::string shape = line.cut || looksEscaped(line.text) ? "" : recurringPrefix(line.text);
    size_t start = 0;
    for (size_t space = 0;
         !shape.empty() && (space = line.text.find(' ', space)) != StringRef::npos;)
      if (StringRef rest = line.text.substr(++space);
          startsWithShape(rest, shape) && prefixLength(rest) &&
          (start > 0 || block.lines.size() <= 2 || space > prefixLength(line.text)))
        lines.push_back({line.text.slice(std::exchange(start, space), space - 1), line.number});
    lines.push_back({line.text.substr(start), line.number, line.cut});
  }
  std::swap(block.lines, lines);
  return block.lines.size() != lines.size();
}

} // namespace gpurepro
