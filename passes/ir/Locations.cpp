#include "passes/ir/Locations.h"

#include "passes/frontend/link/Program.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard {

static std::string pathOf(const DIScope &Scope) {
  SmallString<128> Path;
  if (!sys::path::is_absolute(Scope.getFilename()))
    Path = Scope.getDirectory();
  sys::path::append(Path, Scope.getFilename());
  sys::path::remove_dots(Path);
  return std::string(Path);
}

Location locationOf(const DILocation *Loc) {
  if (!Loc)
    return {};
  return {pathOf(*Loc->getScope()), Loc->getLine(), Loc->getColumn()};
}

Location locationOf(const Function &F) {
  const DISubprogram *Info = F.getSubprogram();
  return Info ? Location{pathOf(*Info), Info->getLine(), 0} : Location();
}

Location locationOf(const Instruction &I) {
  for (const Instruction *Near = &I; Near; Near = Near->getNextNode())
    if (Near->getDebugLoc() && Near->getDebugLoc().getLine())
      return locationOf(Near->getDebugLoc().get());
  return locationOf(*I.getFunction());
}

Location locationOf(const GlobalVariable &Variable) {
  auto [Line, Rest] =
      Variable.getAttribute(attr::DefinedAt).getValueAsString().split(':');
  auto [Column, Path] = Rest.split(':');
  Location Loc{Path.str()};
  if (Line.getAsInteger(10, Loc.Line) || Column.getAsInteger(10, Loc.Column))
    return {};
  return Loc;
}

} // namespace umguard
