// Tables of regular expressions with a fast literal prefilter.
//
//   {"ptxas fatal|ptxas error", R"(ptxas (?:fatal|error) *: (?P<message>.*))"}
//
// The first string lists the row's cues: a line must contain one of them for the row to be tried.
// One pass over a line finds the cues of all rows, so `Building a.o` runs no expression at all. An
// expression is compiled when its cue first appears.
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

/// A successful match. Its strings point into the searched text.
class Match {
public:
  StringRef whole() const { return groups.front(); }
  /// From the end of the match to the end of the text.
  StringRef rest() const { return after; }
  /// The named group, or "" if the expression has no such group or the group did not match.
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
  /// Reports each cue's row and offset, in roughly ascending order, until `found` returns false.
  void search(StringRef text, llvm::function_ref<bool(unsigned, size_t)> found) const;
  /// The rows with a cue in `text`, ascending.
  llvm::SmallVector<unsigned, 16> rowsIn(StringRef text) const;

private:
  struct Entry {
    StringRef cue;
    unsigned row;
    unsigned offset; ///< The position of the hashed bytes in the cue.
    uint16_t next;
  };
  std::vector<uint32_t> filter = std::vector<uint32_t>(1 << 13); ///< A bit for each hash.
  std::vector<uint16_t> buckets = std::vector<uint16_t>(1 << 13);
  std::vector<Entry> entries = std::vector<Entry>(1);
};

/// A table of rows, tried in order. `Row` must have the members `cues` and `pattern`.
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
