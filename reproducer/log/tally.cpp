#include "reproducer/log/tally.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

/// The limit on all failures' outputs, dumps and commands together.
constexpr size_t mostKeptBytes = 32 << 20;
constexpr size_t mostDumps = 8;
constexpr size_t longestCause = 500;
const char *const overflow = "(further distinct failures, not listed)";

std::string keyOf(const Failure &failure) {
  const Signature &signature = failure.signature;
  std::string key = spell(signature.kind) + spell(failure.vendor);
  if (!signature.bare)
    return key + comparableMessage(signature.message);
  return key + spell(failure.tool) + std::to_string(signature.signal.value_or(0)) + signature.pass +
         (signature.frames.empty() ? "" : signature.frames.front());
}

/// False only if both failures name a source file and the files differ. A relative path whose
/// folder the log does not show may be the end of an absolute one.
bool mayShareSource(const Failure &left, const Failure &right) {
  std::string one = fullSourcePath(left), other = fullSourcePath(right);
  if (one.size() > other.size())
    std::swap(one, other);
  return one.empty() || one == other || (other.starts_with('/') && other.ends_with("/" + one));
}

size_t bytesOf(const Failure &failure) {
  size_t bytes = failure.output.size() + llvm::join(failure.otherErrors, "").size();
  for (const LoggedCommand &producer : failure.producers)
    bytes += shellJoin(producer.argv).size();
  for (const Dump &dump : failure.dumps)
    bytes += dump.text.size();
  for (const std::string &word : failure.command.value_or(Strings()))
    bytes += sizeof(std::string) + word.size();
  return bytes;
}

/// Removes duplicate dumps, and a truncated dump if another of its kind is kept. Whole ones go
/// first.
void tidyDumps(std::vector<Dump> &dumps) {
  std::ranges::stable_sort(dumps, {}, &Dump::cutOff);
  std::vector<Dump> kept;
  for (Dump &dump : dumps)
    if (kept.size() < mostDumps && llvm::none_of(kept, [&](const Dump &other) {
          return other.text == dump.text || (dump.cutOff && other.kind == dump.kind);
        }))
      kept.push_back(std::move(dump));
  dumps = std::move(kept);
}

void fold(Failure &first, Failure repeat) {
  uint64_t count = first.count + repeat.count;
  auto hasWholeDump = [](const Failure &it) { return !it.dumps.empty() && !it.dumps[0].cutOff; };
  if (first.signature.bare && first.source.empty() != repeat.source.empty()) {
    // Whichever run is kept must name the source, or another file's crash would fold in later.
    auto [unnamed, named] =
        first.source.empty() ? std::tie(first, repeat) : std::tie(repeat, first);
    unnamed.source = unnamed.folder.empty() ? named.source : fullSourcePath(named);
  }
  // Keep the details of one run only, so that the command and the dump belong together.
  if ((repeat.command && !first.command) || (hasWholeDump(repeat) && !hasWholeDump(first))) {
    if (repeat.source == first.source || first.source.empty())
      repeat.line = first.line;
    if (repeat.dumps.empty() && repeat.line == first.line)
      repeat.dumps = std::move(first.dumps);
    first = std::move(repeat);
  }
  first.count = count;
}

/// The versions that the failure names, completed from those found elsewhere in the log.
Strings toolchainsOf(const Failure &failure, const Strings &ofLog) {
  bool usesLlvm = failure.vendor == Vendor::Rocm;
  for (Tool tool : {Tool::Clang, Tool::Llc, Tool::Opt, Tool::Lld, Tool::MlirOpt})
    usesLlvm |= failure.tool == tool || failure.driver == tool;
  Strings names;
  for (const std::string &family : {spell(failure.vendor), std::string(usesLlvm ? "llvm" : "")}) {
    size_t before = names.size();
    for (const std::string &own : failure.toolchains)
      if (familyOf(own) == family) {
        auto precise = llvm::find_if(ofLog, [&](StringRef name) { return abbreviates(own, name); });
        addOnce(names, precise == ofLog.end() ? own : *precise);
      }
    if (names.size() == before)
      llvm::copy_if(ofLog, std::back_inserter(names),
                    [&](StringRef name) { return familyOf(name) == family; });
  }
  return names;
}

} // namespace

std::string fullSourcePath(const Failure &failure) {
  return failure.source.empty() ? "" : (Path(failure.folder) / failure.source).lexically_normal();
}

void Tally::Counts::add(StringRef message) {
  message =
      list.size() < mostDistinctFailures || places.contains(message) ? message.trim() : overflow;
  // Index the exact text too, because looking it up is much faster than normalizing it.
  auto place = places.find(message);
  size_t index = place == places.end() ? list.size() : place->second;
  if (place == places.end()) {
    std::string text = abbreviate(message, longestCause);
    index = places.try_emplace(comparableMessage(text), index).first->second;
    if (places.size() < mostDistinctFailures / 10)
      places.try_emplace(text, index);
    if (index == list.size())
      list.push_back({std::move(text), 0});
  }
  ++list[index].count;
}

void Tally::addFailure(Failure failure) {
  if (later.size() < mostDistinctFailures)
    later.insert_range(failure.otherErrors);
  tidyDumps(failure.dumps);
  // A bare crash has no message to compare, so its source file must match too. Try the same path,
  // then the first crash with the same file name, then the first of all.
  std::string key = keyOf(failure), path = fullSourcePath(failure);
  bool bare = failure.signature.bare;
  Strings keys = {digest(key)};
  if (bare && !path.empty())
    keys.insert(keys.begin(), {digest(key + "\n" + path), digest(key + baseName(path).str())});
  for (const std::string &one : keys)
    if (auto place = places.find(one);
        place != places.end() && (!bare || mayShareSource(result.failures[place->second], failure)))
      return fold(result.failures[place->second], std::move(failure));
  if (result.failures.size() == mostDistinctFailures)
    return causes.add(overflow);
  if (keptBytes += bytesOf(failure); keptBytes > mostKeptBytes) {
    failure.output = std::string();
    failure.dumps.clear();
    failure.command.reset();
    failure.producers.clear();
    failure.otherErrors.clear();
  }
  for (const std::string &one : keys)
    places.try_emplace(one, result.failures.size());
  result.failures.push_back(std::move(failure));
}

void Tally::addCommand(CommandLine command) {
  bool listed =
      command.tool == Tool::Nvcc || command.tool == Tool::Hipcc || command.tool == Tool::Clang;
  // Ninja prints a command again when it fails.
  if (listed && command.vendor && command.argv[1] != "-cc1" &&
      (!command.source.empty() || !command.output.empty()) &&
      commandDigests.insert(digest(llvm::join(command.argv, "\n") + command.folder)).second)
    result.commands.push_back(std::move(command));
}

ScanResult Tally::finish() {
  result.toolchains = versions.names();
  result.archs = versions.archs;
  result.gpuObjects = gpuObjects;
  for (Failure &failure : llvm::concat<Failure>(result.failures, result.undecided)) {
    for (const std::string &name :
         llvm::concat<const std::string>(failure.toolchains, result.toolchains))
      if (familyOf(name) == "gcc" && failure.hostCompiler.empty())
        failure.hostCompiler = name;
    failure.toolchains = toolchainsOf(failure, result.toolchains);
    if (failure.archs.empty() && failure.signature.kind != FailureKind::Runtime)
      llvm::copy_if(versions.archs, std::back_inserter(failure.archs),
                    [&](StringRef arch) { return vendorOf(arch) == failure.vendor; });
  }
  for (const LoggedCommand &command : result.commands)
    for (const std::string &arch : command.archs)
      if (result.archs.size() < 256)
        addOnce(result.archs, arch);
  result.otherFailures =
      std::move(causes.list.empty() && !hasFailures() ? complaints.list : causes.list);
  std::ranges::stable_sort(result.otherFailures, std::greater(), &OtherFailure::count);
  return std::move(result);
}

} // namespace gpurepro
