#include "passes/frontend/parse/Preamble.h"

#include <map>
#include <mutex>
#include <optional>

namespace umguard::frontend {
namespace {

struct PreambleSlot {
  std::mutex Lock;
  std::optional<Preamble> Built;
};

PreambleSlot &slotFor(const std::string &Key) {
  static std::mutex Lock;
  static std::map<std::string, PreambleSlot> Slots;
  const std::lock_guard Guard(Lock);
  return Slots[Key];
}

} // namespace

Preamble getPreamble(const CompileCommand &Command, const ParseTarget &Target,
                     FileStore &Files, Cache &Stored) {
  ParseJob Job;
  Job.Arguments = preambleArguments(Command, Target);
  Job.Compiled = Target.Compiled;
  const std::string Key = Cache::key(Job.Arguments);
  PreambleSlot &Slot = slotFor(Key);
  const std::lock_guard Guard(Slot.Lock);
  if (Slot.Built && Files.isCurrent(Slot.Built->Precompiled.Inputs))
    return *Slot.Built;

  Preamble &Built = Slot.Built.emplace();
  if (std::optional<Artifact> Cached = Stored.load(Key, Files)) {
    Built.Precompiled = std::move(*Cached);
    return Built;
  }
  ParseResult Result = runStage(
      precompile, Job, *makeFileView(Files, Built.Precompiled.Inputs, "", {}));
  if (Result.Errors.empty()) {
    Built.Precompiled.setData(Result.Output);
    Stored.store(Key, Built.Precompiled);
  } else {
    Built.Failure = std::move(Result);
  }
  return Built;
}

} // namespace umguard::frontend
