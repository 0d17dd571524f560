#include "passes/rewrite/placement/InsertionPoint.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

unsigned countLoops(llvm::ArrayRef<const Statement *> Chain) {
  return llvm::count_if(
      Chain, [](const Statement *S) { return S->Is == Statement::Loop; });
}

/// Whether a build with other macros, or with OpenMP, may tie the statement to
/// the code on that side, so that nothing can go between.
bool isTiedInOtherBuild(const Outline &Text, const Function &In,
                        const Statement &S, Side Where) {
  auto GapBefore = [](const Statement &Own) {
    return Span{Own.PrecedingEnd, Own.Range.Begin};
  };
  for (auto Outer = S.Parent; Outer && S.Is == Statement::Loop;
       Outer = In.Statements[*Outer].Parent)
    if (Text.mentions(GapBefore(In.Statements[*Outer]), "collapse"))
      return true;
  if (Text.mentions(GapBefore(S), "section"))
    return true;
  return Where == Side::After
             ? !S.UnbracedIn && Text.nextCode(S.Range.End) == "else"
             : Text.hasConditionalHead(GapBefore(S));
}

/// New braces, and what follows a statement, must be in its arm of an `#if`.
bool fits(const Outline &Text, const Statement &S, Side Where) {
  if (!S.Placeable || (Where == Side::After && S.Is == Statement::Jump))
    return false;
  if (Where == Side::Before && !S.UnbracedIn)
    return true;
  const Span Arm = Text.armAt(S.Range.Begin);
  return Arm == Text.armAt(S.Range.End - 1) &&
         (!S.UnbracedIn || Arm == Text.armAt(S.PrecedingEnd - 1));
}

} // namespace

Insertion InsertionPoint::insert(std::string Code, std::string Reason) const {
  Insertion New{file(), *At, Where, std::move(Code), "", "", std::move(Reason),
                ""};
  if (RepeatsConditions) {
    const Outline &Text = file()->current();
    const Outline::Conditions Inner = Text.conditionsAt(Frames.front().Offset);
    llvm::append_range(
        New.Directives,
        llvm::drop_begin(Inner, Text.conditionsAt(offset()).size()));
  }
  return New;
}

void InsertionPoint::repeatConditions() {
  const Outline &Text = file()->current();
  const unsigned Inner = Frames.front().Offset;
  RepeatsConditions = Text.armAt(offset()).contains(Inner) &&
                      !Text.armAt(Inner).contains(offset()) &&
                      Text.macrosIn({offset(), Inner}).empty() &&
                      Text.lineAbove(At->PrecedingEnd, offset()) &&
                      !At->UnbracedIn;
}

Region InsertionPoint::region(const Snapshot &Now) const {
  Region R{file(), {offset(), At->SequenceEnd}, In, {}};
  const std::map<Span, Function> &All = Now.index(*file()).Functions;
  for (auto It = All.lower_bound({R.Range.Begin, 0});
       It != All.end() && It->first.Begin < R.Range.End; ++It)
    R.Lambdas.push_back(It->first);
  return R;
}

unsigned loopsAround(const Snapshot &Now, llvm::ArrayRef<Position> Frames) {
  unsigned Loops = 0;
  for (const Position &At : Frames)
    if (const Function *In = Now.functionAt(At))
      Loops += countLoops(In->statementsAt(At.Offset));
  return Loops;
}

std::vector<InsertionPoint> allPointsAround(const Snapshot &Now,
                                            const Stack &Frames, Side Where,
                                            Api Least) {
  std::vector<InsertionPoint> Points;
  for (auto At = Frames.begin(); At != Frames.end(); ++At) {
    const Function *In = Now.functionAt(*At);
    if (!In || !In->WhyNoCudaCalls.empty() ||
        Now.index(*At->File).Sees < Least ||
        !Now.request().MayEdit(At->File->path()))
      continue;
    const Stack Outer(At, Frames.end());
    unsigned Loops = loopsAround(Now, Outer);
    for (const Statement *S : In->statementsAt(At->Offset)) {
      Loops -= S->Is == Statement::Loop ? 1 : 0;
      if (fits(At->File->current(), *S, Where) &&
          !isTiedInOtherBuild(At->File->current(), *In, *S, Where) &&
          Now.hasCudaAt(*At->File, S->Range.Begin))
        Points.push_back({Outer, In, S, Where, Loops});
    }
  }
  return Points;
}

std::vector<InsertionPoint>
insertionPointsAround(const Snapshot &Now, const Stack &Frames, Side Where) {
  std::vector<InsertionPoint> Points =
      allPointsAround(Now, Frames, Where, Api::Runtime);
  std::erase_if(Points, [&](const InsertionPoint &At) {
    return Now.isInFramework(At.Frames);
  });
  return Points;
}

std::string whyNoInsertionPoint(const Snapshot &Now, const Stack &Frames) {
  const Position &At = Frames.front();
  const Function *In = Now.functionAt(At);
  if (!In)
    return "the code is in no function's body";
  if (!In->WhyNoCudaCalls.empty())
    return "'" + In->Name + "' " + In->WhyNoCudaCalls;
  if (!Now.request().MayEdit(At.File->path()))
    return "the file is excluded";
  if (Now.isInFramework(Frames))
    return "the code is in a header of another project";
  if (Now.index(*At.File).Sees == Api::None)
    return "the file does not include CUDA's headers";
  if (!Now.hasCudaAt(*At.File, At.Offset))
    return "the code is also compiled without CUDA";
  return "the code is inside a macro, an initialiser list or one expression";
}

bool holds(const EventGraph &Events, const InsertionPoint &P, SiteIndex Site) {
  return Events.isInside(Site, P.file(), P.At->Range);
}

std::vector<SiteIndex> otherCallers(const EventGraph &Events,
                                    const InsertionPoint &P) {
  const llvm::ArrayRef<Position> Callers =
      llvm::ArrayRef(P.Frames).drop_front();
  if (Callers.empty())
    return {};
  std::vector<SiteIndex> Others = Events.sitesInside(P.file(), P.At->Range);
  std::erase_if(Others, [&](SiteIndex Site) {
    return llvm::ArrayRef(Events.stack(Site)).take_back(Callers.size()) ==
           Callers;
  });
  return Others;
}

bool surelyRuns(const Snapshot &Now, llvm::ArrayRef<Position> Frames) {
  return llvm::all_of(Frames, [&](const Position &At) {
    const Function *In = Now.functionAt(At);
    return In && In->dominates(At.Offset, In->Range.End);
  });
}

bool surelyPrecedes(const Snapshot &Now, const Stack &Earlier,
                    const InsertionPoint &P) {
  llvm::ArrayRef<Position> Own = Earlier;
  llvm::ArrayRef<Position> Later = P.Frames;
  while (Own.size() > 1 && Later.size() > 1 && Own.back() == Later.back()) {
    Own = Own.drop_back();
    Later = Later.drop_back();
  }
  const Function *Shared = Now.functionAt(Own.back());
  if (!Shared || Shared != Now.functionAt(Later.back()) ||
      !Shared->dominates(Own.back().Offset,
                         Later.size() == 1 ? P.offset() : Later.back().Offset))
    return false;
  return surelyRuns(Now, Own.drop_back());
}

} // namespace umguard::rewrite
