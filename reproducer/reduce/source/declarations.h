// The namespace-level declarations of preprocessed C++, and which of them need which, by name.
// Names over-approximate what is needed, and a cut that drops too much only costs a failed test.
#pragma once

#include "reproducer/reduce/text/statements.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace gpurepro::reducer {

class Declarations {
public:
  using Id = uint32_t;
  enum class Lookup {
    Anywhere,
    /// A name is looked for only in the outermost namespaces that could hold it. That keeps a
    /// variable called `count` from bringing in `thrust::count`, and with it all of Thrust.
    ByLibrary,
  };

  /// Keeps a view of `text`.
  Declarations(StringRef text, Lookup lookup);

  const Tokens &tokens() const { return source; }
  size_t size() const { return declarations.size(); }
  Run runOf(Id id) const { return declarations[id].run; }
  std::optional<Id> at(size_t offset) const;
  /// Those that nothing else names, and kernels, which need no caller.
  std::vector<Id> roots() const;
  bool isKernel(Id id) const;
  bool isNamespace(Id id) const { return declarations[id].kind != Kind::Plain; }
  /// Those that another text names.
  std::vector<Id> namedBy(const Tokens &other) const;

  /// `wanted`, and all that they need, in order, less those that are `elsewhere`.
  std::string cut(std::vector<Id> wanted, llvm::function_ref<bool(Id)> elsewhere = {}) const;

private:
  enum class Kind { Plain, Opener, Closer };
  struct Declaration {
    Run run;
    Kind kind = Kind::Plain;
    /// The outermost namespace around it.
    StringRef library;
    /// The opener of the block around it, and for an opener, its closer.
    std::optional<Id> parent;
    Id closer = 0;
    bool introducesClass = false;
    /// A further overload or specialization matters only where this class does: `hash<string>`.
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
  /// What comes with any use of a namespace, such as its using-directives; "" is the global one.
  llvm::DenseMap<StringRef, llvm::SmallVector<Id, 1>> byNamespace;
  /// By the class that they take.
  llvm::DenseMap<Id, llvm::SmallVector<Id, 1>> operators;
  llvm::DenseSet<StringRef> namespaces;
};

} // namespace gpurepro::reducer
