#include "reproducer/log/failure_json.h"

namespace gpurepro {
namespace {

json::Value textOrNull(StringRef text) { return text.empty() ? nullptr : jsonText(text); }

} // namespace

json::Value contractJson(const Failure &failure) {
  const Signature &signature = failure.signature;
  json::Array dumps;
  for (const Dump &dump : failure.dumps)
    dumps.push_back(json::Object{{"kind", spell(dump.kind)}, {"cut_off", dump.cutOff}});
  json::Object object{
      {"backend", spell(failure.vendor)},
      {"tool", spell(failure.tool)},
      {"driver", toJson(failure.driver)},
      {"kind", spell(signature.kind)},
      {"stage", toJson(signature.stage)},
      {"message", jsonText(failure.message())},
      {"other_errors", toJson(failure.otherErrors)},
      {"line", failure.line},
      {"count", failure.count},
      {"source", textOrNull(failure.source)},
      {"target", textOrNull(failure.target)},
      {"archs", toJson(failure.archs)},
      {"kernel", textOrNull(failure.kernel)},
      {"command", toJson(failure.command)},
      {"skipped_arguments", failure.skippedArguments},
      {"toolchains", toJson(failure.toolchains)},
      {"dumps", std::move(dumps)},
      {"output", jsonText(abbreviate(failure.output, 4096))},
  };
  if (!failure.member.empty())
    object["member"] = jsonText(failure.member);
  return object;
}

json::Object contractJson(const ScanResult &result, Commands commands) {
  json::Array failures;
  json::Array others;
  json::Array listed;
  for (const Failure &failure : result.failures)
    failures.push_back(contractJson(failure));
  for (const OtherFailure &other : result.otherFailures)
    others.push_back(json::Object{{"message", jsonText(other.message)}, {"count", other.count}});
  for (const LoggedCommand &command : result.commands)
    listed.push_back(json::Object{{"argv", toJson(command.argv)},
                                  {"folder", textOrNull(command.folder)},
                                  {"source", textOrNull(command.source)},
                                  {"archs", toJson(command.archs)}});
  json::Object object;
  object["failures"] = std::move(failures);
  object["other_failures"] = std::move(others);
  object["toolchains"] = toJson(result.toolchains);
  object["archs"] = toJson(result.archs);
  object["gpu_objects"] = result.gpuObjects;
  if (commands == Commands::List)
    object["commands"] = std::move(listed);
  return object;
}

json::Value compilationDatabase(const std::vector<LoggedCommand> &commands) {
  json::Array entries;
  for (const LoggedCommand &command : commands)
    if (!command.source.empty())
      entries.push_back(
          json::Object{{"directory", jsonText(command.folder.empty() ? "." : command.folder)},
                       {"file", jsonText(command.source)},
                       {"arguments", toJson(command.argv)}});
  return entries;
}

} // namespace gpurepro
