// Comparisons, searches and parsing of texts.

#include "passes/analysis/engine/StringComparisons.h"
#include "passes/api/Effects.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

namespace umguard::api {
namespace {

struct SamplesRead : PathFact {
  std::int64_t Count = 0;

  void join(const SamplesRead &Other) { Count = std::max(Count, Other.Count); }
  bool operator==(const SamplesRead &) const = default;
};

void noteQuery(Call &C, const Value &Text, const TextQuery &Asked) {
  C.Values.noteQuery(nameOfText(C.Mem, C.S, Text), Asked);
}

void compareTexts(Call &C, bool StopsAtNul) {
  constexpr std::int64_t Longest = most(Limit::ComparedLength);
  handleInspect(C);
  const std::int64_t Length =
      C.has(Role::Size) ? C.number(Role::Size).value_or(Range::Max) : Longest;
  if (Length > Longest)
    return;
  const auto A = C.Mem.string(C.S, C.at(0), Length);
  const auto B = C.Mem.string(C.S, C.at(1), Length);
  // `memcmp` goes on after a NUL.
  if (A && B &&
      (*A != *B ||
       (StopsAtNul ? std::ssize(*A) < Longest : std::ssize(*A) == Length)))
    C.Result = Value::constant(A->compare(*B));
  if (A.has_value() == B.has_value())
    return;
  const Value Text = C.at(A ? 1 : 0);
  const std::string &Literal = A ? *A : *B;
  const Value Matches = matchesLiteral(C.Mem, C.S, Text, Literal, Length);
  noteQuery(C, Text,
            {Length <= std::ssize(Literal) ? TextQuery::StartsWith
                                           : TextQuery::Equals,
             Literal, Matches});
  C.Result =
      C.math().select(Matches, Value::constant(0),
                      C.Values.derived(Digest(C.Result), Range().without(0)));
}

/// The literal, or the one letter, that the second argument is.
std::optional<std::string> needleOf(Call &C) {
  if (C.isPointer(1))
    return C.Mem.string(C.S, C.at(1));
  const std::int64_t Letter = C.S.Path.constant(C.at(1)).value_or(0);
  return Letter ? std::optional(std::string(1, static_cast<char>(Letter)))
                : std::nullopt;
}

/// Where `Text` holds `Needle`, or -1. It is the same for all ways to ask.
Value placeOf(Call &C, const Value &Text, const std::string &Needle) {
  if (const std::optional<std::string> Known = C.Mem.string(C.S, Text))
    return Value::constant(static_cast<std::int64_t>(Known->find(Needle)));
  const Value Place = C.Values.derived(
      Digest(nameOfText(C.Mem, C.S, Text), llvm::xxh3_64bits(Needle)),
      {-1, Range::Max});
  const Value Zero = Value::constant(0);
  noteQuery(C, Text,
            {TextQuery::Contains, Needle,
             C.math().compare(llvm::CmpInst::ICMP_SGE, Place, Zero)});
  noteQuery(C, Text,
            {TextQuery::StartsWith, Needle,
             C.math().compare(llvm::CmpInst::ICMP_EQ, Place, Zero)});
  return Place;
}

} // namespace

void handleStringLength(Call &C) {
  constexpr std::int64_t Longest = most(Limit::StringLength) - 1;
  accessFromCpu(C);
  const std::optional<std::string> Text =
      C.Mem.string(C.S, C.at(0), Longest + 1);
  if (Text && std::ssize(*Text) <= Longest) {
    C.Result = Value::constant(std::ssize(*Text));
    return;
  }
  C.Result = stableAnswer(C, {0, Range::Max});
  noteQuery(C, C.at(0), {TextQuery::Length, "", C.Result});
  // The solver must know that it is 0 just if the first letter is.
  const Value IsEmpty = C.math().compare(
      llvm::CmpInst::ICMP_EQ, C.Mem.load(C.S, C.at(0), 1), Value::constant(0));
  C.Values.define({.Opcode = llvm::Instruction::PHI,
                   .A = C.math().select(
                       IsEmpty, Value::constant(0),
                       C.Values.derived(Digest(C.Result), {1, Range::Max})),
                   .Result = C.Result});
}

void handleCompareStrings(Call &C) { compareTexts(C, /*StopsAtNul=*/true); }

/// Where the bytes are numbers that the program has computed, the result is no
/// free input.
void handleCompareBytes(Call &C) {
  compareTexts(C, /*StopsAtNul=*/false);
  const std::int64_t Size = C.number(Role::Size).value_or(0);
  if (C.Result.isConstant() || Size < 2 ||
      Size > static_cast<std::int64_t>(most(Limit::StructBytes)))
    return;
  const Value A = C.Mem.load(C.S, C.at(0), Size),
              B = C.Mem.load(C.S, C.at(1), Size);
  auto HasNumber = [&](const Value &Bytes) {
    return Bytes.Is == Value::Aggregate &&
           llvm::any_of(C.Values.cells(Bytes), [](const Cell &Member) {
             return Member.Size > 1 && Member.Content.Is != Value::Bytes &&
                    !Member.Content.isConstant();
           });
  };
  if (HasNumber(A) || HasNumber(B))
    C.Result = A == B ? Value::constant(0) : C.Values.forgotten(Digest(A, B));
}

void handleSearchString(Call &C) {
  applyDescription(C);
  const std::optional<std::string> Needle = needleOf(C);
  const Targets Text = C.Mem.targets(C.S, C.at(0));
  if (!Needle || !Text.only())
    return;
  const Value Place = placeOf(C, C.at(0), *Needle);
  C.Result = C.math().select(
      C.math().compare(llvm::CmpInst::ICMP_SGE, Place, Value::constant(0)),
      C.math().add(*Text.only(), stableAnswer(C, {0, Range::Max})),
      Value::constant(0));
}

/// `std::string::find`, from the start.
void handleFindInString(Call &C) {
  const Value Text = C.Mem.load(C.S, C.at(0));
  const std::optional<std::string> Needle = needleOf(C);
  if (!Needle || !C.at(2).isNull()) {
    if (C.Callee.isDeclaration())
      return handleInspect(C);
    return C.finishWith(C.E.calls().callBody(C.S, {&C.Callee, C.Args, C.Site}));
  }
  C.read(0);
  C.E.accesses().announce(C.S, {.Pointer = Text});
  C.Result = placeOf(C, Text, *Needle);
  noteQuery(C, Text,
            {TextQuery::Length, "", C.Mem.loadAt(C.S, C.at(0), PointerSize)});
}

void handleScan(Call &C) {
  applyDescription(C);
  std::int64_t Read = C.S.Facts.get<SamplesRead>().Count;
  static const llvm::Regex OnlyIntegers("^([^%]*%[dui])+[^%]*$");
  if (!C.E.options().SampleInput || Read >= most(Limit::Samples) ||
      !OnlyIntegers.match(C.Mem.string(C.S, C.arg(Role::Subject)).value_or("")))
    return;
  const auto Outputs = C.Args.drop_front(C.index(Role::Subject) + 1);
  for (const Value &Output : Outputs)
    C.Mem.store(C.S, Output, Value::constant(++Read), sizeof(std::int32_t));
  C.S.Facts.set(SamplesRead{{}, Read});
  C.Result = Value::constant(std::ssize(Outputs));
}

void handleParseInteger(Call &C) {
  handleInspect(C);
  noteQuery(C, C.at(0), {TextQuery::Number, "", C.Result});
}

} // namespace umguard::api
