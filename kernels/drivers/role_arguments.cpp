#include "kernels/drivers/role_arguments.h"

#include "llvm/ADT/STLExtras.h"

namespace gpurepro {

std::optional<std::string> argumentValue(const Strings &args, StringRef name) {
  for (StringRef argument : llvm::reverse(args))
    if (argument.consume_front(name) && argument.consume_front("="))
      return argument.str();
  return std::nullopt;
}

Error checkArguments(const Command &command, std::initializer_list<StringRef> known) {
  for (StringRef argument : command.args)
    if (llvm::none_of(known, [&](StringRef form) {
          return form.ends_with("=") ? argument.starts_with(form) : argument == form;
        }))
      return unavailable("gpurepro's " + spell(command.role) + " takes no argument " +
                         abbreviate(printable(argument), 80));
  return Error::success();
}

Expected<Path> argumentPath(const Workspace &workspace, const Command &command, StringRef name) {
  std::string file = argumentValue(command.args, name).value_or("");
  Path path = realPath(workspace.folder / file);
  if (!isInside(path, realPath(workspace.folder)) || !isFile(path))
    return unavailable(name.str() + "= does not name one of the case's files");
  return path;
}

Expected<std::string> readArgumentFile(const Workspace &workspace, const Command &command,
                                       StringRef name) {
  return readFile(TRY(argumentPath(workspace, command, name)));
}

Strings archsOf(const Command &command) {
  return splitList(argumentValue(command.args, "--arch").value_or(""), ',');
}

Expected<Architecture> caseArchitecture(StringRef name) {
  Expected<Architecture> arch = Architecture::parse(name);
  return arch ? std::move(arch) : unavailable(toProblem(arch.takeError()).cause);
}

StringRef inputText(const Command &command, const Job &job) {
  auto found = job.files.find(argumentValue(command.args, "--input").value_or(""));
  return found == job.files.end() ? StringRef() : StringRef(found->second);
}

} // namespace gpurepro
