#include "reproducer/steps/reduce/source/declarations.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <algorithm>

namespace gpurepro::reducer {
namespace {

/// The `{` of the namespace or `extern "C"` block that begins at `first`.
std::optional<size_t> blockBrace(const Tokens &tokens, size_t first) {
  size_t index = first + (tokens[first] == "inline");
  if (tokens[index] == "namespace")
    while (index < tokens.size() && !llvm::is_contained({"{", "=", ";"}, tokens[index]))
      index = tokens.next(index);
  else if (tokens[index] == "extern" && tokens.is(index + 1, TokenKind::Literal))
    index += 2;
  else
    return std::nullopt;
  return tokens[index] == "{" && tokens.opens(index) ? std::optional(index) : std::nullopt;
}

bool isMemberAccess(const Tokens &tokens, size_t name) {
  if (tokens[name - 1] == ".")
    return tokens[name - 2] != ".";
  // `->` may also introduce a trailing return type.
  return tokens[name - 1] == "->" && tokens.isWord(name - 2) &&
         !llvm::is_contained({"const", "noexcept", "mutable"}, tokens[name - 2]);
}

bool holds(const Tokens &tokens, Run run, StringRef word) {
  return llvm::any_of(llvm::seq(run.first, run.end),
                      [&](size_t index) { return tokens[index] == word; });
}

} // namespace

Declarations::Declarations(StringRef text, Lookup lookup) : source(text), lookup(lookup) {
  std::optional<Id> block;
  for (size_t index = 0; index < source.size();) {
    size_t limit = block ? source.at(runOf(*block).end - 1).partner : source.size();
    if (index < limit) {
      index = blockBrace(source, index) ? readOpener(index, block) : readPlain(index, limit, block);
      continue;
    }
    declarations[*block].closer = size();
    declarations.push_back({{index, index + 1}, Kind::Closer});
    block = declarations[*block].parent;
    ++index;
  }
}

StringRef Declarations::nameOfBlock(std::optional<Id> block) const {
  for (; block; block = declarations[*block].parent) {
    size_t keyword = runOf(*block).first;
    if (source[keyword] == "namespace" && source.isWord(keyword + 1))
      return source[keyword + 1];
  }
  return "";
}

size_t Declarations::readOpener(size_t first, std::optional<Id> &block) {
  Id id = size();
  Run run = {first, *blockBrace(source, first) + 1};
  declarations.push_back({run, Kind::Opener, block ? declarations[*block].library : "", block});
  block = id;
  StringRef &library = declarations.back().library;
  StringRef outer = library;
  if (library.empty())
    library = nameOfBlock(id);
  for (size_t index = first + 1; index + 1 < run.end; index = source.next(index)) {
    if (!source.isWord(index) || source[index] == "namespace" || source[index + 1] == "(")
      continue;
    namespaces.insert(source[index]);
    // Naming a namespace keeps only its first block, which is enough to declare it.
    auto &known = byName[source[index]];
    if (llvm::none_of(known, [&](Id other) {
          return declarations[other].kind == Kind::Opener &&
                 (outer.empty() ? !declarations[other].parent
                                : nameOfBlock(declarations[other].parent) ==
                                      nameOfBlock(declarations[id].parent));
        }))
      known.push_back(id);
  }
  return run.end;
}

std::optional<Declarations::Id> Declarations::latestClass(Run run, StringRef library) const {
  // Count only classes that are themselves a parameter or argument. In `typename
  // enable_if<is_empty<T>::value>::type`, the declaration matters even if `is_empty` is unused.
  std::optional<Id> latest;
  size_t start = declarations.back().run.first;
  Run head = {start, closingAngle(source, start + 1).value_or(start)};
  for (size_t index = run.first + 1; index < run.end; index = source.next(index)) {
    size_t name = index;
    index = closingAngle(source, name + 1).value_or(name);
    if (source[name] == "=")
      break;
    if (source[index + 1] == "::" || !source.isWord(name) || holds(source, head, source[name]))
      continue;
    size_t first = name;
    while (source[first - 1] == "::" && namespaces.contains(source[first - 2]))
      first -= 2;
    visitNamed(source, {first, name + 1}, library, [&](Id id) {
      if (declarations[id].introducesClass && id > latest)
        latest = id;
    });
  }
  return latest;
}

bool Declarations::isDeclared(StringRef name, std::optional<Id> block) const {
  auto found = byName.find(name);
  StringRef space = nameOfBlock(block);
  return found != byName.end() && llvm::any_of(found->second, [&](Id other) {
           return nameOfBlock(declarations[other].parent) == space &&
                  declarations[other].library == declarations.back().library;
         });
}

size_t Declarations::readPlain(size_t first, size_t limit, std::optional<Id> block) {
  size_t head = first;
  while (head + 1 < limit && source.is(head, TokenKind::Directive) && isPrefixPragma(source[head]))
    ++head;
  Statement statement = readStatement(source, head, limit);
  Id id = size();
  Declaration &added = declarations.emplace_back(Declaration{
      {first, statement.run.end}, Kind::Plain, block ? declarations[*block].library : "", block});
  std::optional<Id> subject = latestClass(statement.subjects, added.library);
  bool isLibrary = lookup == Lookup::ByLibrary;

  if (source.is(head, TokenKind::Directive)) {
    if (isLastingPragma(source[head]) || !isLibrary)
      byNamespace[nameOfBlock(block)].push_back(id);
  } else if (source[head] == "extern" && source[head + 1] == "template") {
    // An explicit instantiation declaration only saves compile time, so it is never kept.
  } else if (statement.qualifier && source[head] != "using" &&
             !namespaces.contains(source[*statement.qualifier])) {
    byName[source[*statement.qualifier]].push_back(id);
  } else if (statement.isOperator && statement.names.empty()) {
    // Drop a library's fully generic operators: they are seldom used and pull in most of it.
    if (subject || !isLibrary)
      (subject ? operators[*subject] : byNamespace[nameOfBlock(block)]).push_back(id);
  } else if (source[head] == "using" && source[head + 1] == "namespace") {
    byNamespace[nameOfBlock(block)].push_back(id);
  } else {
    for (size_t name : statement.names) {
      bool isFirst = !isDeclared(source[name], block);
      added.introducesClass |= isFirst && statement.isType && source[head] != "typedef";
      if (!isFirst && isLibrary)
        added.subject = subject;
      byName[source[name]].push_back(id);
    }
  }
  return statement.run.end;
}

void Declarations::visitNamed(const Tokens &text, Run run, llvm::ArrayRef<StringRef> libraries,
                              Visitor visit) const {
  StringRef outermost;
  for (size_t index = run.first; index < run.end; ++index) {
    if (!text.isWord(index) || isMemberAccess(text, index))
      continue;
    if (text[index - 1] != "::" || !namespaces.contains(text[index - 2]))
      outermost = text[index];
    auto found = byName.find(text[index]);
    if (found == byName.end())
      continue;
    for (Id id : found->second) {
      StringRef library = declarations[id].library;
      if (lookup == Lookup::Anywhere || library.empty() || library == outermost ||
          llvm::is_contained(libraries, library))
        visit(id);
    }
  }
}

std::vector<Declarations::Id> Declarations::namedBy(const Tokens &other) const {
  // The namespaces that using-directives and namespace aliases make visible.
  std::vector<StringRef> opened;
  for (size_t index = 0; index < other.size(); ++index)
    if (other[index] == "namespace") {
      size_t name = index + (other[index + 2] == "=" ? 3 : 1);
      opened.push_back(other[name + (other[name] == "::")]);
    }
  std::vector<Id> named;
  visitNamed(other, {0, other.size()}, opened, [&](Id id) { named.push_back(id); });
  return named;
}

std::string Declarations::cut(std::vector<Id> wanted) const {
  llvm::BitVector seen(size()), kept(size());
  llvm::DenseMap<Id, llvm::SmallVector<Id, 1>> waiting;
  auto want = [&](Id id) {
    if (seen[id])
      return;
    seen.set(id);
    std::optional<Id> subject = declarations[id].subject;
    if (subject && !kept[*subject])
      waiting[*subject].push_back(id);
    else
      wanted.push_back(id);
  };
  llvm::for_each(std::exchange(wanted, {}), want);
  llvm::for_each(byNamespace.lookup(""), want);
  while (!wanted.empty()) {
    Id id = wanted.back();
    wanted.pop_back();
    kept.set(id);
    llvm::append_range(wanted, waiting.lookup(id));
    llvm::for_each(operators.lookup(id), want);
    const Declaration &declaration = declarations[id];
    visitNamed(source, declaration.run, declaration.library, want);
    if (declaration.parent)
      want(*declaration.parent);
    if (declaration.kind != Kind::Opener)
      continue;
    want(declaration.closer);
    for (Id companion : byNamespace.lookup(nameOfBlock(id)))
      if (declarations[companion].library == declaration.library)
        want(companion);
  }
  std::string text;
  for (Id id : kept.set_bits())

    (text += source.slice(runOf(id).first, runOf(id).end)) += '\n';
  return text;
}

std::optional<Declarations::Id> Declarations::at(size_t offset) const {
  size_t token = source.indexAt(offset);
  auto found = std::ranges::upper_bound(declarations, token, {},
                                        [](const Declaration &one) { return one.run.end; });
  if (found == declarations.end() || found->kind != Kind::Plain)
    return std::nullopt;
  return found - declarations.begin();
}

bool Declarations::isKernel(Id id) const { return holds(source, runOf(id), "__global__"); }

std::vector<Declarations::Id> Declarations::roots() const {
  llvm::BitVector named(size());
  for (Id id = 0; id < size(); ++id)
    visitNamed(source, runOf(id), {}, [&](Id other) {
      // Count only uses by later declarations, or overloads and prototypes would keep each other.
      if (other < id)
        named.set(other);
    });
  std::vector<Id> found;
  for (Id id = 0; id < size(); ++id)
    if (declarations[id].kind == Kind::Plain && (!named[id] || isKernel(id)))
      found.push_back(id);
  return found;
}

} // namespace gpurepro::reducer
