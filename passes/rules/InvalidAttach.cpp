#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

namespace umguard {

bool checkAttach(Machine &M, const State &S, const Value &Pointer,
                 const Value &Length, AttachRequest Request) {
  Request.Length = S.Path.constant(Length);
  const Targets All = M.Mem.targets(S, Pointer);
  Request.Memory =
      Pointer.isNull() ? MemoryKind::Device : M.Mem.memoryKind(S, Pointer);
  std::vector<Note> Notes;
  if (const Value *Only = All.only();
      Only && Request.Memory != MemoryKind::Unknown) {
    const Value Size = M.Mem.object(S, Only->Base).Size;
    Request.AllocationSize = S.Path.constant(Size);
    Notes.push_back(allocationNote(M, Only->Base));
    if (Request.AllocationSize && Request.Length.value_or(0) != 0)
      Notes.back().Message +=
          ", with " + std::to_string(*Request.AllocationSize) + " bytes";
    // As with a count of elements for one of bytes, they differ for any large
    // `n`.
    if (!Request.Length && Length.Is == Value::Affine &&
        Size.Is == Value::Affine && Length.Symbol == Size.Symbol) {
      constexpr std::int64_t Large = 1 << 20;
      Request.Length = (Length.Scale * Large) + Length.Offset;
      Request.AllocationSize = (Size.Scale * Large) + Size.Offset;
    }
  }
  const std::optional<std::string_view> Error =
      attachError(Request, M.platform());
  if (Error && !(Pointer.isNull() && M.Guessing))
    reportHere(M, Rule::InvalidAttach,
               "this attach fails: " + std::string(*Error), std::move(Notes));
  return !Error;
}

} // namespace umguard
