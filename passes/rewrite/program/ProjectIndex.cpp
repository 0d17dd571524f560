#include "passes/rewrite/program/ProjectIndex.h"

#include "passes/frontend/Frontend.h"
#include "passes/rewrite/source/UnitIndexer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <mutex>

namespace umguard::rewrite {
namespace {

/// Names a unit. Where several have a function, that of the least one counts,
/// in whichever order they were compiled.
using Reader = std::string;

Reader readerOf(const CompileCommand &Command) {
  return llvm::utostr(static_cast<unsigned>(Command.System)) +
         llvm::utostr(Command.IsCrossCompiled) + Command.File + '\n' +
         llvm::join(Command.Flags, "\n");
}

/// A reader, and a position among the instances that it has given.
using Rank = std::pair<Reader, std::size_t>;

} // namespace

struct ProjectIndex::Entry {
  bool awaits(const Reader &By) const {
    return !IsWhole && !Readers.contains(By);
  }
  void add(const Reader &By, FilePart Part);
  void finish();

  FileIndex Index;
  /// No reader is missing, and the instances have been moved to `Index`.
  bool IsWhole = false;
  std::set<Reader> Readers;
  std::map<Rank, std::map<Span, Function>> Instances;
  std::map<InstanceKey, Rank> Ranks;
};

void ProjectIndex::Entry::add(const Reader &By, FilePart Part) {
  Index.Sees = std::min(Index.Sees, Part.Declared.Sees);
  for (const auto Names :
       {&FileIndex::NamesOfNumberArrays, &FileIndex::NamesOfObjects})
    for (const llvm::StringRef Name : (Part.Declared.*Names).keys())
      (Index.*Names).insert(Name);
  for (auto [Position, Each] : llvm::enumerate(Part.Instances)) {
    const Rank Own{By, Position};
    if (Each.Key) {
      Rank &Least = Ranks.try_emplace(*Each.Key, Own).first->second;
      if (Least < Own)
        continue;
      Instances.erase(std::exchange(Least, Own));
    }
    Instances[Own] = std::move(Each.Functions);
  }
}

void ProjectIndex::Entry::finish() {
  for (auto &[Order, Functions] : std::exchange(Instances, {})) {
    Index.Functions.merge(Functions);
    for (auto &[Range, Repeated] : Functions)
      Index.Functions[Range].absorb(std::move(Repeated));
  }
  for (auto &[Range, Each] : Index.Functions)
    Each.finish();
  Ranks.clear();
  IsWhole = true;
}

ProjectIndex::Entry &ProjectIndex::entry(const std::string &Path) {
  std::shared_ptr<Entry> &Known = Files[Path];
  if (!Known)
    Known = std::make_shared<Entry>();
  return *Known;
}

void ProjectIndex::add(const CompileCommand &Command,
                       clang::ASTContext &Context, bool AllFiles) {
  static std::mutex Lock;
  const Reader By = readerOf(Command);
  auto Parts = indexUnit(
      Context,
      [&](const std::string &Path) {
        const std::lock_guard Guard(Lock);
        return (AllFiles || Path == Command.File) && entry(Path).awaits(By);
      },
      [&](const std::string &Path, const InstanceKey &Key) {
        const std::lock_guard Guard(Lock);
        const auto &Ranks = entry(Path).Ranks;
        const auto It = Ranks.find(Key);
        return It != Ranks.end() && It->second.first < By;
      });
  const std::lock_guard Guard(Lock);
  for (auto &[Path, Part] : Parts)
    entry(Path).add(By, std::move(Part));
}

FrontendOptions ProjectIndex::watching(FrontendOptions Options) {
  Options.OnHostAst = [this](const CompileCommand &Command,
                             clang::ASTContext &Context) {
    add(Command, Context, WithHeaders);
  };
  return Options;
}

void ProjectIndex::noteCompiled(llvm::ArrayRef<Unit> Units) {
  for (const Unit &U : Units) {
    const Reader By = readerOf(U.Command);
    for (const std::string &Path : U.UserFiles)
      if (!U.FromCache && (WithHeaders || Path == U.Command.File))
        entry(Path).Readers.insert(By);
  }
}

const FileIndex &ProjectIndex::of(const std::string &Path,
                                  llvm::ArrayRef<Unit> Units,
                                  const FrontendOptions &Options,
                                  llvm::function_ref<Overlay()> Texts) {
  Entry &File = entry(Path);
  if (File.IsWhole)
    return File.Index;
  for (const Unit &U : Units) {
    const Reader By = readerOf(U.Command);
    if (U.SameAs || !File.awaits(By) || !llvm::is_contained(U.UserFiles, Path))
      continue;
    // A unit that fails now has no events either.
    llvm::consumeError(
        visitAst(U.Command, Options, Texts(),
                 [&](clang::ASTContext &Context, clang::Preprocessor &) {
                   add(U.Command, Context, /*AllFiles=*/true);
                 }));
    for (const std::string &Read : U.UserFiles)
      entry(Read).Readers.insert(By);
  }
  File.finish();
  return File.Index;
}

} // namespace umguard::rewrite
