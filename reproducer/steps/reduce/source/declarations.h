// Splits preprocessed C++ into namespace-level declarations, and links them by the names they use.
//
//   struct A {};  struct B { A a; };  int unused();  __global__ void k(B b) {}
//
// Cutting to `k` follows the names `B` and then `A`, and drops `unused`. No overload is resolved,
// so a cut keeps too much of a library. It needs no parse, so it serves for each test's prelude,
// and for a text that Clang cannot read.
#pragma once

#include "reproducer/steps/reduce/text/statements.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace gpurepro::reducer {

class Declarations {
public:
  using Id = uint32_t;
  enum class Lookup {
    Anywhere,
    /// Looks a name up only in the top-level namespaces that the use can see. A variable called
    /// `count` then does not pull in `thrust::count`, and with it all of Thrust.
    ByLibrary,
  };

  /// `text` must outlive this object.
  Declarations(StringRef text, Lookup lookup);

  const Tokens &tokens() const { return source; }
  size_t size() const { return declarations.size(); }
  Run runOf(Id id) const { return declarations[id].run; }
  std::optional<Id> at(size_t offset) const;
  /// The declarations that no later declaration names, and all kernels.
  std::vector<Id> roots() const;
  bool isKernel(Id id) const;
  bool isNamespace(Id id) const { return declarations[id].kind != Kind::Plain; }
  /// The declarations whose names appear in `other`.
  std::vector<Id> namedBy(const Tokens &other) const;

  /// The text of `wanted` and its dependencies in source order.
  std::string cut(std::vector<Id> wanted) const;

private:
  enum class Kind { Plain, Opener, Closer };
  struct Declaration {
    Run run;
    Kind kind = Kind::Plain;
    /// The outermost enclosing namespace.
    StringRef library;
    /// The opener of the enclosing block. `closer` is set for openers only.
    std::optional<Id> parent;
    Id closer = 0;
    bool introducesClass = false;
    /// A later overload or specialization is kept only if this class is: `hash<string>`.
    std::optional<Id> subject;
  };
  using Visitor = llvm::function_ref<void(Id)>;

  size_t readOpener(size_t first, std::optional<Id> &block);
  size_t readPlain(size_t first, size_t limit, std::optional<Id> block);
  StringRef nameOfBlock(std::optional<Id> block) const;
  std::optional<Id> latestClass(Run run, StringRef library) const;
  bool isDeclared(StringRef name, std::optional<Id> block) const;
  void visitNamed(const Tokens &text, Run run, llvm::ArrayRef<StringRef> libraries,
                  Visitor visit) const;

  Tokens source;
  Lookup lookup;
  std::vector<Declaration> declarations;
  llvm::DenseMap<StringRef, llvm::SmallVector<Id, 1>> byName;
  /// Declarations kept whenever their namespace is, such as using-directives; "" is global.
  llvm::DenseMap<StringRef, llvm::SmallVector<Id, 1>> byNamespace;
  /// Free operators, by the class that they take.
  llvm::DenseMap<Id, llvm::SmallVector<Id, 1>> operators;
  llvm::DenseSet<StringRef> namespaces;
};

} // namespace gpurepro::reducer
