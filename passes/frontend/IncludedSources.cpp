#include "passes/frontend/IncludedSources.h"

#include "passes/frontend/link/Includes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <set>
#include <utility>

using namespace llvm;

namespace umguard::frontend {

StringSet<> findIncludedNames(ArrayRef<CompileCommand> Commands) {
  StringSet<> Names, Visited;
  for (const CompileCommand &Command : Commands) {
    std::vector<std::string> Waiting{Command.File};
    while (!Waiting.empty()) {
      const std::string Path = std::move(Waiting.back());
      Waiting.pop_back();
      if (Path.empty() || !Visited.insert(Path).second)
        continue;
      for (const std::string &Name : ScannedFile(Path).includes()) {
        Names.insert(sys::path::filename(Name));
        Waiting.push_back(findOwnHeader(Name, Path, Command));
      }
    }
  }
  return Names;
}

std::vector<bool> findIncludedUnits(ArrayRef<const Unit *> Units) {
  StringSet<> Sources;
  for (const Unit *U : Units)
    Sources.insert(U->Command.File);
  // Pairs of an included source and its includer.
  std::set<std::pair<StringRef, StringRef>> Inclusions;
  for (const Unit *U : Units)
    if (U->Status != UnitStatus::Failed || U->IsSalvaged)
      for (const std::string &File : U->UserFiles)
        if (File != U->Command.File && Sources.contains(File))
          Inclusions.emplace(File, U->Command.File);
  StringSet<> Included;
  for (const auto &[File, Includer] : Inclusions)
    if (File > Includer || !Inclusions.contains({Includer, File}))
      Included.insert(File);
  std::vector<bool> Result;
  for (const Unit *U : Units)
    Result.push_back(Included.contains(U->Command.File));
  return Result;
}

} // namespace umguard::frontend
