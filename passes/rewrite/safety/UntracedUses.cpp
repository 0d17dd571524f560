// The proof has two parts. First the allocation's pointer is followed through
// the value-flow graph, and each launch or copy that it reaches must have it in
// the trace too. Then, if the pointer escapes from local variables, any code
// may get hold of it, so all GPU work of the program must be accounted for.

#include "passes/rewrite/safety/UntracedUses.h"

#include "passes/libraries/Catalog.h"
#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/safety/PointerSearch.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

namespace {

/// The statement around an offset, or else the whole function.
Span statementAround(const Function &In, unsigned Offset) {
  const std::vector<const Statement *> Chain = In.statementsAt(Offset);
  return Chain.empty() ? In.Range : Chain.front()->Range;
}

/// Compares what the text may do with an allocation and what the trace shows.
class UntracedUseFinder {
public:
  UntracedUseFinder(const Snapshot &Now, const EventGraph &Events,
                    AllocationIndex Memory);

  std::string run() const;

private:
  bool anyEventIn(const FileDraft *File, Span Range,
                  llvm::function_ref<bool(const Event &)> Test) const;
  bool hasEventAt(Definition Here, unsigned Offset) const;
  bool isAccountedFor(const Event &Work) const;
  bool namesGpuWork(llvm::ArrayRef<text::Token> Tokens) const;
  bool mayQueueWork(const InactiveArm &Arm) const;
  bool mayHideUse(const ReachedNode &At) const;
  bool redefines(const InactiveArm &Arm, Definition User) const;
  bool precedesEvent(Definition Here, const Call &C) const;
  bool hasUnreachedWork(Definition Here) const;
  std::string whyEscapeIsUnsafe(const PointerSearch &Pointer) const;

  const Snapshot &Now;
  const EventGraph &Events;
  AllocationIndex Memory;
  const libraries::Catalog Libraries;
  const Definitions Code;
  const std::vector<InactiveArm> Inactive;
  /// The functions that queue GPU work, directly or not, in some build.
  FunctionSet Working;
};

UntracedUseFinder::UntracedUseFinder(const Snapshot &Now,
                                     const EventGraph &Events,
                                     AllocationIndex Memory)
    : Now(Now), Events(Events), Memory(Memory),
      Libraries(Now.request().Analysis.Libraries), Code(Now),
      Inactive(inactiveArms(Now)) {
  Working = Code.withCallers([&](Definition D) {
    return llvm::any_of(D.In->Calls,
                        [](const Call &C) {
                          return C.IsKernel || queuesGpuWork(*C.Does);
                        }) ||
           namesGpuWork(D.tokens());
  });
}

bool UntracedUseFinder::anyEventIn(
    const FileDraft *File, Span Range,
    llvm::function_ref<bool(const Event &)> Test) const {
  return llvm::any_of(Events.sites(), [&](SiteIndex Site) {
    return Events.isInside(Site, File, Range) &&
           llvm::any_of(Events.eventsAt(Site),
                        [&](EventIndex E) { return Test(Events[E]); });
  });
}

bool UntracedUseFinder::hasEventAt(Definition Here, unsigned Offset) const {
  return anyEventIn(Here.File, statementAround(*Here.In, Offset),
                    [](const Event &) { return true; });
}

/// Work on the memory's own stream keeps its access, whether or not the trace
/// shows a use. That ends if the memory is ever attached in another way.
bool UntracedUseFinder::isAccountedFor(const Event &Work) const {
  if (useOf(Work, Memory))
    return true;
  bool SharesStream = false;
  for (const EventIndex Index : Events.eventsOn(Memory)) {
    const Event &E = Events[Index];
    if (E.Kind == EventKind::Attach && E.Attach != AttachKind::Single)
      return false;
    SharesStream |= isGpuWork(E) && isGpuWork(Work) && E.Stream == Work.Stream;
  }
  return SharesStream;
}

/// Thrust and CUB go by their namespaces, as only their back ends are
/// described.
bool UntracedUseFinder::namesGpuWork(llvm::ArrayRef<text::Token> Tokens) const {
  for (std::size_t I = 1; I < Tokens.size(); ++I) {
    const llvm::StringRef Word = Tokens[I - 1].Text, Next = Tokens[I].Text;
    const libraries::Description *Callee =
        Tokens[I - 1].isWord() && Next == "(" ? Libraries.find(Word) : nullptr;
    if (Next == "<<<" || (Callee && queuesGpuWork(*Callee)) ||
        (Next == "::" && (Word == "thrust" || Word == "cub")))
      return true;
  }
  return false;
}

bool UntracedUseFinder::mayQueueWork(const InactiveArm &Arm) const {
  const Outline &Text = Arm.File->current();
  return namesGpuWork(Text.tokensIn(Arm.Range)) ||
         Text.anyName(Arm.Range, [&](llvm::StringRef Name) {
           return Code.hasName(Working, Name);
         });
}

/// Whether the arm has another form of the function, or of a macro in it.
bool UntracedUseFinder::redefines(const InactiveArm &Arm,
                                  Definition User) const {
  const Outline &Text = Arm.File->current();
  return (!Now.index(*Arm.File).functionAt(Arm.Range.Begin) &&
          Text.mentions(Arm.Range, User.In->Name)) ||
         llvm::any_of(Text.macrosIn(Arm.Range), [&](llvm::StringRef Name) {
           return User.File->current().mentions(User.In->Range, Name);
         });
}

/// Whether the pointer may get from the node to work that the trace lacks.
bool UntracedUseFinder::mayHideUse(const ReachedNode &At) const {
  const Definition Here = At.Here;
  const FlowNode &Node = At.Node;
  switch (Node.Is) {
  case FlowNode::GpuWork:
    return !anyEventIn(Here.File, statementAround(*Here.In, Node.At.Offset),
                       [&](const Event &E) { return isAccountedFor(E); });
  case FlowNode::Argument:
    return Code.hasName(Working, Node.Name) &&
           !hasEventAt(Here, Node.At.Offset);
  case FlowNode::Named:
    return llvm::any_of(Inactive, [&](const InactiveArm &Arm) {
      return Arm.File->current().mentions(Arm.Range, Node.Name);
    });
  case FlowNode::Local:
    return llvm::any_of(Inactive, [&](const InactiveArm &Arm) {
      return (Arm.File == Here.File &&
              Here.In->Range.contains(Arm.Range.Begin) &&
              Arm.File->current().mentions(Arm.Range, Node.Name)) ||
             (redefines(Arm, Here) && mayQueueWork(Arm));
    });
  default:
    return false;
  }
}

/// A call may run and leave no event, as a memset of device memory does. It has
/// run if it dominates code that has one.
bool UntracedUseFinder::precedesEvent(Definition Here, const Call &C) const {
  return C.IsSystem && !C.MayBeSkipped &&
         llvm::any_of(Events.sites(), [&](SiteIndex Site) {
           return llvm::any_of(Events.stack(Site), [&](const Position &At) {
             return At.File == Here.File &&
                    Here.In->Range.contains(At.Offset) &&
                    Here.In->dominates(C.Offset, At.Offset);
           });
         });
}

/// Whether a function that may run has a call which leads to GPU work, and
/// which the analysis never got to.
bool UntracedUseFinder::hasUnreachedWork(Definition Here) const {
  auto IsUnreachedWork = [&](const Call &C) {
    const bool Queues =
        C.IsSystem ? queuesGpuWork(*C.Does) : Code.hasName(Working, C.Callee);
    return (C.IsKernel || Queues) && !hasEventAt(Here, C.Offset) &&
           !precedesEvent(Here, C);
  };
  auto CallsIt = [&](Definition Caller) {
    return llvm::any_of(Caller.In->Calls, [&](const Call &C) {
      return C.Callee == Here.In->Name;
    });
  };
  return llvm::any_of(Here.In->Calls, IsUnreachedWork) &&
         (hasEventAt(Here, Here.In->Range.Begin) ||
          llvm::any_of(Code.all(), CallsIt) ||
          Code.mayBeCalledIndirectly(*Here.In));
}

constexpr const char *InOtherBuild = "code that this build leaves out, or that "
                                     "runs only after an error, may use it";

std::string
UntracedUseFinder::whyEscapeIsUnsafe(const PointerSearch &Pointer) const {
  if (Events.allocation(Memory).BesideUnseenCode)
    return "code that was not analysed may use it";
  for (const Event &Work : Events.facts().Events)
    if (Work.Kind == EventKind::Launch &&
        (Work.HasUnknownPointer || (Work.IsKernel && !Work.FootprintComplete)))
      return inQuotes(Work.Name) +
             " follows a pointer of unknown origin, which may lead to it";
  if (llvm::any_of(Inactive,
                   [&](const InactiveArm &Arm) { return mayQueueWork(Arm); }) ||
      llvm::any_of(Code.all(),
                   [&](Definition D) { return hasUnreachedWork(D); }))
    return InOtherBuild;
  for (const auto &[Here, Node] : Pointer.Reached)
    if (Node.IsExported)
      if (const std::string User =
              Now.request().OutsideUser(Here.File->path(), Node.Name);
          !User.empty())
        return "'" + User + "' may get at it through " + inQuotes(Node.Name) +
               ", and was not analysed";
  return "";
}

std::string UntracedUseFinder::run() const {
  const PointerSearch Pointer(Now, Code,
                              Events.stack(*Events.allocation(Memory).Site));
  if (Pointer.Escapes)
    if (std::string Why = whyEscapeIsUnsafe(Pointer); !Why.empty())
      return Why;
  return llvm::any_of(Pointer.Reached,
                      [&](const ReachedNode &At) { return mayHideUse(At); })
             ? InOtherBuild
             : "";
}

} // namespace

std::string whyUsesMayBeUntraced(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory) {
  return UntracedUseFinder(Now, Events, Memory).run();
}

} // namespace umguard::rewrite
