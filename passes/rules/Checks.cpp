#include "passes/rules/Checks.h"

#include "passes/analysis/Machine.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

namespace umguard {

void checkConcurrent(Machine &M, const Touch &T, WorkTag Tag, HandleId Stream) {
  if (M.platform().ConcurrentAccess)
    checkConcurrentRace(M, T, Tag);
  else
    checkConcurrentOwnership(M, T, Tag, Stream);
}

void checkDeviceUses(Machine &M, State &S, const GpuWork &What,
                     const StreamSet &On) {
  for (const DeviceUse &Use : What.Uses) {
    if (M.Mem.kind(Use.Object) != ObjectKind::Managed) {
      checkPageable(M, S, What, Use);
      continue;
    }
    checkUseAfterFree(M, S, What, Use);
    checkUseAfterDiscard(M, S, What, Use);
    checkStream(M, S, What, Use, On);
  }
  if (What.Is != GpuWork::Transfer)
    checkFallback(M, S, On.Streams.front().Device);
}

void reportHere(Machine &M, Rule Id, const std::string &Message,
                std::vector<Note> Notes) {
  if (M.Guessing)
    M.Log.suspect(Id, M.Stack.here(),
                  "on a path that may be impossible, " + Message);
  else
    M.Log.report(Id, M.Stack.here(), Message, std::move(Notes));
}

std::string describe(Machine &M, ObjectId Object, const llvm::Value *Operand) {
  const ObjectInfo &Info = M.Mem.info(Object);
  const auto *At = llvm::dyn_cast_or_null<llvm::Instruction>(Operand);
  const auto *Parameter = llvm::dyn_cast_or_null<llvm::Argument>(Operand);
  std::string Name;
  if ((At && isUserCode(*At->getFunction())) ||
      (Parameter && isUserCode(*Parameter->getParent())))
    Name = variableName(Operand);
  if (Name.empty())
    Name = Info.Kind == ObjectKind::Stack ? variableName(Info.Declaration)
                                          : Info.Name;
  if (!Name.empty())
    return quoted(Name);
  return Info.Kind == ObjectKind::Managed ? "managed memory" : "host memory";
}

std::string describe(Machine &M, const Touch &T) {
  return (T.Writes ? "host writes " : "host reads ") +
         describe(M, T.Object, T.Operand);
}

Note allocationNote(Machine &M, ObjectId Object) {
  const ObjectInfo &Info = M.Mem.info(Object);
  const std::string Name = describe(M, Object);
  if (const auto *Variable =
          llvm::dyn_cast_or_null<llvm::GlobalVariable>(Info.Declaration);
      Variable && !Info.Origin)
    return {locationOf(*Variable), Name + " is declared __managed__ here"};
  if (Info.Kind != ObjectKind::Stack)
    return M.Log.note(Info.Origin, Name + " is allocated here");
  const auto *Local = llvm::dyn_cast<llvm::Instruction>(Info.Declaration);
  const llvm::Function &Owner =
      Local ? *Local->getFunction()
            : *llvm::cast<llvm::Argument>(Info.Declaration)->getParent();
  return {isUserCode(Owner) ? locationOf(Owner) : Location(),
          Name + " is on the stack of " + quoted(M.Code[Owner].Name.Qualified)};
}

void addLaunchNotes(Machine &M, const State *S, WorkTag Tag,
                    std::optional<HandleId> Stream, std::vector<Note> &Notes) {
  const WorkRecord &Record = M.Works[Tag];
  std::string Text = quoted(Record.What.Name) +
                     (Record.What.Is == GpuWork::Kernel ? " is launched here"
                                                        : " queues work here");
  if (Stream)
    Text += ", on " + describeStream(M, *Stream);
  if (!S)
    Text += ", and nothing orders it with the thread of the access";
  Notes.push_back(M.Log.note(Record.At, Text));
  if (S)
    for (const NearMiss &Miss : S->Now->NearMisses)
      if (Miss.Survivor == Tag)
        Notes.push_back(M.Log.note(Miss.At, Miss.Reason));
}

void blameWork(Machine &M, Finding *Found, WorkTag Tag, bool SameThread) {
  if (!Found)
    return;
  // Each caller of a function that launches needs a sync of its own.
  Found->Cause.clear();
  for (const UserFrame &Frame : M.Stack.frames(M.Works[Tag].At))
    Found->Cause += Frame.Loc.File + ":" + std::to_string(Frame.Loc.Line) + " ";
  if (SameThread && !M.Threads.HostFunction)
    M.Log.AwaitingSync.emplace(
        Tag, std::pair(Found, llvm::find_if(Found->Notes, isCallNote) -
                                  Found->Notes.begin()));
}

} // namespace umguard
