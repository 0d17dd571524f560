#include "passes/rewrite/safety/StreamPairing.h"

#include "passes/rewrite/placement/Extent.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

bool isAlike(const Expr &A, const Expr &B) {
  return isPrintable(A) && isPrintable(B) && print(A) == print(B);
}

unsigned subscriptsOf(const Expr &E) {
  return E.Op == Expr::Subscript ? 1 + subscriptsOf(E.Operands[0]) : 0;
}

/// Substitutes the stream for the buffer in `E`. Given the pair `frames[k]` and
/// `streams[k]`, it turns `frames[i + 1]` into `streams[i + 1]`. The result is
/// opaque if `E` is no such buffer.
Expr counterpart(const Expr &E, const Expr &Buffer, const Expr &Stream,
                 bool Indexed = false) {
  if (E.Op != Buffer.Op || E.Op != Stream.Op)
    return {};
  if (E.Op == Expr::Name)
    return Indexed && dependsOn(E, Buffer) ? Stream : Expr();
  if (E.Op == Expr::Member && E.Text == Buffer.Text &&
      isAlike(Buffer.Operands[0], Stream.Operands[0]))
    return Expr::member(E.Operands[0], Stream.Text, E.Arrow, Stream.Visibility);
  if (E.Op != Expr::Subscript ||
      !isAlike(Buffer.Operands[1], Stream.Operands[1]))
    return {};
  Expr Element = Stream;
  Element.Operands = {counterpart(E.Operands[0], Buffer.Operands[0],
                                  Stream.Operands[0], /*Indexed=*/true),
                      E.Operands[1]};
  return Element;
}

/// Whether the assignment creates or frees what it assigns.
bool isStartOrEnd(const Snapshot &Now, const Function &In, unsigned Offset,
                  const Stack &Creation) {
  const std::vector<const Statement *> Chain = In.statementsAt(Offset);
  const Span Own = Chain.empty() ? Span() : Chain.front()->Range;
  return llvm::any_of(Creation,
                      [&](const Position &At) {
                        return Now.functionAt(At) == &In &&
                               Own.contains(At.Offset);
                      }) ||
         llvm::any_of(In.Calls, [&](const Call &C) {
           return C.freesMemory() && Own.contains(C.Offset);
         });
}

} // namespace

Expr resolveAt(const Snapshot &Now, const ExprInContext &From,
               const InsertionPoint &At) {
  Expr E = basePointer(
      rematerialize(Now, From, At).value_or(Rematerialized()).Value);
  while (
      E.Op == Expr::Name && !E.Var->Global &&
      E.Var->Initial.Op != Expr::Opaque && !At.In->changes(E, At.In->Range) &&
      !At.In->changes(E.Var->Initial, {E.Var->Scope.Begin, E.Var->Scope.End}))
    E = basePointer(E.Var->Initial);
  return E;
}

std::optional<StreamPairing> StreamPairing::of(Expr Buffer, Expr Stream) {
  if (!isAlike(counterpart(Buffer, Buffer, Stream), Stream))
    return std::nullopt;
  return StreamPairing(std::move(Buffer), std::move(Stream));
}

std::optional<Expr> StreamPairing::streamFor(const Snapshot &Now,
                                             const ExprInContext &Pointer,
                                             const InsertionPoint &At) const {
  ExprInContext Base = Pointer;
  Base.Value = basePointer(Base.Value);
  Expr Own = counterpart(resolveAt(Now, Base, At), Buffer, Stream);
  return isPrintable(Own) ? std::optional(std::move(Own)) : std::nullopt;
}

bool StreamPairing::respectedBy(const Snapshot &Now, const EventGraph &Events,
                                const Event &Work, const Use &U) const {
  const Stack &Frames = Events.stack(*Work.Site);
  const std::vector<const Call *> Calls = callsOf(Now, Events, Work);
  const std::vector<InsertionPoint> Points =
      insertionPointsAround(Now, Frames, Side::Before);
  return U.Through && !Calls.empty() && llvm::all_of(Calls, [&](const Call *C) {
           const ArgumentPart *Pointer = findPart(*C, U.Through->Pointer);
           return Pointer &&
                  llvm::any_of(Points, [&](const InsertionPoint &At) {
                    const std::optional<Expr> Own =
                        streamFor(Now, {Pointer->Value, Frames}, At);
                    // Outside a loop, only the first round's index would be
                    // compared.
                    return Own && At.Loops == loopsAround(Now, Frames) &&
                           isAlike(*Own,
                                   resolveAt(Now, {C->Stream, Frames}, At));
                  });
         });
}

/// A slot is a variable, member or element that holds a buffer or a stream, or
/// an array of those.
bool StreamPairing::isSlot(const Expr &E) const {
  const Expr &Own = arrayOf(E);
  return llvm::any_of(std::array{&Buffer, &Stream}, [&](const Expr *Slot) {
    const Expr &Root = arrayOf(*Slot);
    return Own.Op == Root.Op && Own.Text == Root.Text &&
           (Own.Op == Expr::Member || dependsOn(Own, Root)) &&
           subscriptsOf(E) <= subscriptsOf(*Slot);
  });
}

/// Whether the value gives another name to a whole array of buffers or streams.
bool StreamPairing::aliasesSlots(const Expr &Value) const {
  Expr Whole = basePointer(Value);
  if (Whole.Op == Expr::Unary ||
      (Whole.Op == Expr::Member && Whole.Text == "data()"))
    Whole = Expr(Whole.Operands[0]);
  return Buffer.Op == Expr::Subscript && Whole.Op != Expr::Subscript &&
         isSlot(Whole);
}

bool StreamPairing::areFixed(const Snapshot &Now, const Stack &Creation) const {
  auto Disturbs = [&](const Function &In) {
    auto Strays = [&](unsigned Offset) {
      return !isStartOrEnd(Now, In, Offset, Creation);
    };
    auto FillsSlot = [&](const LocatedExpr &Write) {
      return isSlot(Write.Of) && Strays(Write.Offset);
    };
    return llvm::any_of(In.Writes, FillsSlot) ||
           llvm::any_of(In.ListedMembers, FillsSlot) ||
           llvm::any_of(In.Locals,
                        [&](const auto &Local) {
                          return aliasesSlots(Local->Initial);
                        }) ||
           llvm::any_of(In.Calls, [&](const Call &C) {
             return Strays(C.Offset) &&
                    llvm::any_of(C.Arguments, [&](const Argument &A) {
                      return aliasesSlots(A.Value);
                    });
           });
  };
  return llvm::none_of(Now.userFiles(), [&](const FileDraft *File) {
    const llvm::StringRef Text = File->current().text();
    return (Text.contains(arrayOf(Buffer).Text) ||
            Text.contains(arrayOf(Stream).Text)) &&
           llvm::any_of(llvm::make_second_range(Now.index(*File).Functions),
                        Disturbs);
  });
}

} // namespace umguard::rewrite
