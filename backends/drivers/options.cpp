#include "backends/drivers/flag_table.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpurepro {
namespace {

bool fits(const FlagTable::Spelling &spelling, StringRef word) {
  if (!word.consume_front(spelling.text))
    return false;
  switch (spelling.row.form) {
  case FlagForm::Bare:
    return word.empty();
  case FlagForm::Value:
    return word.empty() || word.starts_with("=");
  case FlagForm::Switch:
    return !word.contains('=');
  default:
    return true;
  }
}

const FlagTable::Spelling *findSpelling(const FlagTable &table, StringRef word) {
  auto found = llvm::find_if(table.spellings, [&](const auto &row) { return fits(row, word); });
  return found == table.spellings.end() ? nullptr : &*found;
}

} // namespace

FlagTable::FlagTable(std::initializer_list<FlagRow> rows) {
  for (const FlagRow &row : rows)
    for (StringRef flag : llvm::split(row.flags, ' '))
      for (StringRef text : llvm::split(flag, '|'))
        spellings.push_back({text, flag.split('|').first, row});
  std::ranges::stable_sort(spellings, std::greater(),
                           [](const auto &row) { return row.text.size(); });
}

std::vector<Option> parseOptions(const FlagTable &table, const Strings &args) {
  std::vector<Option> options;
  for (size_t index = 0; index < args.size(); ++index) {
    StringRef word = args[index];
    Option &option = options.emplace_back(Option{.words = {word.str()}});
    if (word.starts_with("@")) {
      option = {FlagKind::ResponseFile, "@", word.drop_front().str(), option.words};
    } else if (!word.starts_with("-")) {
      option.kind = FlagKind::Input;
      option.value = word;
    } else if (const FlagTable::Spelling *spelling = findSpelling(table, word)) {
      FlagForm form = spelling->row.form;
      StringRef rest = word.drop_front(spelling->text.size());
      bool takesNext = rest.empty() && (form == FlagForm::Value || form == FlagForm::Short);
      if (takesNext && index + 1 < args.size())
        rest = option.words.emplace_back(args[++index]);
      else
        rest.consume_front("=");
      option.kind = spelling->row.kind;
      option.name = spelling->name;
      option.value = rest;
    } else {
      option.name = word.split('=').first;
      option.value = word.split('=').second;
    }
  }
  return options;
}

const FlagTable &forwardedFlags(const FlagTable &table, const Option &option) {
  return findSpelling(table, option.words[0])->row.forwardsTo();
}

std::vector<Option> parseOptions(const Command &command) {
  return parseOptions(flagsOf(command.role), command.args);
}

Command makeCommand(Role role, const std::vector<Option> &options) {
  Command command = {role};
  for (const Option &option : options)
    llvm::append_range(command.args, option.words);
  return command;
}

Option withValue(const Option &option, const std::string &value) {
  Option changed = option;
  std::string &last = changed.words.back();
  last.replace(last.size() - option.value.size(), option.value.size(), value);
  changed.value = value;
  return changed;
}

std::optional<Option> findOption(const Command &command, FlagKind kind) {
  std::optional<Option> last;
  for (const Option &option : parseOptions(command))
    if (option.kind == kind)
      last = option;
  return last;
}

Command without(const Command &command, std::initializer_list<FlagKind> kinds) {
  std::vector<Option> options = parseOptions(command);
  std::erase_if(options,
                [&](const Option &option) { return llvm::is_contained(kinds, option.kind); });
  return makeCommand(command.role, options);
}

Command withFlags(Command command, const Strings &flags) {
  llvm::append_range(command.args, flags);
  return command;
}

} // namespace gpurepro
