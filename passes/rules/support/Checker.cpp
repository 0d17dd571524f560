#include "passes/rules/support/Checker.h"

#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"
#include "passes/ir/VariableNames.h"
#include "passes/rules/support/Story.h"

#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

namespace umguard {

std::optional<Confidence> Checker::confidenceIn(const PathCondition &Path,
                                                const Value &Test,
                                                bool Outcome) const {
  auto IsPossible = [&](bool Truth) {
    PathCondition Case = Path;
    return Case.assumeTruth(Test, Truth) &&
           Findings.feasibility(Case) >= Feasibility::Undecided;
  };
  if (!IsPossible(Outcome))
    return std::nullopt;
  return Confidence::mustIf(!IsPossible(!Outcome));
}

Finding *Checker::reportHere(Claim New) {
  New.At = Stack.here();
  New.Trust &= Stack.enclosing().Path;
  return report(std::move(New));
}

Note Checker::note(ContextId At, std::string Message, StoryStep Step) const {
  Step.Thread = describeThread(storyFrames(Stack, At));
  return {Stack.location(At), std::move(Message), std::move(Step)};
}

std::string Checker::describe(ObjectId Object) const {
  const ObjectInfo &Info = Mem.info(Object);
  const std::string Name = Info.Kind == ObjectKind::Stack
                               ? variableName(Info.Declaration)
                               : Info.Name;
  if (!Name.empty())
    return quoted(Name);
  if (Info.Kind == ObjectKind::Device)
    return "device memory";
  return Info.Kind == ObjectKind::Managed ? "managed memory" : "host memory";
}

std::string Checker::describeTarget(const ObjectAccess &Access,
                                    ContextId Work) const {
  const llvm::Function *Holder = nullptr;
  if (const auto *At =
          llvm::dyn_cast_or_null<llvm::Instruction>(Access.Operand))
    Holder = At->getFunction();
  if (const auto *Given =
          llvm::dyn_cast_or_null<llvm::Argument>(Access.Operand))
    Holder = Given->getParent();
  const auto Frames = storyFrames(Stack, Access.At);
  const auto Other = storyFrames(Stack, Work);
  std::string Name;
  if (Holder && isUserCode(*Holder))
    Name = nameInFrames(Frames, *Access.Operand, Other);
  else if (!Frames.empty())
    Name = nameInCall(Frames[leadFrame(Frames, Other)]);
  return Name.empty() ? describe(Access.Object) : quoted(Name);
}

std::string Checker::describe(const ObjectAccess &Access,
                              ContextId Work) const {
  return (Access.Writes ? "host writes " : "host reads ") +
         describeTarget(Access, Work);
}

Note Checker::allocationNote(ObjectId Object) const {
  const ObjectInfo &Info = Mem.info(Object);
  const std::string Name = describe(Object);
  if (const auto *Variable =
          llvm::dyn_cast_or_null<llvm::GlobalVariable>(Info.Declaration);
      Variable && !Info.Origin)
    return {locationOf(*Variable),
            Name + " is declared __managed__ here",
            {StoryStep::Allocation, "declare"}};
  if (Info.Kind != ObjectKind::Stack)
    return note(Info.Origin, Name + " is allocated here",
                {StoryStep::Allocation, "allocate"});
  const auto *Local = llvm::dyn_cast<llvm::Instruction>(Info.Declaration);
  const llvm::Function &Owner =
      Local ? *Local->getFunction()
            : *llvm::cast<llvm::Argument>(Info.Declaration)->getParent();
  return {isUserCode(Owner) ? locationOf(Owner) : Location(),
          Name + " is on the stack of " + quoted(nameOf(Owner).Qualified)};
}

} // namespace umguard
