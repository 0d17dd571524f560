#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

void checkStream(Machine &M, const State &S, const GpuWork &What,
                 const DeviceUse &Use, const StreamSet &On) {
  constexpr Rule Id = Rule::WrongStreamAccess;
  const ManagedMemory Memory = M.Mem.managed(Use.Object);
  const ObjectState &Object = M.Mem.object(S, Use.Object);
  if (M.platform().ConcurrentAccess || Object.VagueAttachment ||
      llvm::any_of(On.Streams, [&](const Stream &One) {
        return S.gpu().deviceMayAccess(Memory, One);
      }))
    return;
  const Attachment To = S.gpu().attachment(Memory);
  const bool Single = To.Kind == AttachKind::Single;
  const std::string Subject =
      quoted(What.Name) + " on " + describeStream(M, On.Streams.front().Id);
  std::string Owner = Single ? describeStream(M, To.Owner) : "the host";
  if (Subject.ends_with(Owner))
    Owner = "another stream";
  const std::string Fact =
      describe(M, Use.Object) + ", which is attached to " + Owner;
  if (!Use.Certain || (Use.Vague && Use.Ambiguous) ||
      (Single && (On.Vague || isForeign(To.Owner)))) {
    M.Log.suspect(Id, M.Stack.here(),
                  "whether " + Subject + " touches " + Fact +
                      ", could not be decided");
    return;
  }
  std::vector<Note> Notes{allocationNote(M, Use.Object)};
  if (Object.AttachedAt)
    Notes.push_back(M.Log.note(Object.AttachedAt, "it was last attached here"));
  else
    Notes.front().Message += ", with cudaMemAttachHost";
  reportHere(M, Id, Subject + " touches " + Fact, std::move(Notes));
}

} // namespace umguard
