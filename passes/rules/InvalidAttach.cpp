#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

namespace umguard {

bool checkAttach(Machine &M, const State &S, const Value &Pointer,
                 AttachRequest Request) {
  const Targets All = M.Mem.targets(S, Pointer);
  Request.Memory =
      Pointer.isNull() ? MemoryKind::Device : M.Mem.memoryKind(S, Pointer);
  std::vector<Note> Notes;
  if (const Value *Only = All.only();
      Only && Request.Memory != MemoryKind::Unknown) {
    Request.AllocationSize = S.Path.constant(M.Mem.object(S, Only->Base).Size);
    Notes.push_back(allocationNote(M, Only->Base));
    if (Request.AllocationSize && Request.Length.value_or(0) != 0)
      Notes.back().Message +=
          ", with " + std::to_string(*Request.AllocationSize) + " bytes";
  }
  const std::optional<std::string_view> Error =
      attachError(Request, M.platform());
  if (Error)
    M.Log.report(Rule::InvalidAttach, M.Stack.here(),
                 "this attach fails: " + std::string(*Error), std::move(Notes));
  return !Error;
}

} // namespace umguard
