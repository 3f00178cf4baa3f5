#include "reproducer/steps/reduce/ir/ir_passes.h"

#include "backends/support/regex.h"
#include "reproducer/steps/reduce/text/entities.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace gpurepro::reducer {
namespace {

/// Visits each `@global`, `%local`, `!node`, `#group` and `$comdat`, including the sigil.
void visitNames(StringRef text, llvm::function_ref<void(StringRef)> visit) {
  for (size_t at = text.find_first_of("@%!#$"); at < text.size();) {
    StringRef rest = text.substr(at + 1);
    size_t length = rest.starts_with("\"")
                        ? rest.find('"', 1) + 1
                        : rest.take_while([](char letter) {
                                return llvm::isAlnum(letter) || StringRef("_.$-").contains(letter);
                              })
                              .size();
    if (length > 0)
      visit(text.substr(at, length + 1));
    at = text.find_first_of("@%!#$", at + length + 1);
  }
}

StringRef firstName(StringRef text) {
  StringRef first;
  visitNames(text, [&](StringRef name) { first = first.empty() ? name : first; });
  return first;
}

bool isDefinition(StringRef item) { return item.starts_with("define "); }

/// Splits a module into top-level lines and whole function definitions, skipping comments.
std::vector<StringRef> itemsOf(StringRef text) {
  std::vector<StringRef> items;
  while (!(text = text.ltrim()).empty()) {
    size_t end =
        isDefinition(text) ? std::min(text.size() - 2, text.find("\n}")) + 2 : text.find('\n');
    if (!text.starts_with(";"))
      items.push_back(text.take_front(end));
    text = text.substr(end);
  }
  return items;
}

StringRef nameOf(StringRef item) {
  bool isFunction = isDefinition(item) || item.starts_with("declare ");
  return firstName(item.split('\n').first.substr(isFunction ? item.find('@') : 0));
}

std::string declarationOf(StringRef definition) {
  static const LazyRE2 onlyForBodies = {
      R"( (?:internal|private|linkonce\w*|weak\w*|available_externally)\b| comdat\b.*| )"
      R"((?:section "|personality |prefix |prologue |![a-z_.]+ !).*|\s*\{\s*$)"};
  std::string head = "declare" + definition.split('\n').first.drop_front(strlen("define")).str();
  RE2::GlobalReplace(&head, *onlyForBodies, "");
  return head;
}

/// Drops dead nodes from named metadata, such as the per-function list `!nvvm.annotations`.
std::string withoutNodesOf(StringRef list, const llvm::StringSet<> &deadNodes) {
  auto [name, nodes] = list.split(" = ");
  Strings kept;
  visitNames(nodes, [&](StringRef node) {
    if (!deadNodes.contains(node))
      kept.push_back(node.str());
  });
  return name.str() + " = !{" + llvm::join(kept, ", ") + "}";
}

bool isNamedMetadata(StringRef item) {
  return item.starts_with("!") && item.size() > 1 && !llvm::isDigit(item[1]);
}

/// Turns the functions in `emptied` into declarations, and drops whatever becomes unreferenced.
std::string cut(StringRef module, const llvm::StringSet<> &emptied) {
  std::vector<StringRef> items = itemsOf(module);
  llvm::StringSet<> deadNodes;
  for (StringRef item : items)
    if (item.starts_with("!"))
      visitNames(item, [&](StringRef name) {
        if (emptied.contains(name))
          deadNodes.insert(nameOf(item));
      });
  std::string text;
  Entities entities;
  llvm::BitVector roots;
  for (StringRef item : items) {
    std::string edited = isNamedMetadata(item) ? withoutNodesOf(item, deadNodes)
                         : isDefinition(item) && emptied.contains(nameOf(item))
                             ? declarationOf(item)
                             : item.str();
    entities.add(text.size(), text.size() + edited.size());
    entities.define(nameOf(item));
    visitNames(edited, [&](StringRef name) { entities.use(name); });
    if (StringRef(edited).split('\n').first.contains(" comdat"))
      entities.use("$" + nameOf(item).drop_front().str());
    roots.push_back(isDefinition(edited) || isNamedMetadata(item) || item.starts_with("target ") ||
                    item.starts_with("module asm"));
    text += edited + "\n";
  }
  return entities.keepOnly(text, entities.reach(roots));
}

Strings definedFunctions(StringRef module) {
  Strings names;
  for (StringRef item : itemsOf(module))
    if (isDefinition(item))
      names.push_back(nameOf(item).str());
  return names;
}

Expected<EditSet> offerBodies(const Job &job) {
  Strings functions = definedFunctions(sourceText(job));
  return EditSet{functions.size() > 1 ? functions.size() : 0,
                 [=](const Choice &chosen) -> Candidate {
                   llvm::StringSet<> emptied;
                   for (size_t index : chosen)
                     emptied.insert(functions[index]);
                   return withText(job, job.source, cut(sourceText(job), emptied));
                 }};
}

// clang-format off
const LazyRE2 decorations[] = {
    {R"((?m),? ![a-z][\w.]* !\d+|^\s*(?:#dbg_|(?:tail )?call void @llvm\.dbg\.).*|^!llvm\.dbg\.cu .*)"},
    {R"((?m)^!llvm\.(?:ident|module\.flags|errno\.tbaa) .*)"},
    {R"((?m)^![a-z].*)"},
    {R"((?m)^attributes #.*| #\d+\b)"},
    {R"( (?:noundef|nonnull|noalias|nocapture|nofree|readonly|readnone|writeonly|dso_local|protected|)"
     R"(hidden|(?:local_)?unnamed_addr|inbounds|nsw|nuw|nneg|contract|disjoint|samesign)\b|)"
     R"( (?:captures|range|dereferenceable\w*|nofpclass)\([^()]*\))"},
    {R"((?m)^target datalayout.*)"},
};
// clang-format on

Expected<EditSet> offerDecorations(const Job &job) {
  return EditSet{std::size(decorations), [=](const Choice &chosen) -> Candidate {
                   std::string text = sourceText(job);
                   for (size_t index : chosen)
                     RE2::GlobalReplace(&text, *decorations[index], "");
                   return withText(job, job.source, cut(text, {}));
                 }};
}

/// Names the numbered values. Numbers must be consecutive, which would forbid any removal.
std::string withNames(StringRef module) {
  static const LazyRE2 value = {R"(%(\d+)\b)"}, label = {R"((?m)^(\d+):)"};
  std::string text;
  for (StringRef item : itemsOf(module)) {
    auto [head, body] = item.split('\n');
    text += head.str() + "\n";
    if (!isDefinition(item))
      continue;
    // The entry block has the first number after the parameters'.
    if (body.starts_with(" "))
      text += std::to_string(allGroups(head, *value).size()) + ":\n";
    text += body.str() + "\n";
  }
  RE2::GlobalReplace(&text, *value, "%v\\1");
  RE2::GlobalReplace(&text, *label, "v\\1:");
  return text;
}

bool isRemovable(StringRef line) {
  static const LazyRE2 instruction = {R"(^\s+(?:%\S+ = |store |fence |(?:\w*tail )?call ))"};
  return occurs(line, *instruction) && !line.contains("invoke ") && !line.contains("pad ");
}

/// Returns the value that replaces the uses of a removed instruction.
using StandIn = std::string (*)(StringRef line);

std::string undefined(StringRef) { return "undef"; }

std::string firstOperand(StringRef line) {
  static const LazyRE2 arithmetic = {
      R"(= (?:f?(?:add|sub|mul)|[suf](?:div|rem)|and|or|xor|shl|[al]shr) [^%]*(%[-\w.$]+), )"};
  std::string operand = firstGroup(line, *arithmetic);
  return operand.empty() ? "undef" : operand;
}

std::string withoutInstructions(StringRef function, StandIn standIn,
                                llvm::function_ref<bool()> drops) {
  std::string kept;
  llvm::StringMap<std::string> removed;
  for (StringRef line : splitLines(function)) {
    if (!isRemovable(line) || !drops()) {
      kept += line.str() + "\n";
    } else if (line.ltrim().starts_with("%")) {
      std::string other = standIn(line);
      std::string resolved = removed.contains(other) ? removed.at(other) : other;
      removed[firstName(line)] = resolved;
    }
  }
  std::string text;
  const char *done = kept.data();
  visitNames(kept, [&](StringRef name) {
    if (removed.contains(name))
      text.append(std::exchange(done, name.end()), name.begin()).append(removed.at(name));
  });
  return text + done;
}

Expected<EditSet> offerInstructions(StandIn standIn, const Job &job) {
  std::string named = withNames(sourceText(job));
  return EditSet{static_cast<size_t>(llvm::count_if(splitLines(named), isRemovable)),
                 [=](const Choice &chosen) -> Candidate {
                   std::string text;
                   size_t index = 0;
                   for (StringRef item : itemsOf(named))
                     text += withoutInstructions(item, standIn, [&] {
                       return std::ranges::binary_search(chosen, index++);
                     });
                   return withText(job, job.source, cut(text, {}));
                 }};
}

} // namespace

EditSet irShortcuts(const Job &job, const Signature &hint) {
  llvm::StringSet<> others(llvm::from_range, definedFunctions(sourceText(job)));
  bool isKnown = others.erase("@" + hint.function) || others.erase("@\"" + hint.function + "\"");
  return alternatives(isKnown, [job, others](size_t) -> Candidate {
    return withText(job, job.source, cut(sourceText(job), others));
  });
}

Passes irPasses() {
  return {keepingOneSlice({Order::Chunks, offerBodies}),
          {Order::Chunks, offerBodies},
          {Order::Chunks, offerDecorations},
          {Order::Chunks, std::bind_front(offerInstructions, undefined)},
          {Order::Chunks, std::bind_front(offerInstructions, firstOperand)}};
}

} // namespace gpurepro::reducer
