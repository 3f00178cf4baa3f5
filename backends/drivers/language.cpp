#include "backends/drivers/language.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

using enum Language;

/// The usual extension comes first.
constexpr std::pair<Language, StringRef> extensions[] = {
    {Cuda, ".cu .cup .cui"},
    {Hip, ".hip .hipi"},
    {Cxx, ".cpp .cc .cxx .c++ .C .c .ii .cl"},
    {Header, ".h .hh .hpp .hxx .cuh .inl .inc .ipp .def"},
    {RuntimeCuda, ".cu"},
    {RuntimeHip, ".hip"},
    {Ptx, ".ptx"},
    {LlvmIr, ".ll"},
    {Bitcode, ".bc"},
    {Mlir, ".mlir"},
    {Binary, ".o .a .s .cubin"},
};

} // namespace

std::optional<Language> languageOfFile(StringRef path) {
  StringRef extension = path.substr(path.rfind('.'));
  for (auto [language, list] : extensions)
    if (!extension.empty() && list.contains(extension) &&
        llvm::is_contained(llvm::split(list, ' '), extension))
      return language;
  return std::nullopt;
}

bool isPreprocessedFile(StringRef path) {
  return llvm::is_contained({".cup", ".cui", ".hipi", ".ii"}, path.substr(path.rfind('.')));
}

std::string extensionOf(Language language) {
  return extensions[static_cast<size_t>(language)].second.split(' ').first.str();
}

} // namespace gpurepro
