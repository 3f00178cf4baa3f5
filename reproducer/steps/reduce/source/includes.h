// The request that has Clang's lexer, in the worker, list a file's `#include` lines.
#pragma once

#include "backends/support/text.h"

namespace gpurepro {

struct Include {
  std::string name;
  bool quoted = false;
  bool isNext = false; ///< `#include_next`.

  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("quoted", self.quoted);
    field("next", self.isNext);
  }
};

struct Includes {
  /// Those in every branch of every `#if`.
  std::vector<Include> written;
  /// True when the file has an `#include MACRO`, which only a preprocessor can resolve.
  bool hasComputed = false;
  /// The `"name"` and `<name>` in macro definitions, which such a line may expand to.
  Strings inMacros;

  static void fields(auto &self, auto field) {
    field("written", self.written);
    field("computed", self.hasComputed);
    field("in_macros", self.inMacros);
  }
};

struct IncludesRequest {
  static constexpr const char *operation = "includes";
  using Reply = Includes;

  std::string text;

  static void fields(auto &self, auto field) { field("text", self.text); }
};

} // namespace gpurepro
