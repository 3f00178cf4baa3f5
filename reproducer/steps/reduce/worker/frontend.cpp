#include "reproducer/steps/reduce/worker/frontend.h"

#include "backends/support/regex.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"

namespace gpurepro::reducer {
namespace {

using namespace clang;

class ReadAction : public ASTFrontendAction {
public:
  explicit ReadAction(std::unique_ptr<ASTConsumer> reader) : reader(std::move(reader)) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::move(reader);
  }

private:
  std::unique_ptr<ASTConsumer> reader;
};

} // namespace

std::string shims() {
  return R"(
    template <template <unsigned long...> class S> struct __indices {
      template <class T, T... I> struct of { using type = S<I...>; };
    };
    template <template <unsigned long...> class S, unsigned long N>
    using __pack = typename __make_integer_seq<__indices<S>::template of, unsigned long, N>::type;
    #define __float80 long double
)";
}

std::string withoutGccBuiltins(std::string text) {
  static const LazyRE2 pack = {
      R"((\w+)\s*<\s*(?:(\w+)\s*,\s*)?__integer_pack\s*\(([^;<>.]+)\)\s*\.\.\.\s*>)"};
  constexpr size_t reach = 100;
  for (size_t at = text.find("__integer_pack"); at != std::string::npos;
       at = text.find("__integer_pack", at + 1)) {
    std::array<re2::StringPiece, 4> groups;
    if (!pack->Match(text, at - std::min(at, reach), std::min(text.size(), at + reach),
                     RE2::UNANCHORED, groups.data(), groups.size()))
      continue;
    auto [whole, name, type, count] = groups;
    std::string call = type.empty()
                           ? "__pack<" + std::string(name)
                           : "__make_integer_seq<" + std::string(name) + "," + std::string(type);
    call += "," + std::string(count) + ">";
    if (call.size() <= whole.size())
      text.replace(whole.data() - text.data(), whole.size(),
                   call + std::string(whole.size() - call.size(), ' '));
  }
  return text;
}

FileSystem fileSystemOf(StringRef text) {
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->addFile("/source", 0, llvm::MemoryBuffer::getMemBuffer(text));
  return files;
}

std::shared_ptr<CompilerInvocation> invocationFor(const Dialect &dialect, Side side) {
  std::string standard = "-std=gnu++" + std::to_string(dialect.standard);
  const char *host = LLVM_HOST_TRIPLE;
  const char *device = dialect.isHip ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda";
  std::vector<const char *> args = {"-fsyntax-only",       standard.c_str(),
                                    "-fcxx-exceptions",    "-fexceptions",
                                    "-ferror-limit",       "0",
                                    "-fno-spell-checking", "-fno-caret-diagnostics",
                                    "-Wno-everything",     "-undef",
                                    "-fno-builtin",        "-fbracket-depth=2048"};
  if (side == Side::Host)
    llvm::append_values(args, "-triple", host, "-aux-triple", device);
  else
    llvm::append_values(args, "-triple", device, "-aux-triple", host, "-fcuda-is-device",
                        "-fcuda-allow-variadic-functions");
  if (dialect.isHip)
    llvm::append_values(args, "-fhip-new-launch-api", "-x", "hip", "/source");
  else
    llvm::append_values(args, "-target-sdk-version=12.0", "-x", "cuda", "/source");
  auto invocation = std::make_shared<CompilerInvocation>();
  DiagnosticOptions options;
  DiagnosticsEngine diagnostics(DiagnosticIDs::create(), options, new IgnoringDiagConsumer);
  CompilerInvocation::CreateFromArgs(*invocation, args, diagnostics);
  invocation->getPreprocessorOpts().UsePredefines = false;
  invocation->getPreprocessorOpts().AllowPCHWithCompilerErrors = true;
  return invocation;
}

std::string stableMessage(const Diagnostic &diagnostic) {
  llvm::SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  return message.str().split(" at ").first.str();
}

void runFrontend(std::shared_ptr<CompilerInvocation> invocation, FileSystem files,
                 DiagnosticConsumer &errors, std::unique_ptr<ASTConsumer> reader) {
  CompilerInstance compiler(std::move(invocation));
  compiler.setVirtualFileSystem(std::move(files));
  compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
  // A fatal error would stop all later instantiations.
  compiler.getDiagnostics().setFatalsAsError(true);
  ReadAction action(std::move(reader));
  compiler.ExecuteAction(action);
}

} // namespace gpurepro::reducer
