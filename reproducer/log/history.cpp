#include "reproducer/log/history.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {
namespace {

constexpr size_t mostKept = 1024;
constexpr size_t mostBytes = 16 << 20;

/// True if one path is a suffix of the other, since they may be relative to different folders.
bool samePath(StringRef left, StringRef right) {
  left.consume_front("./");
  right.consume_front("./");
  if (left.size() < right.size())
    std::swap(left, right);
  return !right.empty() && left.consume_back(right) &&
         (left.empty() || left.ends_with("/") || left.ends_with("\\"));
}

} // namespace

void CommandHistory::addCommand(size_t index, std::string text, StringRef folder) {
  commandBytes += text.size();
  commands.push_back({index, std::move(text), folder.str()});
  for (; commands.size() > mostKept || commandBytes > mostBytes; commands.pop_front())
    commandBytes -= commands.front().text.size();
}

void CommandHistory::addTarget(StringRef target, Vendor language) {
  targets.emplace_back(abbreviate(target, 1000), language);
  if (targets.size() > mostKept)
    targets.pop_front();
}

void CommandHistory::addDump(FoundDump dump) {
  dumpBytes += dump.dump.text.size();
  dumps.push_back(std::move(dump));
  for (; dumps.size() > mostKept || dumpBytes > mostBytes; dumps.pop_front())
    dumpBytes -= dumps.front().dump.text.size();
}

std::optional<CommandLine>
CommandHistory::latest(StringRef word, size_t index,
                       llvm::function_ref<bool(const CommandLine &)> fits) const {
  int parsesLeft = 16;
  for (const Printed &printed : llvm::reverse(commands)) {
    if (printed.index >= index || !StringRef(printed.text).contains(word))
      continue;
    if (std::optional<CommandLine> command = parseCommandLine(printed.text, printed.folder);
        command && fits(*command))
      return command;
    if (--parsesLeft == 0)
      break;
  }
  return std::nullopt;
}

void CommandHistory::complete(BuildJob &job) const {
  if (job.command || job.hostCommand)
    return;
  if (job.target.empty() && !job.compiler.empty())
    job.command = latest(job.compiler, job.index, [](const CommandLine &) { return true; });
  if (job.target.empty())
    return;
  job.command = commandWriting(job.target, job.index);
  for (const auto &[target, language] : targets)
    if (samePath(target, job.target))
      job.language = language;
}

std::optional<CommandLine> CommandHistory::commandWriting(StringRef target, size_t index) const {
  std::optional<CommandLine> found =
      latest(baseName(target), index, [&](const CommandLine &command) {
        // FindCUDA first runs `nvcc -M` to write TARGET.NVCC-depend, so that run fails first.
        StringRef output = command.output;
        output.consume_back(".NVCC-depend");
        return samePath(Path(output.str()).lexically_normal().string(), target) ||
               samePath(output, target);
      });
  if (found || !baseName(target).contains('.'))
    return found;
  return latest(stemOf(target), index, [&](const CommandLine &command) {
    return command.output.empty() && stemOf(command.source) == stemOf(target);
  });
}

std::optional<CommandLine> CommandHistory::commandCompiling(StringRef source, size_t index) const {
  return latest(baseName(source), index, [&](const CommandLine &command) {
    return baseName(command.source) == baseName(source);
  });
}

std::optional<CommandLine> CommandHistory::onlyCommandIn(Span span) const {
  auto first = std::ranges::lower_bound(commands, span.begin, {}, &Printed::index);
  auto last = std::ranges::lower_bound(commands, span.end, {}, &Printed::index);
  // The rounds of a shell loop are one printed command.
  return first != last && first->index == std::prev(last)->index
             ? parseCommandLine(first->text, first->folder)
             : std::nullopt;
}

std::vector<const FoundDump *> CommandHistory::dumpsNear(Span span) const {
  constexpr size_t reach = 8;
  std::vector<const FoundDump *> near;
  auto first = std::ranges::partition_point(
      dumps, [&](const FoundDump &it) { return it.span.end + reach < span.begin; });
  for (; first != dumps.end() && first->span.begin <= span.end + reach; ++first)
    near.push_back(&*first);
  return near;
}

} // namespace gpurepro
