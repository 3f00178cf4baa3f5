// What a file holds, by its extension.
#pragma once

#include "backends/toolchain/architecture.h"

namespace gpurepro {

enum class Language {
  Cuda,
  Hip,
  Cxx, ///< Host code, unless a flag says otherwise.
  Header,
  /// Source that a program compiles while it runs, with NVRTC or hipRTC.
  RuntimeCuda,
  RuntimeHip,
  Ptx,
  LlvmIr,
  Bitcode,
  Mlir,
  Binary, ///< Object code, or its assembly.
};

std::optional<Language> languageOfFile(StringRef path);

/// Whether drivers take a file of this name for a preprocessor's output.
bool isPreprocessedFile(StringRef path);

/// The usual one, with its dot.
std::string extensionOf(Language language);

inline Language sourceLanguageOf(Vendor vendor) {
  return vendor == Vendor::Rocm ? Language::Hip : Language::Cuda;
}

/// True for the languages of C's family.
inline bool isSource(Language language) { return language < Language::Ptx; }

} // namespace gpurepro
