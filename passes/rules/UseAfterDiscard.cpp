#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

namespace umguard {

static void report(Machine &M, const State &S, ObjectId Object,
                   const std::string &Action) {
  reportHere(M, Rule::UseAfterDiscard,
             Action + " after its contents were discarded",
             {allocationNote(M, Object),
              M.Log.note(M.Mem.object(S, Object).DiscardedAt,
                         "they are discarded here")});
}

// Any write counts as a refill, since the bytes that a loop or a kernel writes
// are seldom known exactly.

void checkUseAfterDiscard(Machine &M, State &S, const Touch &T) {
  const Range Discarded = M.Mem.object(S, T.Object).Discarded;
  if (Discarded.empty())
    return;
  if (T.Reads && !T.Vague && Discarded.contains(T.Start.low()))
    report(M, S, T.Object, "host reads " + describe(M, T.Object, T.Operand));
  if (T.Writes && !Discarded.intersect(T.Start).empty())
    M.Mem.editObject(S, T.Object).Discarded = Range::none();
}

void checkUseAfterDiscard(Machine &M, State &S, const GpuWork &What,
                          const DeviceUse &Use) {
  const Range Discarded = M.Mem.object(S, Use.Object).Discarded;
  if (Discarded.empty())
    return;
  if (Use.Certain && Use.ReadsFirst && !Use.Vague && Use.Offset &&
      Discarded.contains(Use.Begin.value_or(*Use.Offset)))
    report(M, S, Use.Object,
           quoted(What.Name) + " reads " + describe(M, Use.Object));
  if (Use.Writes)
    M.Mem.editObject(S, Use.Object).Discarded = Range::none();
}

} // namespace umguard
