#include "passes/analysis/events/GpuWork.h"

#include "passes/analysis/events/LaunchedAccesses.h"

namespace umguard {

WorkTag WorkTable::intern(ContextId CallPath, WorkRecord Record) {
  Digest Key(CallPath, Record.Thread, Record.Stream.must(),
             Record.What.DoneByCustom, Record.What.Function,
             std::hash<std::string>()(Record.What.Name));
  for (const Value &Argument : Record.What.Arguments)
    Key.add(Argument.Base);
  for (const DeviceUse &Use : Record.What.Uses)
    Key.add(Digest(Use.Object, Use.Writes, Use.Begin.value_or(-1),
                   Use.End.value_or(-1),
                   Use.Exact ? Use.Exact->digest() : Digest()));
  auto [Known, Added] = Tags.try_emplace(Key.key(), Records.size());
  if (Added)
    Records.push_back(std::move(Record));
  return Known->second;
}

} // namespace umguard
