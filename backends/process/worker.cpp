#include "backends/process/worker.h"

#include <iostream>
#include <unistd.h>

namespace gpurepro {
namespace {

struct Refusal {
  int kind = 0;
  std::string cause;
  std::string nextStep;

  static void fields(auto &self, auto field) {
    field("kind", self.kind);
    field("cause", self.cause);
    field("next_step", self.nextStep);
  }
};

Expected<json::Value> dispatch(const std::vector<Handler> &handlers, StringRef line) {
  auto [operation, request] = line.split(' ');
  for (const Handler &handler : handlers)
    if (handler.operation == operation)
      return handler.answer(TRY(json::parse(request)));
  return failed("the worker has no operation '" + operation.str() + "'", "rebuild gpurepro");
}

} // namespace

Expected<Workers::Running> Workers::take(const WorkerSpec &spec) {
  {
    std::lock_guard guard(mutex);
    if (auto found = idle.find(spec); found != idle.end())
      return std::move(idle.extract(found).mapped());
  }
  ScratchFolder folder = TRY(ScratchFolder::create());
  Path program = helperProgram(spec.program);
  Sandbox sandbox = {isolation, spec.readable};
  sandbox.readable.push_back(program.parent_path());
  auto conversation = TRY(Conversation::start(
      {.argv = {program}, .folder = folder.path(), .limits = limits, .sandbox = sandbox}));
  return Running{std::move(folder), std::move(conversation)};
}

// A request is "OPERATION JSON". An answer is "+JSON" for a reply, or "-JSON" for a Refusal.
Expected<json::Value> Workers::send(const WorkerSpec &spec, StringRef operation,
                                    const json::Value &request) {
  Running worker = TRY(take(spec));
  std::string answer =
      TRY(worker.conversation->ask(operation.str() + " " + printJson(request), limits.seconds));
  {
    std::lock_guard guard(mutex);
    idle.emplace(spec, std::move(worker));
  }
  StringRef body = StringRef(answer).drop_front();
  if (answer.starts_with('+'))
    return parseJsonValue(body);
  Refusal refusal = TRY(parseJson<Refusal>(body));
  return raise({static_cast<ProblemKind>(refusal.kind), refusal.cause, refusal.nextStep});
}

int serve(const std::vector<Handler> &handlers) {
  // Whatever a library prints must not be taken for an answer.
  llvm::raw_fd_ostream answers(::dup(STDOUT_FILENO), /*shouldClose=*/true);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line); answers.flush()) {
    Expected<json::Value> reply = dispatch(handlers, line);
    if (reply) {
      answers << '+' << *reply << '\n';
      continue;
    }
    Problem problem = toProblem(reply.takeError());
    answers << '-'
            << toJson(Refusal{static_cast<int>(problem.kind), problem.cause, problem.nextStep})
            << '\n';
  }
  return 0;
}

} // namespace gpurepro
