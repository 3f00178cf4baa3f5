// Workers hold MLIR, LLVM's code generators and Clang, so that neither a stranger's input nor the
// bug being reproduced can take gpurepro down. A request is a struct with JSON `fields` and
//   static constexpr const char *operation = "lower";
//   using Reply = ...;
#pragma once

#include "backends/process/process.h"
#include "backends/support/json.h"

#include <functional>
#include <mutex>

namespace gpurepro {

struct WorkerSpec {
  std::string program;        ///< A helper program's name.
  std::vector<Path> readable; ///< Folders that its requests name, such as a toolchain's.
  auto operator<=>(const WorkerSpec &) const = default;
};

/// Starts workers on demand, one for each concurrent caller, and replaces those that die.
class Workers {
public:
  Workers(Isolation isolation, Limits limits) : isolation(isolation), limits(limits) {}

  /// A handler's error comes back as it was raised; a crash or time-out is `Failed`. Thread-safe.
  template <class Request>
  Expected<typename Request::Reply> call(const WorkerSpec &spec, const Request &request) {
    return fromJson<typename Request::Reply>(TRY(send(spec, Request::operation, toJson(request))));
  }

private:
  struct Running {
    ScratchFolder folder;
    std::unique_ptr<Conversation> conversation;
  };

  Expected<json::Value> send(const WorkerSpec &spec, StringRef operation,
                             const json::Value &request);
  Expected<Running> take(const WorkerSpec &spec);

  Isolation isolation;
  Limits limits;
  std::mutex mutex;
  std::multimap<WorkerSpec, Running> idle;
};

/// One row of a worker's table of operations.
struct Handler {
  StringRef operation;
  std::function<Expected<json::Value>(const json::Value &)> answer;

  template <class Request>
  Handler(Expected<typename Request::Reply> (*handle)(const Request &))
      : operation(Request::operation),
        answer([handle](const json::Value &request) -> Expected<json::Value> {
          Request parsed = TRY(fromJson<Request>(request));
          return toJson(TRY(handle(parsed)));
        }) {}
};

/// A worker's `main`: answers requests until its input ends.
int serve(const std::vector<Handler> &handlers);

} // namespace gpurepro
