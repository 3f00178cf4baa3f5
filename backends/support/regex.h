// RE2 on StringRef. A `static const LazyRE2` costs nothing until it is used.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <re2/re2.h>

#include <string>
#include <vector>

namespace gpurepro {

using re2::LazyRE2;

inline re2::StringPiece piece(llvm::StringRef text) { return {text.data(), text.size()}; }

/// True when `pattern` occurs in `text`; its groups go to `groups`.
template <class... Groups>
bool occurs(llvm::StringRef text, const RE2 &pattern, Groups *...groups) {
  return RE2::PartialMatch(piece(text), pattern, groups...);
}

template <class... Groups>
bool matches(llvm::StringRef text, const RE2 &pattern, Groups *...groups) {
  return RE2::FullMatch(piece(text), pattern, groups...);
}

/// The first group of the first match, or empty.
inline std::string firstGroup(llvm::StringRef text, const RE2 &pattern) {
  std::string group;
  occurs(text, pattern, &group);
  return group;
}

/// The first group of every match.
inline std::vector<std::string> allGroups(llvm::StringRef text, const RE2 &pattern) {
  std::vector<std::string> groups;
  re2::StringPiece rest = piece(text);
  for (std::string group; RE2::FindAndConsume(&rest, pattern, &group);)
    groups.push_back(group);
  return groups;
}

/// Calls `visit` with the first group of every match, as a view into `text`.
inline void forEachGroup(llvm::StringRef text, const RE2 &pattern,
                         llvm::function_ref<void(llvm::StringRef)> visit) {
  re2::StringPiece found[2];
  for (size_t done = 0; pattern.Match(piece(text), done, text.size(), RE2::UNANCHORED, found, 2);
       done = found[1].data() + found[1].size() - text.data())
    visit({found[1].data(), found[1].size()});
}

/// Replaces the first group of every match with what `change` makes of it.
inline std::string rewriteGroups(llvm::StringRef text, const RE2 &pattern,
                                 llvm::function_ref<std::string(llvm::StringRef)> change) {
  std::string result;
  const char *done = text.begin();
  forEachGroup(text, pattern, [&](llvm::StringRef group) {
    result.append(done, group.begin());
    result += change(group);
    done = group.end();
  });
  return result.append(done, text.end());
}

} // namespace gpurepro
