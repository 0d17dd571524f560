#include "passes/rewrite/placement/Operand.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// A routine of the C library, by the positions of its arguments.
struct BulkRoutine {
  std::string_view Name;
  std::size_t Arguments;
  unsigned Written, Read;
  /// The bytes are the product of the arguments from here, up to there.
  unsigned FirstFactor, LastFactor;
};

constexpr std::array<BulkRoutine, 7> BulkRoutines = {{
    {"memcpy", 3, 0, 1, 2, 2},
    {"memmove", 3, 0, 1, 2, 2},
    {"memset", 3, 0, 0, 2, 2},
    {"fread", 4, 0, 0, 1, 2},
    {"fwrite", 4, 0, 0, 1, 2},
    {"write", 3, 1, 1, 2, 2},
    {"write", 2, 0, 0, 1, 1},
}};

std::optional<Operand> operandOfRoutine(const Snapshot &Now,
                                        const Stack &Frames, bool Written) {
  for (const Call *C :
       Now.callsAt(Frames.front(), [](const Call &C) { return C.IsSystem; }))
    for (const BulkRoutine &R : BulkRoutines) {
      if (R.Name != C->Callee || R.Arguments != C->Arguments.size())
        continue;
      Expr Bytes = Expr::number(1);
      for (unsigned I = R.FirstFactor; I <= R.LastFactor; ++I)
        Bytes = Expr::binary("*", Bytes, C->Arguments[I].Value);
      return Operand{{C->Arguments[Written ? R.Written : R.Read].Value, Frames,
                      C->MayBeSkipped},
                     Extent{Expr::number(0), Bytes, /*InBytes=*/true}};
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
  const Function *In = Now.functionAt(Frames.front());
  if (!In)
    return std::nullopt;
  const auto It = llvm::find_if(In->Accesses, [&](const Access &A) {
    return A.isAt(Frames.front().Offset);
  });
  if (It == In->Accesses.end())
    return std::nullopt;
  Operand Own{{It->Pointer, Frames, It->MayBeSkipped}, std::nullopt};
  for (const Statement *S : In->statementsAt(It->Offset)) {
    if (!S->Counts || !dependsOn(It->Index, S->Counts->Counter))
      continue;
    // The index is the counter, or the counter plus something else.
    auto At = [&](const Expr &Value) {
      return transform(It->Index, [&](Expr E) {
        return dependsOn(S->Counts->Counter, E) ? Value : E;
      });
    };
    const bool Sum = It->Index.Op == Expr::Binary && It->Index.Text == "+" &&
                     It->Index.Operands[1].Op == Expr::Name &&
                     !dependsOn(It->Index.Operands[0], S->Counts->Counter);
    if (Sum || It->Index.Op == Expr::Name)
      Own.Range = Extent{At(S->Counts->First), At(S->Counts->Limit), false};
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
        return C.Callee == "cudaMallocManaged";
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
