#include "passes/rules/support/Reporter.h"

#include "passes/ir/FunctionNames.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Instruction.h"

namespace umguard {

static constexpr const char *Called = " is called here";
static constexpr const char *Started =
    " is started here, to run on another thread";

bool isCallNote(const Note &N) {
  return N.Message.ends_with(Called) || N.Message.ends_with(Started);
}

bool Reporter::isNew(Rule Id, ContextId At, Confidence Trust) const {
  const Location Loc = Stack.location(At);
  const Key Line{Loc.File, Loc.Line, Id};
  return !Findings.contains(Line) &&
         (Trust.certain() || !Undecided.contains(Line));
}

static std::string functionOf(const UserFrame &Frame) {
  return nameOf(*Frame.At->getFunction()).Qualified;
}

static void addCallNotes(llvm::ArrayRef<UserFrame> Frames,
                         std::vector<Note> &Notes) {
  for (auto [Inner, Outer] : llvm::zip(Frames, llvm::drop_begin(Frames))) {
    const std::string Callee = functionOf(Inner);
    const bool IsLambda = Callee.find("'lambda") != std::string::npos ||
                          Callee.find("$_") != std::string::npos;
    Note Call{Outer.Loc, (IsLambda ? "the lambda" : quoted(Callee)) +
                             (Outer.StartsThread ? Started : Called)};
    // A constructor calls a variant of itself, and OpenMP outlines a region
    // twice.
    if (Callee != functionOf(Outer) && !llvm::is_contained(Notes, Call))
      Notes.push_back(std::move(Call));
  }
}

static std::string reasonFor(const Claim &Doubtful) {
  if (Doubtful.Trust.must())
    return "on a path that may be impossible, " + Doubtful.Message;
  if (Doubtful.Undecided.empty())
    return "it could not be decided whether " + Doubtful.Message;
  return Doubtful.Undecided;
}

Finding *Reporter::report(Rule Id, Claim New) {
  const llvm::SmallVector<UserFrame, 4> Frames = Stack.frames(New.At);
  if (Frames.empty() || !isNew(Id, New.At, New.Trust))
    return nullptr;
  // Any order of calls must cope with pending work. Other faults, such as a use
  // after a call that frees, would be the caller's.
  const std::vector<Note> &Order = Stack.enclosing().CallOrder;
  if (!Order.empty() && !New.NeedsWait)
    return nullptr;
  llvm::append_range(New.Notes, Order);
  const Location &Loc = Frames.front().Loc;
  const Key Line{Loc.File, Loc.Line, Id};
  std::erase_if(New.Notes, [](const Note &N) { return N.Loc.File.empty(); });
  addCallNotes(Frames, New.Notes);
  if (!New.Trust.certain()) {
    Undecided.emplace(Line,
                      Gap{Loc, reasonFor(New), GapKind::Undecided, New.Notes});
    return nullptr;
  }
  Finding &Found = Findings[Line];
  Found.Id = Id;
  Found.Level =
      Order.empty() ? ruleInfo(Id).DefaultSeverity : Severity::Warning;
  Found.Loc = Loc;
  Found.Message = std::move(New.Message);
  Found.Function = functionOf(Frames.front());
  Found.Notes = std::move(New.Notes);
  return &Found;
}

void Reporter::add(Finding New) {
  Key Line{New.Loc.File, New.Loc.Line, New.Id};
  Findings.try_emplace(std::move(Line), std::move(New));
}

Report Reporter::take() {
  Report Result;
  for (auto &[Line, Open] : Undecided)
    if (!Findings.contains(Line))
      Result.Gaps.push_back(std::move(Open));
  for (auto &[Line, Found] : Findings)
    Result.Findings.push_back(std::move(Found));
  return Result;
}

} // namespace umguard
