// A pointer is followed through the text, from local to local and into calls.
// Once it is stored anywhere else, any code of the program may get hold of it.

#include "passes/rewrite/safety/UntracedUses.h"

#include "passes/rewrite/placement/Naming.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

struct Body {
  const FileDraft *File;
  const Function *In;
};

/// The arms of an `#if`, in and between functions, that hold nothing compiled.
std::vector<Span> armsThatAreOff(const Snapshot &Now, const FileDraft &File) {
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

class UseFinder {
public:
  UseFinder(const Snapshot &Now, const EventGraph &Events,
            AllocationIndex Memory);

  std::string run();

private:
  struct Hidden {
    const FileDraft *File;
    Span Range;
  };

  void follow(Body Here, const FlowNode &From,
              llvm::ArrayRef<Position> Callers);
  void receive(Body Here, const FlowNode &To, llvm::ArrayRef<Position> Callers);
  void followResult(llvm::ArrayRef<Position> Frames, llvm::StringRef Callee);
  bool hasWorkAt(Body Here, unsigned Offset, bool OnMemory) const;
  bool mayQueueWork(const Hidden &Code) const;
  void findWorkingFunctions();
  bool wasPassed(Body Here, const Call &C) const;
  bool hasIdleWork(Body Here) const;
  bool isNamedIn(const Hidden &Arm) const;
  bool redefines(const Hidden &Arm, Body User) const;

  const Snapshot &Now;
  const EventGraph &Events;
  AllocationIndex Memory;
  std::vector<Body> Bodies;
  std::vector<Hidden> Off;
  /// The functions that queue GPU work, directly or not, in some build.
  std::set<std::string, std::less<>> Working;
  std::set<std::tuple<const Function *, unsigned, std::string>> Followed;
  std::vector<Body> Reached;
  bool Stored = false;
  bool Missed = false;
};

UseFinder::UseFinder(const Snapshot &Now, const EventGraph &Events,
                     AllocationIndex Memory)
    : Now(Now), Events(Events), Memory(Memory) {
  Now.indexAll();
  for (const FileDraft *File : Now.userFiles()) {
    for (const auto &[Range, In] : Now.index(*File).Functions)
      Bodies.push_back({File, &In});
    for (const Span &Arm : armsThatAreOff(Now, *File))
      Off.push_back({File, Arm});
  }
}

/// Whether the statement at the offset has GPU work in the trace.
bool UseFinder::hasWorkAt(Body Here, unsigned Offset, bool OnMemory) const {
  const std::vector<const Statement *> Chain = Here.In->statementsAt(Offset);
  const Span Code = Chain.empty() ? Here.In->Range : Chain.front()->Range;
  return llvm::any_of(Events.sites(), [&](SiteIndex Site) {
    return Events.isInside(Site, Here.File, Code) &&
           llvm::any_of(Events.eventsAt(Site), [&](EventIndex E) {
             return !OnMemory || useOf(Events[E], Memory);
           });
  });
}

/// From the call in the first frame, which the others lead to.
void UseFinder::followResult(llvm::ArrayRef<Position> Frames,
                             llvm::StringRef Callee) {
  const Function *In = Frames.empty() ? nullptr : Now.functionAt(Frames[0]);
  if (!In) {
    Stored = true;
    return;
  }
  bool Found = false;
  for (const PointerFlow &H : In->PointerFlows)
    if (H.From.Is == FlowNode::Result && H.From.At.isAt(Frames[0].Offset) &&
        llvm::StringRef(H.From.Name).contains(Callee)) {
      Found = true;
      receive({Frames[0].File, In}, H.To, Frames.drop_front());
    }
  Stored |= !Found;
}

void UseFinder::receive(Body Here, const FlowNode &To,
                        llvm::ArrayRef<Position> Callers) {
  switch (To.Is) {
  case FlowNode::Nowhere:
    return;
  case FlowNode::Local:
    return follow(Here, To, Callers);
  case FlowNode::GpuWork:
    Missed |= !hasWorkAt(Here, To.At.Offset, /*OnMemory=*/true);
    return;
  case FlowNode::Returned:
    return followResult(Callers, Here.In->Name);
  case FlowNode::Argument: {
    bool Defined = false;
    for (const Body &Callee : Bodies)
      if (Callee.In->Name == To.Name && To.Parameter &&
          *To.Parameter < Callee.In->Locals.size()) {
        Defined = true;
        const std::string &Name = Callee.In->Locals[*To.Parameter]->Name;
        follow(Callee, {FlowNode::Local, Name, {}, To.Parameter}, {});
      }
    Stored |= !Defined;
    return;
  }
  default:
    Stored = true;
  }
}

/// With no `Callers`, a pointer that the function returns counts as stored.
void UseFinder::follow(Body Here, const FlowNode &From,
                       llvm::ArrayRef<Position> Callers) {
  if (!Followed
           .emplace(Here.In, From.Parameter.value_or(From.At.Offset), From.Name)
           .second)
    return;
  Reached.push_back(Here);
  Missed |= llvm::any_of(Off, [&](const Hidden &Arm) {
    return Arm.File == Here.File && Here.In->Range.contains(Arm.Range.Begin) &&
           Arm.File->current().mentions(Arm.Range, From.Name);
  });
  for (const PointerFlow &H : Here.In->PointerFlows)
    if (H.From.Is == FlowNode::Local && H.From.Parameter == From.Parameter &&
        (From.Parameter ||
         (H.From.At.Offset == From.At.Offset && H.From.Name == From.Name)))
      receive(Here, H.To, Callers);
}

bool UseFinder::mayQueueWork(const Hidden &Code) const {
  const Outline &Text = Code.File->current();
  return Text.text().slice(Code.Range.Begin, Code.Range.End).contains("<<<") ||
         Text.anyName(Code.Range, [&](llvm::StringRef Name) {
           return queuesGpuWork(Name) || Working.contains(Name);
         });
}

void UseFinder::findWorkingFunctions() {
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const auto &[File, In] : Bodies)
      if (!Working.contains(In->Name) && !In->IsLambda &&
          (llvm::any_of(In->Calls, std::mem_fn(&Call::IsKernel)) ||
           mayQueueWork({File, In->Range})))
        Grew = Working.insert(In->Name).second;
}

/// A call may run and leave no event, as a memset of device memory does.
bool UseFinder::wasPassed(Body Here, const Call &C) const {
  return C.IsSystem && !C.MayBeSkipped &&
         llvm::any_of(Events.sites(), [&](SiteIndex Site) {
           return llvm::any_of(Events.stack(Site), [&](const Position &At) {
             return At.File == Here.File &&
                    Here.In->Range.contains(At.Offset) &&
                    Here.In->dominates(C.Offset, At.Offset);
           });
         });
}

/// Whether a function that runs has a call which leads to GPU work, and which
/// the analysis never got to.
bool UseFinder::hasIdleWork(Body Here) const {
  const bool Runs = llvm::any_of(Bodies, [&](Body Caller) {
    return llvm::any_of(Caller.In->Calls, [&](const Call &C) {
      return C.Callee == Here.In->Name;
    });
  });
  return (Runs || Here.In->IsLambda ||
          hasWorkAt(Here, Here.In->Range.Begin, /*OnMemory=*/false)) &&
         llvm::any_of(Here.In->Calls, [&](const Call &C) {
           const bool Queues = C.IsSystem ? queuesGpuWork(C.Callee)
                                          : Working.contains(C.Callee);
           return (C.IsKernel || Queues) &&
                  !hasWorkAt(Here, C.Offset, /*OnMemory=*/false) &&
                  !wasPassed(Here, C);
         });
}

/// Goes by the global or the member that the allocation's result is put in.
bool UseFinder::isNamedIn(const Hidden &Arm) const {
  return llvm::any_of(
      namesAtCreation(Now, Events, Events.allocation(Memory).Site),
      [&](const ExprInContext &From) {
        const Expr &Name = arrayOf(From.Value);
        return (Name.Op == Expr::Member ||
                (Name.Op == Expr::Name && Name.Var->Global)) &&
               Arm.File->current().mentions(Arm.Range, Name.Text);
      });
}

/// Whether the arm has another form of the function, or of a macro in it.
bool UseFinder::redefines(const Hidden &Arm, Body User) const {
  const Outline &Text = Arm.File->current();
  return (!Now.index(*Arm.File).functionAt(Arm.Range.Begin) &&
          Text.mentions(Arm.Range, User.In->Name)) ||
         llvm::any_of(Text.macrosIn(Arm.Range), [&](llvm::StringRef Name) {
           return User.File->current().mentions(User.In->Range, Name);
         });
}

std::string UseFinder::run() {
  const trace::Allocation &A = Events.allocation(Memory);
  followResult(Events.stack(*A.Site), "Managed");
  if (Stored && A.BesideUnseenCode)
    return "code that was not analysed may use it";
  findWorkingFunctions();
  Missed |= llvm::any_of(Off, [&](const Hidden &Arm) {
    if (Stored && isNamedIn(Arm))
      return true;
    return (Stored ||
            llvm::any_of(Reached, [&](Body B) { return redefines(Arm, B); })) &&
           mayQueueWork(Arm);
  });
  if (Missed ||
      (Stored && llvm::any_of(Bodies, [&](Body B) { return hasIdleWork(B); })))
    return "code that this build leaves out, or that runs only after an error, "
           "may use it";
  return "";
}

} // namespace

std::string whyUsesMayBeUntraced(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory) {
  return UseFinder(Now, Events, Memory).run();
}

} // namespace umguard::rewrite
