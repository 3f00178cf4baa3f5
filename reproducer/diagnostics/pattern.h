// Tables of regular expressions that are cheap to consult. Each row names cues: literals of which
// one must be in the text. One pass finds the cues of a whole table, and a row's expression is
// compiled only when its cue first appears.
#pragma once

#include "backends/support/text.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <memory>
#include <mutex>
#include <optional>

namespace re2 {
class RE2;
}

namespace gpurepro {

/// Views into the text that was searched.
class Match {
public:
  StringRef whole() const { return groups.front(); }
  /// From the end of the match to the end of the text.
  StringRef rest() const { return after; }
  /// Empty when the expression has no such group, or it took no part.
  StringRef operator[](const char *name) const;
  unsigned number(const char *name) const;

private:
  friend class Pattern;
  const re2::RE2 *expression = nullptr;
  llvm::SmallVector<StringRef, 8> groups;
  StringRef after;
};

/// An RE2 expression over bytes. Thread-safe.
class Pattern {
public:
  Pattern(std::string source);
  Pattern(const char *source) : Pattern(std::string(source)) {}
  Pattern(const Pattern &other) : Pattern(other.source) {}
  ~Pattern();

  bool foundIn(StringRef text) const;
  std::optional<Match> find(StringRef text) const;
  /// The length of a match at the very start of `text`; 0 for none.
  size_t lengthAt(StringRef text) const;

private:
  const re2::RE2 &compiled() const;

  std::string source;
  mutable std::once_flag once;
  mutable std::unique_ptr<re2::RE2> expression;
};

/// Finds any of several hundred literals, each of five bytes or more, at over a gigabyte a second.
class CueFinder {
public:
  /// `cues` are separated by `|`.
  void add(StringRef cues, unsigned row);
  /// Reports each cue's row and offset, until `found` returns false. Nearly in order.
  void search(StringRef text, llvm::function_ref<bool(unsigned, size_t)> found) const;
  /// The rows with a cue in `text`, ascending.
  llvm::SmallVector<unsigned, 16> rowsIn(StringRef text) const;

private:
  struct Entry {
    StringRef cue;
    unsigned row;
    unsigned offset; ///< Of the hashed bytes within the cue.
    uint16_t next;
  };
  std::vector<uint32_t> filter = std::vector<uint32_t>(1 << 13); ///< A bit for each hash.
  std::vector<uint16_t> buckets = std::vector<uint16_t>(1 << 13);
  std::vector<Entry> entries = std::vector<Entry>(1);
};

/// Rows that have the members `cues` and `pattern`, tried in order.
template <class Row>
class PatternTable {
public:
  PatternTable(std::initializer_list<Row> list) : rows(list) {
    for (unsigned index = 0; index < rows.size(); ++index)
      finder.add(rows[index].cues, index);
  }

  /// Calls `matched(row, match)` for each row that matches, until it returns false.
  void search(StringRef text, auto matched) const {
    for (unsigned index : finder.rowsIn(text))
      if (std::optional<Match> match = rows[index].pattern.find(text))
        if (!matched(rows[index], *match))
          return;
  }

  const std::vector<Row> rows;
  CueFinder finder;
};

} // namespace gpurepro
