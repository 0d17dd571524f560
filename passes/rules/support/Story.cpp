#include "passes/rules/support/Story.h"

#include "passes/frontend/build/CompileCommand.h"
#include "passes/ir/FunctionNames.h"
#include "passes/ir/VariableNames.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Constant.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstrTypes.h"

#include <set>

namespace umguard {

llvm::SmallVector<UserFrame, 4> storyFrames(const CallStack &Stack,
                                            ContextId At) {
  llvm::SmallVector<UserFrame, 4> Frames;
  for (const UserFrame &Outer : Stack.frames(At)) {
    if (Outer.StartsThread && Frames.size() > 1 && Frames.back().At == Outer.At)
      Frames.pop_back();
    Frames.push_back(Outer);
  }
  return Frames;
}

std::string functionOf(const UserFrame &Frame) {
  return nameOf(*Frame.At->getFunction()).Qualified;
}

static bool isLambda(const std::string &Function) {
  return Function.find("'lambda") != std::string::npos ||
         Function.find("$_") != std::string::npos;
}

static Note callNote(const UserFrame &Inner, const UserFrame &Outer) {
  const std::string Callee = functionOf(Inner);
  return {Outer.Loc,
          (isLambda(Callee) ? "the lambda" : quoted(Callee)) +
              (Outer.StartsHostFunction
                   ? " is queued here, to run as a host function"
               : Outer.StartsThread
                   ? " is started here, to run on another thread"
                   : " is called here"),
          {StoryStep::Call}};
}

void addCallNotes(UserFrames Frames, std::vector<Note> &Notes) {
  for (auto [Inner, Outer] : llvm::zip(Frames, llvm::drop_begin(Frames)))
    // A constructor calls a variant of itself, and OpenMP outlines a region
    // twice.
    if (Note Call = callNote(Inner, Outer);
        functionOf(Inner) != functionOf(Outer) &&
        !llvm::is_contained(Notes, Call))
      Notes.push_back(std::move(Call));
}

/// The frame that starts the thread, which is never the innermost, or null.
static const UserFrame *threadStart(UserFrames Frames) {
  for (std::size_t I = 1; I < Frames.size(); ++I)
    if (Frames[I].StartsThread)
      return &Frames[I];
  return nullptr;
}

std::string describeThread(UserFrames Frames) {
  const UserFrame *Start = threadStart(Frames);
  if (!Start)
    return "";
  const std::string Kind =
      Start->StartsHostFunction ? "host function" : "thread";
  const std::string Function = functionOf(*std::prev(Start));
  if (isLambda(Function) || Function == functionOf(*Start))
    return "a " + Kind + " from line " + std::to_string(Start->Loc.Line);
  return Kind + " " + quoted(Function);
}

std::optional<Note> threadStartNote(UserFrames Frames) {
  const UserFrame *Start = threadStart(Frames);
  if (!Start || functionOf(*std::prev(Start)) == functionOf(*Start))
    return std::nullopt;
  return Note{Start->Loc, callNote(*std::prev(Start), *Start).Message};
}

bool isInHostFunction(UserFrames Frames) {
  const UserFrame *Start = threadStart(Frames);
  return Start && Start->StartsHostFunction;
}

static bool holdsOneOf(const UserFrame &Frame, UserFrames Other) {
  return llvm::any_of(Other, [&](const UserFrame &Theirs) {
    return Theirs.At->getFunction() == Frame.At->getFunction();
  });
}

std::size_t leadFrame(UserFrames Frames, UserFrames Other) {
  std::size_t Lead = 0;
  while (!Other.empty() && Lead + 1 < Frames.size() &&
         isHeader(Frames[Lead].Loc.File) && !holdsOneOf(Frames[Lead], Other) &&
         !Frames[Lead + 1].StartsThread)
    ++Lead;
  return Lead;
}

/// What `Caller` passes for `Parameter`, unless library code lies between them.
static const llvm::Value *argumentFor(const llvm::Argument &Parameter,
                                      const UserFrame &Caller) {
  const auto *Call = llvm::dyn_cast<llvm::CallBase>(Caller.At);
  if (!Call || Caller.StartsThread ||
      Call->getFunctionType() != Parameter.getParent()->getFunctionType() ||
      (Call->getCalledFunction() &&
       Call->getCalledFunction() != Parameter.getParent()))
    return nullptr;
  return Call->getArgOperand(Parameter.getArgNo());
}

std::string nameInFrames(UserFrames Frames, const llvm::Value &Pointer,
                         UserFrames Other) {
  const std::size_t Lead = leadFrame(Frames, Other);
  const llvm::Value *Current = &Pointer;
  for (std::size_t Outer = 1; Outer < Frames.size(); ++Outer) {
    const PointerSource From = sourceOfPointer(Current);
    const bool IsOwnObject =
        From.Parameter && From.Parameter->getName() == "this" && !From.Loaded;
    if (Outer > Lead && (!IsOwnObject || holdsOneOf(Frames[Outer - 1], Other)))
      break;
    const llvm::Value *Given =
        From.Parameter ? argumentFor(*From.Parameter, Frames[Outer]) : nullptr;
    if (!Given)
      return Outer > Lead ? variableName(Current) : "";
    Current = Given;
  }
  return variableName(Current);
}

std::string nameInCall(const UserFrame &Frame) {
  const auto *Call = llvm::dyn_cast<llvm::CallBase>(Frame.At);
  if (!Call)
    return "";
  std::set<std::string> Names;
  for (const llvm::Value *Given : Call->args()) {
    std::string Name = variableName(Given);
    const bool IsLiteral = llvm::isa<llvm::Constant>(Given) && Name.empty();
    if (Given->getType()->isPointerTy() && !IsLiteral)
      Names.insert(std::move(Name));
  }
  return Names.size() == 1 ? *Names.begin() : "";
}

} // namespace umguard
