#include "passes/rewrite/program/Snapshot.h"

#include "passes/rewrite/source/SpinLoops.h"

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
    return {};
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

bool tooLargeForHints(const trace::Trace &Facts) {
  return !Facts.Complete && Facts.Sites.size() > most(Limit::HintedSites);
}

} // namespace

Snapshot::Snapshot(const RewriteRequest &Request)
    : Request(Request),
      Footprints(std::make_shared<decltype(Footprints)::element_type>()),
      Index(Request.Indexed) {
  if (!compileAll())
    return;
  if (Request.Analysed && !detailFor(*this).AllFootprints) {
    addView(Request.Platforms.front(), std::move(*Request.Analysed));
    return;
  }
  analyzeOn(platformsToAnalyse(Request), /*MayDrop=*/true);
}

Snapshot::Snapshot(const Snapshot &Earlier, Draft Version)
    : Request(Earlier.Request), Files(std::move(Version)),
      Footprints(Earlier.Footprints), Index(Earlier.Index) {
  for (const auto &[Path, File] : Files.edited())
    if (File.get() != Earlier.Files.file(Path))
      Index.erase(Path);
  if (!compileAll())
    return;
  Compiled->shareDeviceCode(Earlier.Compiled);
  analyzeOn(
      llvm::map_to_vector<2>(Earlier.Views, std::mem_fn(&PlatformView::Target)),
      /*MayDrop=*/false);
}

bool Snapshot::compileAll() {
  EarlyIndex Early(/*WithHeaders=*/Request.Commands.size() == 1 &&
                   !Request.SelfContained);
  Compiled =
      compile(Request.Commands, Early.watching(Request.Frontend), overlay());
  Index.merge(Early.take(units()));
  return compiles();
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

void Snapshot::analyzeOn(llvm::ArrayRef<Platform> Targets, bool MayDrop) {
  AnalysisOptions Options = Request.Analysis;
  Options.RecordTrace = true;
  Options.TraceDetail = detailFor(*this);
  const std::size_t Selected = Request.Platforms.size();
  std::vector<AnalysisResult> All(Targets.size());
  for (const ProgramPlan &Plan : Compiled->plans()) {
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
      if (MayDrop && tooLargeForHints(All.front().Facts))
        All.resize(Selected);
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
  for (const Unit &U : units())
    Paths.insert(U.UserFiles.begin(), U.UserFiles.end());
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

bool Snapshot::isTooLargeForHints() const {
  return tooLargeForHints(Views.front().Events.facts());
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
  for (const ProgramPlan &Plan : Compiled->plans())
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

void Snapshot::indexFiles(std::set<std::string> Paths) const {
  auto IsWanted = [&](const std::string &Path) { return Paths.contains(Path); };
  // Every unit that reads a file has a say in what the file can call.
  std::vector<const Unit *> Parsed;
  std::set<std::string> ReadElsewhere;
  for (const Unit &U : units())
    if (llvm::any_of(U.UserFiles, IsWanted))
      Parsed.push_back(&U);
    else
      ReadElsewhere.insert(U.UserFiles.begin(), U.UserFiles.end());
  // The same parses complete these files too.
  for (const Unit *U : Parsed)
    for (const std::string &Path : U->UserFiles)
      if (!ReadElsewhere.contains(Path) && !Index.contains(Path))
        Paths.insert(Path);
  SourceIndex Found;
  // A unit that fails now has no events either.
  for (const Unit *U : Parsed)
    llvm::consumeError(
        visitAst(U->Command, Request.Frontend, overlay(),
                 [&](clang::ASTContext &Context, clang::Preprocessor &) {
                   indexUnit(Context, IsWanted, Found);
                 }));
  for (const std::string &Path : Paths)
    Index[Path] = std::make_shared<FileIndex>(std::move(Found[Path]));
}

const FileIndex &Snapshot::index(const FileDraft &File) const {
  if (!Index.contains(File.path()))
    indexFiles({File.path()});
  return *Index.at(File.path());
}

void Snapshot::indexAll() const {
  std::set<std::string> Missing;
  for (const FileDraft *File : userFiles())
    if (!Index.contains(File->path()))
      Missing.insert(File->path());
  indexFiles(std::move(Missing));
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
