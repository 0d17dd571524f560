#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

/// `S` is null if the work belongs to another thread.
static void report(Machine &M, const State *S, const Touch &T, WorkTag Tag,
                   HandleId Stream, bool Certain) {
  const WorkRecord &Record = M.Works[Tag];
  const std::string Work = quoted(Record.What.Name);
  // Which of several buffers goes with which of several streams is a guess.
  if (T.Attached.Kind == AttachKind::Single)
    Certain &= !T.Vague && !Record.VagueStream;
  if (!Certain || !T.Certain) {
    M.Log.suspect(Rule::HostAccessWhileGpuActive, T.At,
                  describe(M, T) + ", and whether " + Work +
                      " may own that memory then could not be decided");
    return;
  }
  M.Trace.noteConflict(T.Event, Tag, !S);
  if (!M.Log.isNew(Rule::HostAccessWhileGpuActive, T.At))
    return;

  const std::string Name = describe(M, T.Object);
  std::vector<Note> Notes{allocationNote(M, T.Object)};
  if (S && M.Mem.object(*S, T.Object).AttachedAt) {
    std::string Text = "it is attached here, to " +
                       (T.Attached.Kind == AttachKind::Single
                            ? describeStream(M, T.Attached.Owner)
                        : T.Attached.Kind == AttachKind::Host ? "the host"
                                                              : "all streams");
    if (T.Attached.Kind != AttachKind::Global && T.Attached.Owner != Stream)
      Text += ", but that takes effect only once the stream is synchronised";
    Notes.push_back(M.Log.note(M.Mem.object(*S, T.Object).AttachedAt, Text));
  }
  addLaunchNotes(M, S, Tag, Stream, Notes);
  if (Record.What.Bounded &&
      llvm::none_of(Record.What.Uses, [&](const DeviceUse &Use) {
        // It would puzzle if the kernel used a sibling of the same name.
        return describe(M, Use.Object) == Name;
      }))
    Notes.push_back(M.Log.note(
        Record.At, Work + " never touches " + Name +
                       ", but without concurrent access it owns all managed "
                       "memory that is visible to its stream"));
  blameWork(M,
            M.Log.report(Rule::HostAccessWhileGpuActive, T.At,
                         describe(M, T) + " while " + Work + " may be running",
                         std::move(Notes)),
            Tag, S != nullptr);
}

void checkOwnership(Machine &M, const State &S, const Touch &T,
                    const Targets &All) {
  const ManagedMemory Memory = M.Mem.managed(T.Object);
  const Work *Blocker = S.gpu().blocker(Memory);
  if (!Blocker)
    return;
  const bool Certain =
      Blocker->IsPending.must() &&
      (All.Exact || llvm::all_of(All.Addresses, [&](const Value &Address) {
         return S.gpu().blocker(M.Mem.managed(Address.Base)) != nullptr;
       }));
  // Work that touches the memory makes the most convincing story.
  const Work *Shown = Blocker;
  for (const Work &W : S.gpu().pending()) {
    if (!S.gpu().blocks(W, Memory))
      continue;
    if (Certain && T.Certain)
      M.Trace.noteConflict(T.Event, W.Tag,
                           M.Works[W.Tag].Thread != M.Threads.Current &&
                               (M.Threads.Current || !S.Now->Running.empty()));
    if (W.IsPending.must() &&
        llvm::any_of(M.Works[W.Tag].What.Uses, [&](const DeviceUse &Use) {
          return Use.Object == T.Object;
        }))
      Shown = &W;
  }
  report(M, &S, T, Shown->Tag, Shown->On.Id, Certain);
}

void checkConcurrentOwnership(Machine &M, const Touch &T, WorkTag Tag,
                              HandleId Stream) {
  if (T.Attached.Kind == AttachKind::Global || T.Attached.Owner == Stream)
    report(M, nullptr, T, Tag, Stream, /*Certain=*/true);
}

} // namespace umguard
