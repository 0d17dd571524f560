// The proof has two parts. First the allocation's pointer is followed through
// the value-flow graph, and each launch or copy that it reaches must have it in
// the trace too. Then, if the pointer escapes from local variables, any code
// may get hold of it, so all GPU work of the program must be accounted for.

#include "passes/rewrite/safety/UntracedUses.h"

#include "passes/libraries/Catalog.h"
#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/safety/Definitions.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

namespace {

/// The arms of an `#if`, in and between functions, that hold nothing compiled.
std::vector<Span> inactiveArms(const Snapshot &Now, const FileDraft &File) {
  std::vector<Span> Arms = File.current().conditionalArms();
  std::erase_if(Arms, [&](const Span &Arm) {
    return llvm::any_of(Now.index(File).Functions, [&](const auto &Entry) {
      const Function &In = Entry.second;
      return Arm.contains(In.Range.Begin) ||
             (In.Range.contains(Arm.Begin) &&
              (!In.WhyNoCudaCalls.empty() ||
               llvm::any_of(In.Statements, [&](const Statement &S) {
                 return Arm.contains(S.Range.Begin);
               })));
    });
  });
  return Arms;
}

/// The statement around an offset, or else the whole function.
Span statementAround(const Function &In, unsigned Offset) {
  const std::vector<const Statement *> Chain = In.statementsAt(Offset);
  return Chain.empty() ? In.Range : Chain.front()->Range;
}

/// A place in the text that an allocation's pointer may reach.
struct ReachedNode {
  Definition Here;
  FlowNode Node;
};

/// Follows one allocation's pointer through the value-flow graph.
class PointerSearch {
public:
  PointerSearch(const Snapshot &Now, const Definitions &Code,
                const Stack &Allocation)
      : Now(Now), Code(Code) {
    followCall(Allocation, FlowNode::Allocation, "", /*Held=*/false);
  }

  /// The variables, parameters, members and GPU operands that it may reach.
  std::vector<ReachedNode> Reached;
  /// It may get to code along no edge of the graph.
  bool Escapes = false;

private:
  // `Held` says that the node may hold the pointer in one of its elements, so
  // that a load from the node yields it. `Callers` is the call stack under
  // which the function allocated the memory, or empty if the pointer came
  // otherwise.
  void receive(Definition Here, const FlowNode &To, bool Held,
               llvm::ArrayRef<Position> Callers);
  void followEdges(Definition Here, const FlowNode &From, bool Held,
                   llvm::ArrayRef<Position> Callers);
  void followCall(llvm::ArrayRef<Position> Frames, FlowNode::Kind Is,
                  llvm::StringRef Callee, bool Held);
  bool isNew(const Function *In, const FlowNode &Node, bool Held);

  const Snapshot &Now;
  const Definitions &Code;
  std::set<
      std::tuple<const Function *, FlowNode::Kind, std::string, unsigned, bool>>
      Visited;
};

bool PointerSearch::isNew(const Function *In, const FlowNode &Node, bool Held) {
  return Visited
      .emplace(In, Node.Is, Node.Name, Node.Parameter.value_or(Node.At.Offset),
               Held)
      .second;
}

/// Follows what the call in the first frame yields.
void PointerSearch::followCall(llvm::ArrayRef<Position> Frames,
                               FlowNode::Kind Is, llvm::StringRef Callee,
                               bool Held) {
  const Function *In = Now.functionAt(Frames.front());
  bool Found = false;
  for (const PointerFlow &Edge :
       In ? llvm::ArrayRef(In->PointerFlows) : llvm::ArrayRef<PointerFlow>())
    if (Edge.From.Is == Is && Edge.From.At.isAt(Frames.front().Offset) &&
        (Callee.empty() || Edge.From.Name == Callee)) {
      Found = true;
      if (Held || !Edge.Loads)
        receive({Frames.front().File, In}, Edge.To, Held, Frames.drop_front());
    }
  Escapes |= !Found;
}

void PointerSearch::followEdges(Definition Here, const FlowNode &From,
                                bool Held, llvm::ArrayRef<Position> Callers) {
  auto IsSameNode = [&](const FlowNode &Other) {
    if (Other.Is != From.Is || Other.Parameter != From.Parameter)
      return false;
    return From.Parameter ||
           (Other.Name == From.Name &&
            (From.Is != FlowNode::Local || Other.At.Offset == From.At.Offset));
  };
  for (const PointerFlow &Edge : Here.In->PointerFlows)
    if (IsSameNode(Edge.From) && (Held || !Edge.Loads))
      receive(Here, Edge.To, Held, Callers);
}

void PointerSearch::receive(Definition Here, const FlowNode &To, bool Held,
                            llvm::ArrayRef<Position> Callers) {
  Escapes |= To.Escapes;
  const bool IsOutput =
      To.Is == FlowNode::Returned ||
      (To.Is == FlowNode::Local && To.Parameter && To.Escapes);
  if (IsOutput && !Callers.empty()) {
    followCall(Callers, FlowNode::Result, Here.In->Name, Held);
  } else if (IsOutput) {
    receive(Here,
            {.Is = FlowNode::Result,
             .Name = Here.In->Name,
             .Escapes = true,
             .IsExported = Here.In->IsExported},
            Held, {});
  }
  Held |= To.IsElement;
  const bool IsGlobal = To.Is == FlowNode::Named || To.Is == FlowNode::Result;
  if (To.Is == FlowNode::Argument) {
    Reached.push_back({Here, To});
    bool IsDefined = false;
    for (const Definition &Callee : Code.named(To.Name))
      if (*To.Parameter < Callee.In->Locals.size()) {
        IsDefined = true;
        const std::string &Name = Callee.In->Locals[*To.Parameter]->Name;
        receive(Callee, {FlowNode::Local, Name, {}, To.Parameter}, Held, {});
      }
    Escapes |= !IsDefined;
  } else if (isNew(IsGlobal ? nullptr : Here.In, To, Held)) {
    Reached.push_back({Here, To});
    if (To.Is == FlowNode::Local)
      followEdges(Here, To, Held, Callers);
    else if (IsGlobal)
      for (const Definition &Anywhere : Code.all())
        followEdges(Anywhere, To, Held, {});
  }
}

/// Compares what the text may do with an allocation and what the trace shows.
class UntracedUseFinder {
public:
  UntracedUseFinder(const Snapshot &Now, const EventGraph &Events,
                    AllocationIndex Memory);

  std::string run() const;

private:
  struct InactiveArm {
    const FileDraft *File;
    Span Range;
  };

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
  std::vector<InactiveArm> Inactive;
  /// The functions that queue GPU work, directly or not, in some build.
  FunctionSet Working;
};

UntracedUseFinder::UntracedUseFinder(const Snapshot &Now,
                                     const EventGraph &Events,
                                     AllocationIndex Memory)
    : Now(Now), Events(Events), Memory(Memory),
      Libraries(Now.request().Analysis.Libraries), Code(Now) {
  for (const FileDraft *File : Now.userFiles())
    for (const Span &Arm : inactiveArms(Now, *File))
      Inactive.push_back({File, Arm});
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
