#include "passes/rewrite/program/Snapshot.h"

#include "passes/rewrite/source/SpinLoops.h"
#include "passes/text/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace umguard::rewrite {
namespace {

/// The selected platforms, and then whichever value of
/// `concurrentManagedAccess` they lack. MXMACA has only the one.
std::vector<Platform> platformsToAnalyse(const RewriteRequest &Request) {
  std::vector<Platform> All = Request.Platforms;
  if (llvm::all_of(All, [](const Platform &P) { return P.Name == "maca"; }) ||
      Request.SelfContained)
    return All;
  for (const bool Concurrent : {false, true})
    if (llvm::none_of(All, [&](const Platform &P) {
          return Concurrent ? P.Migrates : !P.ConcurrentAccess;
        }))
      All.push_back(platformOfDevice(Concurrent, /*PageableAccess=*/false));
  return All;
}

/// A fix-it is a plain sync, which needs to know of a kernel only whether it
/// polls. Where the text rules that out, no device code is compiled for it.
trace::Detail detailFor(const Snapshot &Now) {
  if (!Now.request().SelfContained)
    return {.EveryAccess = !Now.isTooLargeForHints()};
  return {.AllFootprints = llvm::any_of(
              Now.userFiles(),
              [](const FileDraft *File) {
                return mayShareFlags(File->current().tokensIn(WholeFile));
              }),
          .EveryAccess = false};
}

std::pair<llvm::StringRef, unsigned> lineOf(const Finding &F) {
  return {F.Loc.File, F.Loc.Line};
}

bool tooLargeForHints(const AnalysisResult &Found) {
  return !Found.Facts.Complete &&
         (Found.Facts.Sites.size() > most(Limit::HintedSites) ||
          Found.Spent.Steps > most(Limit::StepsWithFixIts));
}

} // namespace

Snapshot::Snapshot(const RewriteRequest &Request)
    : Request(Request), Compiled(Request.Compiled),
      Footprints(std::make_shared<decltype(Footprints)::element_type>()),
      Index(Request.Indexed) {
  if (!compiles())
    return;
  if (Request.Analysed && !detailFor(*this).AllFootprints) {
    addView(Request.Platforms.front(), std::move(*Request.Analysed));
    return;
  }
  analyzeOn(platformsToAnalyse(Request));
}

Snapshot::Snapshot(const Snapshot &Earlier, Draft Version, bool IsAnalysed)
    : Request(Earlier.Request), Files(std::move(Version)), Compiled(nullptr),
      IsTooLargeForHints(Earlier.IsTooLargeForHints),
      Footprints(Earlier.Footprints), Index(Earlier.Index) {
  std::set<std::string> Changed;
  for (const auto &[Path, File] : Files.edited())
    if (File.get() != Earlier.Files.file(Path)) {
      Changed.insert(Path);
      Index.forget(Path);
    }
  Revised = Earlier.Compiled->revise(
      IsAnalysed ? Index.watching(Request.Frontend) : Request.Frontend,
      overlay(), Changed);
  Compiled = Revised.get();
  if (!IsAnalysed || !compiles())
    return;
  Index.noteCompiled(units());
  analyzeOn(llvm::map_to_vector<2>(Earlier.Views,
                                   std::mem_fn(&PlatformView::Target)));
}

Overlay Snapshot::overlay() const {
  Overlay Texts;
  for (const auto &[Path, File] : Files.edited())
    Texts[Path] = File->current().text().str();
  if (!Texts.empty() && !Request.HintsPath.empty() &&
      !Request.HintsText.empty())
    Texts[Request.HintsPath] = Request.HintsText;
  return Texts;
}

void Snapshot::analyzeOn(llvm::ArrayRef<Platform> Targets) {
  AnalysisOptions Options = Request.Analysis;
  Options.RecordTrace = true;
  Options.TraceDetail = detailFor(*this);
  const std::size_t Selected = Request.Platforms.size();
  std::vector<AnalysisResult> All(Targets.size());
  for (const ProgramPlan &Plan : Request.Programs) {
    llvm::Expected<std::unique_ptr<Program>> Linked = Compiled->link(Plan);
    if (!Linked) {
      const Gap Unlinked{
          {}, toString(Linked.takeError()), GapKind::CompileError};
      for (AnalysisResult &Sum : All) {
        Sum.Results.Gaps.push_back(Unlinked);
        Sum.Facts.Complete = false;
      }
      continue;
    }
    TakesDistances |= rewrite::takesDistances((*Linked)->host());
    Options.Footprints = &(*Footprints)[Plan.Units];
    Analyzer Prepared(**Linked, Options.Libraries);
    for (std::size_t Index = 0; Index < All.size(); ++Index) {
      Options.Target = Targets[Index];
      AnalysisResult One = Prepared.analyze(Options);
      llvm::append_range(All[Index].Results.Findings, One.Results.Findings);
      llvm::append_range(All[Index].Results.Gaps, One.Results.Gaps);
      trace::append(All[Index].Facts, std::move(One.Facts));
      All[Index].Spent.Steps += One.Spent.Steps;
      if (!Revised && tooLargeForHints(All.front())) {
        IsTooLargeForHints = true;
        All.resize(Selected);
      }
    }
  }
  for (auto [Target, Sum] : llvm::zip(Targets, All))
    addView(Target, std::move(Sum));
}

void Snapshot::addView(const Platform &Target, AnalysisResult Found) {
  std::ranges::stable_sort(Found.Results.Findings, {}, lineOf);
  Views.push_back({Target, Views.size() < Request.Platforms.size(),
                   std::move(Found.Results),
                   EventGraph(std::move(Found.Facts), Files)});
}

std::vector<const FileDraft *> Snapshot::userFiles() const {
  std::set<std::string> Paths;
  for (const ProgramPlan &Plan : Request.Programs)
    for (const std::size_t Part : Plan.Units)
      Paths.insert(units()[Part].UserFiles.begin(),
                   units()[Part].UserFiles.end());
  std::vector<const FileDraft *> All;
  for (const std::string &Path : Paths)
    if (const FileDraft *File = Files.file(Path))
      All.push_back(File);
  return All;
}

bool Snapshot::compiles() const {
  return llvm::none_of(
      units(), [](const Unit &U) { return U.Status == UnitStatus::Failed; });
}

const PlatformView *Snapshot::limited() const {
  const auto It = llvm::find_if(
      Views, [](const PlatformView &V) { return !V.Target.ConcurrentAccess; });
  return It == Views.end() ? nullptr : &*It;
}

const PlatformView *Snapshot::concurrent() const {
  const auto It = llvm::find_if(
      Views, [](const PlatformView &V) { return V.Target.Migrates; });
  return It == Views.end() ? nullptr : &*It;
}

bool Snapshot::isComplete() const {
  return llvm::all_of(
             units(),
             [](const Unit &U) { return U.Status == UnitStatus::Compiled; }) &&
         llvm::all_of(Views, [](const PlatformView &V) {
           return V.Events.facts().Complete;
         });
}

const std::vector<Reach> &Snapshot::reaches() const {
  if (Reaches)
    return *Reaches;
  Reaches.emplace();
  const libraries::Catalog Descriptions(Request.Analysis.Libraries);
  // A program that does not link has no allocations in the trace either.
  for (const ProgramPlan &Plan : Request.Programs)
    if (const auto Linked = llvm::expectedToOptional(Compiled->link(Plan)))
      llvm::append_range(*Reaches,
                         findReaches((*Linked)->host(), Descriptions));
  return *Reaches;
}

Finding Snapshot::asSaved(Finding F) const {
  auto Restore = [&](Location &Loc) {
    if (Files.edited().contains(Loc.File))
      Loc = positionOf(Files, Loc).location();
  };
  Restore(F.Loc);
  for (Note &N : F.Notes)
    Restore(N.Loc);
  llvm::for_each(F.Leads, Restore);
  return F;
}

bool Snapshot::wants(const PlatformView &On, Rule Id,
                     const Position &At) const {
  if (!On.Selected || !At.File)
    return false;
  const std::pair<llvm::StringRef, unsigned> Line(
      At.File->path(), At.File->current().lineAndColumn(At.Offset).first);
  return llvm::any_of(
      std::ranges::equal_range(On.Results.Findings, Line, {}, lineOf),
      [&](const Finding &F) {
        return F.Id == Id && Request.Wants(asSaved(F));
      });
}

const FileIndex &Snapshot::index(const FileDraft &File) const {
  return Index.of(File.path(), units(), Request.Frontend,
                  [&] { return overlay(); });
}

bool Snapshot::hasCudaAt(const FileDraft &File, unsigned Offset) const {
  if (!File.current().cudaUses().empty())
    return File.current().cudaUseFor(Offset) != nullptr;
  // A header with no CUDA of its own serves each build of its includers.
  return llvm::none_of(units(), [&](const Unit &U) {
    const FileDraft *Source = Files.file(U.Command.File);
    return Source && Source->current().isCudaOptional() &&
           llvm::is_contained(U.UserFiles, File.path());
  });
}

bool Snapshot::isInFramework(llvm::ArrayRef<Position> Frames) const {
  const FileDraft *Header = Frames.front().File;
  if (!Header || !isHeader(Header->path()))
    return false;
  const std::string &Top = Tops.above(Header->path());
  return !Top.empty() && llvm::any_of(Frames, [&](const Position &Caller) {
    return Caller.File && !isHeader(Caller.File->path()) &&
           !text::isWithin(Caller.File->path(), Top);
  });
}

bool Snapshot::isForeign(const FileDraft &File) const {
  const std::string &Top = Tops.above(File.path());
  return !Top.empty() && llvm::all_of(units(), [&](const Unit &U) {
    return U.IsBorrowed || !text::isWithin(U.Command.File, Top);
  });
}

const Function *Snapshot::functionAt(const Position &At) const {
  return At.File ? index(*At.File).functionAt(At.Offset) : nullptr;
}

std::vector<const Call *>
Snapshot::callsAt(const Position &At,
                  llvm::function_ref<bool(const Call &)> Test) const {
  std::vector<const Call *> Found;
  if (const Function *In = functionAt(At))
    for (const Call &C : In->Calls)
      if (C.isAt(At.Offset) && Test(C))
        Found.push_back(&C);
  return Found;
}

} // namespace umguard::rewrite
