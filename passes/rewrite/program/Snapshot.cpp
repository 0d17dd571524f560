#include "passes/rewrite/program/Snapshot.h"

#include "llvm/ADT/STLExtras.h"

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

} // namespace

Snapshot::Snapshot(const RewriteRequest &Request, Draft Version)
    : Request(Request), Files(std::move(Version)) {
  const std::unique_ptr<Build> Compiled =
      compile(Request.Commands, Request.Frontend, overlay());
  Units = Compiled->units();
  if (compiles())
    analyzeAll(*Compiled);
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

void Snapshot::analyzeAll(const Build &Compiled) {
  const std::vector<Platform> Targets = platformsToAnalyse(Request);
  std::vector<AnalysisResult> Merged(Targets.size());
  for (const ProgramPlan &Plan : Compiled.plans()) {
    llvm::Expected<std::unique_ptr<Program>> Linked = Compiled.link(Plan);
    const std::string Failure = Linked ? "" : toString(Linked.takeError());
    for (auto [Target, All] : llvm::zip(Targets, Merged)) {
      if (!Failure.empty()) {
        All.Results.Gaps.push_back({{}, Failure, GapKind::CompileError});
        All.Facts.Complete = false;
        continue;
      }
      AnalysisOptions Options = Request.Analysis;
      Options.Target = Target;
      Options.RecordTrace = true;
      AnalysisResult One = analyze(**Linked, Options);
      llvm::append_range(All.Results.Findings, One.Results.Findings);
      llvm::append_range(All.Results.Gaps, One.Results.Gaps);
      appendTrace(All.Facts, std::move(One.Facts));
    }
  }
  for (std::size_t I = 0; I < Targets.size(); ++I)
    Views.push_back({Targets[I], I < Request.Platforms.size(),
                     std::move(Merged[I].Results),
                     EventGraph(std::move(Merged[I].Facts), Files)});
}

std::vector<const FileDraft *> Snapshot::userFiles() const {
  std::set<std::string> Paths;
  for (const Unit &U : Units)
    Paths.insert(U.UserFiles.begin(), U.UserFiles.end());
  std::vector<const FileDraft *> All;
  for (const std::string &Path : Paths)
    if (const FileDraft *File = Files.file(Path))
      All.push_back(File);
  return All;
}

bool Snapshot::compiles() const {
  return llvm::none_of(
      Units, [](const Unit &U) { return U.Status == UnitStatus::Failed; });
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
             Units,
             [](const Unit &U) { return U.Status == UnitStatus::Compiled; }) &&
         llvm::all_of(Views, [](const PlatformView &V) {
           return V.Events.facts().Complete;
         });
}

Finding Snapshot::asSaved(Finding F) const {
  auto Restore = [&](Location &Loc) {
    if (Files.edited().contains(Loc.File))
      Loc = positionOf(Files, Loc).location();
  };
  Restore(F.Loc);
  for (Note &N : F.Notes)
    Restore(N.Loc);
  return F;
}

bool Snapshot::wants(const PlatformView &On, Rule Id,
                     const Position &At) const {
  if (!On.Selected || !At.File)
    return false;
  const unsigned Line = At.File->current().lineAndColumn(At.Offset).first;
  return llvm::any_of(On.Results.Findings, [&](const Finding &F) {
    return F.Id == Id && F.Loc.Line == Line && F.Loc.File == At.File->path() &&
           Request.Wants(asSaved(F));
  });
}

void Snapshot::indexFiles(const std::set<std::string> &Paths) const {
  auto Wanted = [&](const std::string &Path) { return Paths.contains(Path); };
  // Every unit that reads a file has a say in what the file can call.
  for (const Unit &U : Units) {
    if (llvm::none_of(U.UserFiles, Wanted))
      continue;
    // A unit that fails now has no events either.
    llvm::consumeError(
        visitAst(U.Command, Request.Frontend, overlay(),
                 [&](clang::ASTContext &Context, clang::Preprocessor &) {
                   indexUnit(Context, Wanted, Index);
                 }));
  }
  for (const std::string &Path : Paths)
    Index.try_emplace(Path);
}

const FileIndex &Snapshot::index(const FileDraft &File) const {
  if (!Index.contains(File.path()))
    indexFiles({File.path()});
  return Index.at(File.path());
}

void Snapshot::indexAll() const {
  std::set<std::string> Missing;
  for (const FileDraft *File : userFiles())
    if (!Index.contains(File->path()))
      Missing.insert(File->path());
  indexFiles(Missing);
}

bool Snapshot::hasCudaAt(const FileDraft &File, unsigned Offset) const {
  if (!File.current().cudaUses().empty())
    return File.current().cudaUseFor(Offset) != nullptr;
  // A header with no CUDA of its own serves each build of its includers.
  return llvm::none_of(Units, [&](const Unit &U) {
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
