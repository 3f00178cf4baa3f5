#include "reproducer/diagnostics/pattern.h"

#include "backends/support/regex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <bit>

namespace gpurepro {
namespace {

uint32_t bytesAt(const char *place) { return llvm::support::endian::read32le(place); }
uint32_t bucketOf(uint32_t bytes) { return (bytes * 0x9E3779B1U) >> 19; }

/// Text that is common in passing builds. Each false hit on it costs a mispredicted branch.
constexpr StringRef commonText =
    "/build \"build Building object Compiling Linking Generating Installing Entering copying "
    "compiler .compiler module /mlir- /rocm-6 /llvm-1 CMakeFiles cmake File device project "
    "warning: generated when for the in bin to be ing C ing p ing d Traceback NotFound ====";

/// The offset of the five bytes of `cue` that are least likely in common text or in a path.
unsigned rarestOffset(StringRef cue) {
  auto rarity = [&](unsigned offset) {
    int score = 0;
    for (unsigned hashed : {offset, offset + 1})
      score -= commonText.contains(cue.substr(hashed, 4)) ? 10 : 0;
    for (char letter : cue.substr(offset, 5))
      score += StringRef("/etaoinsrlcdu").contains(letter) ? 0 : llvm::isLower(letter) ? 1 : 2;
    return score;
  };
  unsigned best = 0;
  int bestScore = rarity(0);
  for (unsigned offset = 1; offset + 5 <= cue.size(); ++offset)
    if (int score = rarity(offset); score > bestScore)
      std::tie(best, bestScore) = std::pair(offset, score);
  return best;
}

} // namespace

StringRef Match::operator[](const char *name) const {
  for (const auto &[groupName, index] : expression->NamedCapturingGroups())
    if (groupName == name)
      return groups[index];
  return "";
}

unsigned Match::number(const char *name) const {
  unsigned value = 0;
  return (*this)[name].getAsInteger(10, value) ? 0 : value;
}

Pattern::Pattern(std::string source) : source(std::move(source)) {}
Pattern::~Pattern() = default;

const RE2 &Pattern::compiled() const {
  std::call_once(once, [&] {
    expression = std::make_unique<RE2>(source, RE2::Latin1);
    if (!expression->ok())
      llvm::reportFatalInternalError(StringRef("bad pattern: " + source));
  });
  return *expression;
}

bool Pattern::foundIn(StringRef text) const {
  return compiled().Match(piece(text), 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

std::optional<Match> Pattern::find(StringRef text) const {
  const RE2 &regex = compiled();
  int count = regex.NumberOfCapturingGroups() + 1;
  // RE2 answers yes or no many times faster than it fills groups.
  if (count > 1 && !foundIn(text))
    return std::nullopt;
  llvm::SmallVector<re2::StringPiece, 8> groups(count);
  if (!regex.Match(piece(text), 0, text.size(), RE2::UNANCHORED, groups.data(), count))
    return std::nullopt;
  Match match;
  match.expression = &regex;
  for (re2::StringPiece group : groups)
    match.groups.emplace_back(group.data(), group.size());
  match.after = text.drop_front(match.whole().end() - text.begin());
  return match;
}

size_t Pattern::lengthAt(StringRef text) const {
  re2::StringPiece whole;
  return compiled().Match(piece(text), 0, text.size(), RE2::ANCHOR_START, &whole, 1) ? whole.size()
                                                                                     : 0;
}

// The search hashes four bytes at every second offset, so each cue is filed under the four bytes at
// two adjacent offsets. Mispredicted branches cost the most, so the filter is kept nearly empty.
void CueFinder::add(StringRef cues, unsigned row) {
  for (StringRef cue : llvm::split(cues, '|')) {
    if (cue.size() < 5)
      llvm::reportFatalInternalError("short cue in: " + cues);
    unsigned rarest = rarestOffset(cue);
    for (unsigned offset : {rarest, rarest + 1}) {
      uint32_t bytes = bytesAt(cue.data() + offset);
      uint16_t next = std::exchange(buckets[bucketOf(bytes)], entries.size());
      entries.push_back({cue, row, offset, next});
      filter[bucketOf(bytes)] |= 1U << bytes % 32;
    }
  }
}

void CueFinder::search(StringRef text, llvm::function_ref<bool(unsigned, size_t)> found) const {
  auto hit = [data = text.data(), hits = filter.data()](size_t at) {
    uint32_t bytes = bytesAt(data + at);
    return hits[bucketOf(bytes)] >> bytes % 32 & 1;
  };
  auto check = [&](size_t at) {
    for (uint16_t index = buckets[bucketOf(bytesAt(text.data() + at))]; index;
         index = entries[index].next) {
      const Entry &entry = entries[index];
      StringRef there = text.substr(at - entry.offset, entry.cue.size());
      if (there.size() == entry.cue.size() && there.back() == entry.cue.back() &&
          there == entry.cue && !found(entry.row, at - entry.offset))
        return false;
    }
    return true;
  };
  size_t at = 0;
  for (; at + 10 <= text.size(); at += 8)
    if (hit(at) | hit(at + 2) | hit(at + 4) | hit(at + 6)) [[unlikely]]
      for (unsigned hits = hit(at) | hit(at + 2) << 2 | hit(at + 4) << 4 | hit(at + 6) << 6; hits;
           hits &= hits - 1)
        if (!check(at + std::countr_zero(hits)))
          return;
  for (; at + 4 <= text.size(); at += 2)
    if (hit(at) && !check(at))
      return;
}

llvm::SmallVector<unsigned, 16> CueFinder::rowsIn(StringRef text) const {
  llvm::SmallVector<unsigned, 16> rows;
  search(text, [&](unsigned row, size_t) {
    if (!llvm::is_contained(rows, row))
      rows.push_back(row);
    return true;
  });
  llvm::sort(rows);
  return rows;
}

} // namespace gpurepro
