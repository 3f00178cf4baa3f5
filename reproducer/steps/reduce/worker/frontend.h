// Runs Clang's parser on text that another compiler preprocessed.
#pragma once

#include "reproducer/steps/reduce/source/syntax.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace clang {
class ASTConsumer;
class CompilerInvocation;
class Diagnostic;
class DiagnosticConsumer;
} // namespace clang

namespace gpurepro::reducer {

/// What must come before the prelude for Clang to read GCC's and nvcc's text.
std::string shims();
/// Rewrites what only GCC knows in terms of the shims. Every other byte stays in its place.
std::string withoutGccBuiltins(std::string text);

using FileSystem = llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>;
/// Holds `text` as the one file, which must outlive it.
FileSystem fileSystemOf(StringRef text);

enum class Side { Host, Device };
std::shared_ptr<clang::CompilerInvocation> invocationFor(const Dialect &dialect, Side side);

/// The message without what changes with every edit, such as a lambda's position.
std::string stableMessage(const clang::Diagnostic &diagnostic);

void runFrontend(std::shared_ptr<clang::CompilerInvocation> invocation, FileSystem files,
                 clang::DiagnosticConsumer &errors, std::unique_ptr<clang::ASTConsumer> reader);

} // namespace gpurepro::reducer
