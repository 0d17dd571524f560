#include "passes/rewrite/placement/Operand.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// The argument at a position that a description gives, or null.
const Expr *argumentAt(const Call &C, const libraries::Argument &Which) {
  // Descriptions count `this` as the first argument.
  const unsigned Index = Which.Position - (C.IsMethod ? 1 : 0);
  return Which.Is == libraries::Argument::At && Index < C.Arguments.size()
             ? &C.Arguments[Index].Value
             : nullptr;
}

const Expr *argumentFor(const Call &C, libraries::Role Role) {
  return C.Does->has(Role) ? argumentAt(C, C.Does->Roles.at(Role)) : nullptr;
}

/// The buffer that a call such as `memcpy` or `fwrite` reads or writes.
const Expr *bufferOf(const Call &C, bool Written) {
  using libraries::Role;
  const libraries::Arguments &Listed =
      Written ? C.Does->CpuWrites : C.Does->CpuReads;
  return Listed.empty()
             ? argumentFor(C, Written ? Role::Destination : Role::Source)
             : argumentAt(C, Listed.front());
}

/// For a call in which the CPU goes through a buffer of a given size.
std::optional<Operand> operandOfRoutine(const Snapshot &Now,
                                        const Stack &Frames, bool Written) {
  for (const Call *C : Now.callsAt(Frames.front(), [](const Call &C) {
         return C.IsSystem && !C.Does->usesGpu();
       })) {
    const Expr *Buffer = bufferOf(*C, Written);
    if (!Buffer)
      Buffer = bufferOf(*C, !Written);
    const Expr *Size = argumentFor(*C, libraries::Role::Size);
    const Expr *Count = argumentFor(*C, libraries::Role::Count);
    if (Buffer && Size)
      return Operand{{*Buffer, Frames, C->MayBeSkipped},
                     Extent{Expr::number(0),
                            Count ? Expr::binary("*", *Size, *Count) : *Size,
                            /*InBytes=*/true}};
  }
  return std::nullopt;
}

std::optional<Operand> operandOfCall(const Snapshot &Now,
                                     const EventGraph &Events, const Event &E,
                                     const Use &U) {
  std::optional<Operand> Best;
  for (const Call *C : callsOf(Now, Events, E)) {
    const ArgumentPart *Pointer =
        U.Through ? findPart(*C, U.Through->Pointer) : nullptr;
    if (!Pointer || !Pointer->IsPointer)
      continue;
    Operand Own{{Pointer->Value, Events.stack(*E.Site), C->MayBeSkipped},
                extentAt(*C, *U.Through)};
    // The instantiation that the event belongs to divides the size away.
    if (!Best || printRange(Own.Pointer.Value, Own.Range).size() <
                     printRange(Best->Pointer.Value, Best->Range).size())
      Best = std::move(Own);
  }
  return Best;
}

std::optional<Operand> operandOfAccess(const Snapshot &Now,
                                       const Stack &Frames) {
  const Access *Element = accessAt(Now, Frames.front());
  if (!Element)
    return std::nullopt;
  const Function *In = Now.functionAt(Frames.front());
  Operand Own{{Element->Pointer, Frames, Element->MayBeSkipped}, std::nullopt};
  for (const Statement *S : In->statementsAt(Element->Offset)) {
    if (!S->Counts || !dependsOn(Element->Index, S->Counts->Counter))
      continue;
    // The index is the counter, or the counter plus something else.
    auto At = [&](const Expr &Value) {
      return transform(Element->Index, [&](Expr E) {
        return dependsOn(S->Counts->Counter, E) ? Value : E;
      });
    };
    const bool Sum = Element->Index.Op == Expr::Binary &&
                     Element->Index.Text == "+" &&
                     Element->Index.Operands[1].Op == Expr::Name &&
                     !dependsOn(Element->Index.Operands[0], S->Counts->Counter);
    if (Sum || Element->Index.Op == Expr::Name)
      Own.Range = Extent{At(S->Counts->First), At(S->Counts->Limit), false};
    else
      Own.Range = extentBackwards(Element->Index, *S->Counts);
    break;
  }
  return Own;
}

/// The factors of a product, without any `sizeof`.
std::vector<Expr> factorsOf(const Expr &E) {
  if (E.Op == Expr::Cast)
    return factorsOf(E.Operands[0]);
  if (E.Op != Expr::Binary || E.Text != "*")
    return llvm::StringRef(E.Text).starts_with("sizeof") ? std::vector<Expr>()
                                                         : std::vector{E};
  std::vector<Expr> Factors = factorsOf(E.Operands[0]);
  llvm::append_range(Factors, factorsOf(E.Operands[1]));
  return Factors;
}

} // namespace

const Access *accessAt(const Snapshot &Now, const Position &At) {
  if (const Function *In = Now.functionAt(At))
    for (const Access &A : In->Accesses)
      if (A.isAt(At.Offset))
        return &A;
  return nullptr;
}

std::optional<Operand> operandOf(const Snapshot &Now, const EventGraph &Events,
                                 const Event &E, const Use &U) {
  if (E.Kind != EventKind::HostAccess)
    return operandOfCall(Now, Events, E, U);
  const Stack &Frames = Events.stack(*E.Site);
  if (std::optional<Operand> Own = operandOfRoutine(Now, Frames, U.Writes))
    return Own;
  return operandOfAccess(Now, Frames);
}

bool isBulkCall(const Snapshot &Now, const EventGraph &Events, SiteIndex Site) {
  return Events.facts().Sites[Site].InLibrary ||
         operandOfRoutine(Now, Events.stack(Site), /*Written=*/false);
}

bool spellsAllocation(const Snapshot &Now, const EventGraph &Events,
                      AllocationIndex Memory, const Extent &Range,
                      const InsertionPoint &At) {
  const std::optional<SiteIndex> Site = Events.allocation(Memory).Site;
  if (!Site || !Range.Begin.isNumber(0))
    return false;
  const Stack &Frames = Events.stack(*Site);
  std::multiset<std::string> Used, Allocated;
  // A stencil may leave out the last few.
  const Expr &End = Range.End;
  const bool HasHalo = End.Op == Expr::Binary && End.Text == "-" &&
                       End.Operands[1].Op == Expr::Literal &&
                       End.Operands[1].Value.value_or(MaxHalo) < MaxHalo;
  for (const Expr &Factor : factorsOf(HasHalo ? End.Operands[0] : End))
    Used.insert(print(Factor));
  const std::vector<const Call *> Calls =
      Now.callsAt(Frames.front(), [](const Call &C) {
        return C.allocates(libraries::Resource::Managed);
      });
  if (Calls.empty())
    return false;
  Expr Size = Calls.front()->Arguments[1].Value;
  if (Size.Op == Expr::Name && Size.Var->Initial.Op == Expr::Binary)
    Size = Size.Var->Initial;
  for (const Expr &Factor : factorsOf(Size))
    for (const Expr &Here : factorsOf(rematerialize(Now, {Factor, Frames}, At)
                                          .value_or(Rematerialized())
                                          .Value))
      Allocated.insert(print(Here));
  return Used == Allocated;
}

} // namespace umguard::rewrite
