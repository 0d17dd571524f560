#include "passes/analysis/FindingLog.h"

#include "passes/ir/FunctionNames.h"
#include "passes/ir/Locations.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Instruction.h"

namespace umguard {

static constexpr const char *Called = " is called here";
static constexpr const char *Started =
    " is started here, to run on another thread";

bool isCallNote(const Note &N) {
  return N.Message.ends_with(Called) || N.Message.ends_with(Started);
}

bool FindingLog::isNew(Rule Id, ContextId At) const {
  const Location Loc = Stack.location(At);
  return !Findings.contains({Loc.File, Loc.Line, Id});
}

Finding *FindingLog::report(Rule Id, ContextId At, std::string Message,
                            std::vector<Note> Notes) {
  const llvm::SmallVector<UserFrame, 4> Frames = Stack.frames(At);
  if (Frames.empty() || !isNew(Id, At))
    return nullptr;
  auto FunctionOf = [](const UserFrame &Frame) {
    return nameOf(*Frame.At->getFunction()).Qualified;
  };
  std::erase_if(Notes, [](const Note &N) { return N.Loc.File.empty(); });
  for (auto [Inner, Outer] : llvm::zip(Frames, llvm::drop_begin(Frames))) {
    const std::string Callee = FunctionOf(Inner);
    const bool IsLambda = Callee.find("'lambda") != std::string::npos ||
                          Callee.find("$_") != std::string::npos;
    Note Call{Outer.Loc, (IsLambda ? "the lambda" : quoted(Callee)) +
                             (Outer.StartsThread ? Started : Called)};
    // A constructor calls a variant of itself, and OpenMP outlines a region
    // twice.
    if (Callee != FunctionOf(Outer) && !llvm::is_contained(Notes, Call))
      Notes.push_back(std::move(Call));
  }
  const Location &Loc = Frames.front().Loc;
  Finding &New = Findings[{Loc.File, Loc.Line, Id}];
  New.Id = Id;
  New.Level = ruleInfo(Id).DefaultSeverity;
  New.Loc = Loc;
  New.Message = std::move(Message);
  New.Function = FunctionOf(Frames.front());
  New.Notes = std::move(Notes);
  return &New;
}

void FindingLog::add(Finding New) {
  Key At{New.Loc.File, New.Loc.Line, New.Id};
  Findings.try_emplace(std::move(At), std::move(New));
}

void FindingLog::gap(const std::string &Reason) {
  if (const llvm::Instruction *At = Stack.userInstruction())
    gap(locationOf(*At), Reason);
}

void FindingLog::gap(const Location &Loc, const std::string &Reason) {
  Gaps.insert({Loc, Reason});
}

void FindingLog::suspect(Rule Id, ContextId At, const std::string &Reason) {
  const Location Loc = Stack.location(At);
  Suspects.try_emplace({Loc.File, Loc.Line, Id}, Gap{Loc, Reason});
}

Report FindingLog::take() {
  Report Result;
  for (auto &[At, Suspect] : Suspects)
    if (!Findings.contains(At))
      Gaps.insert(std::move(Suspect));
  for (auto &[At, Found] : Findings)
    Result.Findings.push_back(std::move(Found));
  Result.Gaps.assign(Gaps.begin(), Gaps.end());
  return Result;
}

} // namespace umguard
