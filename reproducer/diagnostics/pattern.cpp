#include "reproducer/diagnostics/pattern.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

#include <re2/re2.h>

namespace gpurepro {
namespace {

re2::StringPiece piece(StringRef text) { return {text.data(), text.size()}; }

uint32_t bytesAt(const char *place) { return llvm::support::endian::read32le(place); }
uint32_t bucketOf(uint32_t bytes) { return (bytes * 0x9E3779B1U) >> 17; }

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

// The search hashes four bytes at every second offset, so each cue is filed under the four bytes
// at its offsets 0 and 1. A cue of just four is filed with every ASCII byte that could follow it.
void CueFinder::add(StringRef cues, unsigned row) {
  for (StringRef cue : llvm::split(cues, '|')) {
    if (cue.size() < 4)
      llvm::reportFatalInternalError("short cue in: " + cues);
    link(bytesAt(cue.data()), {cue, row, 0});
    if (cue.size() > 4)
      link(bytesAt(cue.data() + 1), {cue, row, 1});
    else
      for (uint32_t following = 0; following < 128; ++following)
        link(bytesAt(cue.data()) >> 8 | following << 24, {cue, row, 1});
  }
}

void CueFinder::link(uint32_t bytes, Entry entry) {
  entry.next = std::exchange(buckets[bucketOf(bytes)], entries.size());
  entries.push_back(entry);
}

void CueFinder::search(StringRef text, llvm::function_ref<bool(unsigned, size_t)> found) const {
  const uint16_t *heads = buckets.data();
  auto head = [&](size_t at) { return heads[bucketOf(bytesAt(text.data() + at))]; };
  auto check = [&](size_t at) {
    for (uint16_t index = head(at); index; index = entries[index].next) {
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
    if (head(at) | head(at + 2) | head(at + 4) | head(at + 6))
      if (!check(at) || !check(at + 2) || !check(at + 4) || !check(at + 6))
        return;
  for (; at + 4 <= text.size(); at += 2)
    if (!check(at))
      return;
  // A cue of four that ends the text at an odd offset has no byte after it.
  if (text.size() > 4 && text.size() % 2 == 1)
    check(text.size() - 4);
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
