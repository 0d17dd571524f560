#include "passes/rewrite/placement/Naming.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

bool isLocal(const Expr &E) { return E.Var && !E.Var->Global; }

bool isVisible(const Variable &Local, const InsertionPoint &At) {
  return Local.File == At.file()->path() &&
         (Local.Scope.contains(At.At->Range.Begin) ||
          (At.Where == Side::After && Local.Scope.Begin == At.offset()));
}

/// Whether the offset lies in the point's statement, under no branch and behind
/// no jump.
bool onlyLoopsBetween(const InsertionPoint &At, unsigned Offset) {
  return At.Where == Side::Before && At.At->Range.contains(Offset) &&
         llvm::none_of(At.In->Statements, [&](const Statement &S) {
           return Span{At.offset(), Offset}.contains(S.Range.Begin) &&
                  (S.Is == Statement::Jump ||
                   (S.Is == Statement::Branch && S.Range.contains(Offset)));
         });
}

/// Whether no part of the statement around the offset is optional.
bool isSureIn(const Function &In, const Statement &Outer, unsigned Offset) {
  return llvm::none_of(In.statementsAt(Offset), [&](const Statement *S) {
    return S->MayBeSkipped && S->Range.Begin > Outer.Range.Begin;
  });
}

/// Moves an expression from where the user wrote it to an insertion point, if
/// need be out through its callers.
class Rematerializer {
public:
  Rematerializer(const Snapshot &Now, const ExprInContext &From,
                 const InsertionPoint &To)
      : Now(Now), From(From), To(To), Value(From.Value) {}

  std::optional<Rematerialized> run();

private:
  bool move(llvm::ArrayRef<Position> Frames, unsigned Target,
            llvm::function_ref<bool(const Variable &)> Stays);
  void noteVariation(llvm::ArrayRef<Position> Frames, const Expr &E);
  void bind(const Function &Callee, const Position &Caller);
  bool resolves(const Expr &E) const;
  bool suitsEveryInstantiation(const Expr &E) const;
  bool isNonNull(const Expr &Pointer) const;
  bool isPassedAnyway(const Expr &Element) const;
  bool mayTrap(const Expr &E, bool AddressOnly) const;

  const Snapshot &Now;
  const ExprInContext &From;
  const InsertionPoint &To;
  Expr Value;
  std::uint64_t VariesIn = 0;
  /// The original comes before the point.
  bool Forward = false;
  /// Only a loop without rounds can keep control from going on to the original.
  bool LeadsToOriginal = false;
};

/// Records the loops around `Frames` that assign to part of `E`.
void Rematerializer::noteVariation(llvm::ArrayRef<Position> Frames,
                                   const Expr &E) {
  const Function &In = *Now.functionAt(Frames.front());
  const unsigned Outer = loopsAround(Now, Frames.drop_front());
  for (const Assignment &Write : In.Writes) {
    if (!dependsOn(E, Write.Of))
      continue;
    const unsigned Shared = llvm::count_if(
        In.statementsAt(Frames.front().Offset), [&](const Statement *S) {
          return S->Is == Statement::Loop && S->Range.contains(Write.Spelt);
        });
    // A local starts afresh in each call.
    if (Shared > 0 || (Outer > 0 && !isLocal(Write.Of)))
      VariesIn |= std::uint64_t{1} << std::min(Outer + Shared - 1, 63U);
  }
}

/// Within the function of the first frame. Locals that do not stay in scope are
/// replaced by what they were initialised with.
bool Rematerializer::move(llvm::ArrayRef<Position> Frames, unsigned Target,
                          llvm::function_ref<bool(const Variable &)> Stays) {
  const Position &At = Frames.front();
  const Function *In = Now.functionAt(At);
  // Another configuration may lack what this one names under an `#if`.
  if (!In)
    return false;
  const Span Arm = At.File->current().armAt(At.Offset);
  if (!Arm.contains(Target) && !(To.RepeatsConditions && In == To.In &&
                                 Arm.contains(To.Frames.front().Offset)))
    return false;
  const std::vector<const Statement *> Chain = In->statementsAt(At.Offset);
  const unsigned Past = Chain.empty() ? At.Offset : Chain.front()->Range.End;
  const Span Between = Forward ? Span{Past, Target} : Span{Target, At.Offset};
  for (bool Replaced = true; std::exchange(Replaced, false);) {
    noteVariation(Frames, Value);
    Value = transform(Value, [&](Expr E) {
      const bool IsClosure = E.Op == Expr::Name && isLocal(E) &&
                             E.Var->Initial.Op == Expr::Aggregate &&
                             !isPrintable(Value);
      if (!isLocal(E) || (Stays(*E.Var) && !IsClosure))
        return E;
      Replaced = true;
      const Span Life{E.Var->Scope.Begin, Forward ? Target : At.Offset};
      return In->changes(E, Life) ? Expr() : E.Var->Initial;
    });
  }
  return !In->changes(Value, Between);
}

/// Replaces the callee's parameters and `this` by what the caller passes.
void Rematerializer::bind(const Function &Callee, const Position &Caller) {
  const std::vector<const Call *> Calls = Now.callsAt(
      Caller, [&](const Call &C) { return C.Callee == Callee.Name; });
  const Call *Made = Calls.empty() ? nullptr : Calls.front();
  const bool SameObject =
      Callee.IsLambda || (Made && Made->Object.Op == Expr::This);
  Value = transform(Value, [&](Expr E) {
    if (E.Visibility == Expr::Access::Granted && !SameObject)
      E.Visibility = Expr::Access::Denied;
    return E;
  });
  Value = transform(Value, [&](Expr E) {
    if (E.Op == Expr::This && !Callee.IsLambda)
      return Made ? Made->Object : Expr();
    if (!isLocal(E) || E.Var->Scope != Callee.Range)
      return E;
    const std::optional<unsigned> Index = E.Var->Parameter;
    return Made && Index && *Index < Made->Arguments.size()
               ? Made->Arguments[*Index].Value
               : Expr();
  });
}

/// Whether a name means at the point what it meant in the original.
bool Rematerializer::resolves(const Expr &E) const {
  const bool Implicit = E.Op == Expr::Member &&
                        E.Operands[0].Op == Expr::This && E.Operands[0].Direct;
  if (E.Op != Expr::Name && !Implicit)
    return true;
  if (E.Var && E.Var->Global) {
    const std::string &Here = To.file()->path();
    const std::string &There = From.Frames.front().File->path();
    if (E.Var->File == Here ? E.Var->Scope.Begin > To.offset()
                            : Here != There && E.Var->File == There)
      return false;
  }
  return llvm::none_of(To.In->Locals, [&](const auto &Other) {
    return Other->Name == E.Text && isVisible(*Other, To) &&
           (!isLocal(E) || Other->Scope.Begin > E.Var->Scope.Begin);
  });
}

/// In `template <class Body> void forEach(Body body)`, neither `body` nor
/// `body.out` will do, since other callers may pass any type. A template's own
/// text shows which members all of its arguments must have.
bool Rematerializer::suitsEveryInstantiation(const Expr &E) const {
  if (!To.In->IsTemplate)
    return true;
  if (E.Op == Expr::Name)
    return !E.Var || !E.Var->HasGenericType;
  return E.Op != Expr::Member || E.Operands[0].Op == Expr::This ||
         To.file()->current().mentions(To.In->Range,
                                       llvm::StringRef(E.Text).rtrim("()"));
}

/// Whether the pointer is known not to be null at the point.
bool Rematerializer::isNonNull(const Expr &Pointer) const {
  if (Pointer.Op == Expr::This)
    return true;
  if (Pointer.Op != Expr::Name || !isLocal(Pointer))
    return false;
  const Function &In = *To.In;
  const unsigned Here = To.offset();
  if (Pointer.Var->NonNull &&
      !In.changes(Pointer, {Pointer.Var->Scope.Begin, Here}))
    return true;
  return llvm::any_of(In.Dereferences, [&](const LocatedExpr &Seen) {
    const bool InStatement = To.At->Range.contains(Seen.Offset);
    return dependsOn(Pointer, Seen.Of) &&
           (InStatement ? isSureIn(In, *To.At, Seen.Offset)
                        : In.dominates(Seen.Offset, Here)) &&
           !In.changes(Pointer, {std::min(Seen.Offset, Here),
                                 std::max(Seen.Offset, Here)});
  });
}

/// Whether a call that is sure to run at or before the point takes the element.
bool Rematerializer::isPassedAnyway(const Expr &Element) const {
  const Function &In = *To.In;
  const unsigned Here = To.offset();
  return llvm::any_of(In.Calls, [&](const Call &C) {
    const std::vector<const Statement *> Chain = In.statementsAt(C.Offset);
    return !C.MayBeSkipped && !Chain.empty() &&
           llvm::any_of(C.Arguments,
                        [&](const Argument &A) {
                          return A.Value.Op == Expr::Subscript &&
                                 print(A.Value) == print(Element) &&
                                 !A.Value.any([&](const Expr &Part) {
                                   return isLocal(Part) &&
                                          !isVisible(*Part.Var, To);
                                 });
                        }) &&
           (Chain.front() == To.At || (In.dominates(C.Offset, Here) &&
                                       !In.changes(Element, {C.Offset, Here})));
  });
}

bool Rematerializer::mayTrap(const Expr &E, bool AddressOnly) const {
  const bool Follows = (E.Op == Expr::Member && E.Arrow) ||
                       (E.Op == Expr::Unary && E.Text == "*");
  if (Follows && !isNonNull(E.Operands[0]))
    return true;
  if (E.Op == Expr::Subscript && !(AddressOnly && E.Text.empty()) &&
      !(E.Direct && (LeadsToOriginal || constantValue(E.Operands[1]))) &&
      !isPassedAnyway(E))
    return true;
  if (E.Op == Expr::Binary && (E.Text == "/" || E.Text == "%") &&
      constantValue(E.Operands[1]).value_or(0) <= 0)
    return true;
  return llvm::any_of(E.Operands, [&](const Expr &Part) {
    return mayTrap(Part, E.Op == Expr::Unary && E.Text == "&");
  });
}

std::optional<Rematerialized> Rematerializer::run() {
  llvm::ArrayRef<Position> Frames = From.Frames;
  const llvm::ArrayRef<Position> Here = To.Frames;
  const Function *Home = Now.functionAt(Frames.front());
  if (!Home)
    return std::nullopt;
  const Position *Meeting = Frames.size() < Here.size()
                                ? nullptr
                                : &Frames[Frames.size() - Here.size()];
  bool Evaluated = false;
  if (Meeting && Now.functionAt(*Meeting) == To.In &&
      Frames.take_back(Here.size() - 1) == Here.drop_front()) {
    Forward = Meeting->Offset < To.offset();
    const bool Adjacent = Frames.size() == Here.size() &&
                          To.At == To.In->statementsAt(Meeting->Offset).front();
    for (; Frames.size() > Here.size(); Frames = Frames.drop_front()) {
      const Function *In = Now.functionAt(Frames.front());
      if (!In || !move(Frames, Forward ? In->Range.End - 1 : In->Range.Begin,
                       [&](const Variable &V) {
                         return V.Scope.Begin <= In->Range.Begin;
                       }))
        return std::nullopt;
      bind(*In, Frames[1]);
    }
    if (!move(Frames, To.offset(),
              [&](const Variable &V) { return isVisible(V, To); }))
      return std::nullopt;
    LeadsToOriginal = !From.MayBeSkipped && From.Frames.size() == Here.size() &&
                      onlyLoopsBetween(To, Meeting->Offset);
    Evaluated =
        !From.MayBeSkipped &&
        (Adjacent ||
         (LeadsToOriginal && isSureIn(*To.In, *To.At, Meeting->Offset)) ||
         (Forward && surelyPrecedes(Now, From.Frames, To)));
  } else if (Value.any([&](const Expr &E) {
               return isLocal(E) ||
                      (E.Op == Expr::This &&
                       (Home->Class != To.In->Class || To.In->IsLambda));
             })) {
    return std::nullopt;
  }
  if (!isPrintable(Value) || (!Evaluated && mayTrap(Value, false)) ||
      Value.any([&](const Expr &E) {
        return !resolves(E) || !suitsEveryInstantiation(E);
      }))
    return std::nullopt;
  return Rematerialized{Value, VariesIn};
}

bool isAliveAt(const Snapshot &Now, const EventGraph &Events, const Event &Work,
               const InsertionPoint &At) {
  const std::optional<SiteIndex> Created =
      Events.facts().Streams[*Work.Stream].Site;
  const bool Own = At.At == At.In->statementsAt(At.Frames[0].Offset).front() &&
                   At.Frames == Events.stack(*Work.Site);
  if (Own)
    return true;
  if (Created && !surelyPrecedes(Now, Events.stack(*Created), At))
    return false;
  return llvm::none_of(Events.sites(), [&](SiteIndex Site) {
    const std::vector<EventIndex> &Here = Events.eventsAt(Site);
    if (Events[Here.front()].Kind != EventKind::DestroyStream ||
        llvm::none_of(Here, [&](EventIndex E) {
          return Events[E].Stream == Work.Stream;
        }))
      return false;
    // It must be destroyed later in a function that the point is inside of.
    for (const Position &Later : Events.stack(Site))
      for (const Position &Frame : At.Frames)
        if (Later != Frame && Now.functionAt(Later) == Now.functionAt(Frame))
          return Later.Offset <
                 (&Frame == &At.Frames.front() ? At.offset() : Frame.Offset);
    return true;
  });
}

/// The stream of a policy's `on`, or of the last `cublasSetStream` or its like.
std::optional<ExprInContext> streamGivenToLibrary(const Snapshot &Now,
                                                  const EventGraph &Events,
                                                  const Event &Work) {
  Stack Frames = Events.stack(*Work.Site);
  const unsigned Offset = Frames.front().Offset;
  const Function *In = Now.functionAt(Frames.front());
  if (!In || Work.IsKernel || In->statementsAt(Offset).empty())
    return std::nullopt;
  const Span Own = In->statementsAt(Offset).front()->Range;
  for (const Call &C : llvm::reverse(In->Calls))
    if (C.IsSystem && C.Stream.Op != Expr::Opaque &&
        (Own.contains(C.Offset) ||
         (C.Does->has(libraries::Role::StreamReceiver) &&
          In->dominates(C.Offset, Offset)))) {
      Frames.front().Offset = C.Offset;
      return ExprInContext{C.Stream, Frames, C.MayBeSkipped};
    }
  return std::nullopt;
}

} // namespace

std::optional<Rematerialized> rematerialize(const Snapshot &Now,
                                            const ExprInContext &From,
                                            const InsertionPoint &To) {
  return Rematerializer(Now, From, To).run();
}

std::vector<ExprInContext> namesAtCreation(const Snapshot &Now,
                                           const EventGraph &Events,
                                           std::optional<SiteIndex> Site) {
  std::vector<ExprInContext> Spellings;
  if (!Site)
    return Spellings;
  const Stack &Frames = Events.stack(*Site);
  for (const Call *C : Now.callsAt(Frames.front(), [](const Call &C) {
         return !C.Arguments.empty() &&
                (C.Does->mayAllocateManaged() ||
                 C.allocates(libraries::Resource::Stream));
       }))
    Spellings.push_back(
        {Expr::unary("*", C->Arguments[0].Value), Frames, C->MayBeSkipped});
  for (auto At = Frames.begin(); At != Frames.end(); ++At)
    for (const Call *C : Now.callsAt(
             *At, [](const Call &C) { return C.Result.Op != Expr::Opaque; }))
      Spellings.push_back(
          {C->Result, Stack(At, Frames.end()), C->MayBeSkipped});
  return Spellings;
}

std::vector<Expr> nameAllocation(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory,
                                 const InsertionPoint &At) {
  const trace::Allocation &A = Events.allocation(Memory);
  if (!A.Site)
    return {Expr::verbatim("&" + A.Name)};
  std::vector<Expr> Names;
  for (const ExprInContext &From : namesAtCreation(Now, Events, A.Site))
    if (std::optional<Rematerialized> Name = rematerialize(Now, From, At))
      Names.push_back(std::move(Name->Value));
  return Names;
}

std::vector<const Call *> callsOf(const Snapshot &Now, const EventGraph &Events,
                                  const Event &E) {
  const Position &At = Events.stack(*E.Site).front();
  std::vector<const Call *> Calls = Now.callsAt(At, [&](const Call &C) {
    return E.IsKernel ? C.IsKernel : C.IsSystem && C.Callee == E.Name;
  });
  // One macro may launch several kernels.
  auto IsNamed = [&](const Call *C) {
    return llvm::StringRef(E.Name).contains(C->Callee);
  };
  if (llvm::any_of(Calls, IsNamed))
    std::erase_if(Calls, [&](const Call *C) { return !IsNamed(C); });
  if (Calls.empty() && !E.IsKernel)
    Calls = Now.callsAt(At, [](const Call &C) {
      return C.IsSystem && llvm::any_of(C.Arguments, [](const Argument &A) {
               return !A.Parts.empty();
             });
    });
  return Calls;
}

std::optional<Rematerialized> nameStream(const Snapshot &Now,
                                         const EventGraph &Events,
                                         const Event &Work,
                                         const InsertionPoint &At) {
  if (!Work.Stream)
    return std::nullopt;
  const trace::StreamInfo &Info = Events.facts().Streams[*Work.Stream];
  std::vector<ExprInContext> Spellings;
  for (const Call *C : callsOf(Now, Events, Work))
    Spellings.push_back({C->Stream, Events.stack(*Work.Site), C->MayBeSkipped});
  if (!Info.Merged)
    llvm::append_range(Spellings, namesAtCreation(Now, Events, Info.Site));
  if (const std::optional<ExprInContext> Given =
          streamGivenToLibrary(Now, Events, Work))
    Spellings.push_back(*Given);
  for (const ExprInContext &From : Spellings)
    if (std::optional<Rematerialized> Name = rematerialize(Now, From, At);
        Name && isAliveAt(Now, Events, Work, At))
      return Name;
  return std::nullopt;
}

std::string inQuotes(llvm::StringRef Name) {
  // Template arguments and parameters go, but a getter keeps its parentheses.
  const std::size_t Cut =
      Name.find_first_of(Name.contains("()") ? "<" : "<(", 1);
  const llvm::StringRef Short = Name.take_front(Cut).rtrim();
  const bool Plain = Short.find_first_of("\r\n\\") == llvm::StringRef::npos &&
                     !Short.contains("*/") && !Short.empty();
  return Plain ? ("'" + Short + "'").str() : "it";
}

} // namespace umguard::rewrite
