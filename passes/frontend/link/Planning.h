// Which files make up which executable.

#ifndef UMGUARD_PASSES_FRONTEND_LINK_PLANNING_H
#define UMGUARD_PASSES_FRONTEND_LINK_PLANNING_H

#include "passes/frontend/build/CompileCommand.h"
#include "passes/frontend/link/Program.h"

#include <set>
#include <string>
#include <vector>

#include "llvm/ADT/ArrayRef.h"

namespace umguard::frontend {

/// What a linker would see of a unit.
struct LinkInput {
  std::string File;
  std::vector<std::string> Targets;
  /// Empty if the build does not tell.
  std::set<std::string> LinkedTargets;
  /// The system and the architecture that it was read for. Only inputs that
  /// agree in these are linked.
  std::pair<TargetSystem, unsigned> Variant;
  /// The user's definitions that no other file of a program may repeat.
  std::vector<std::string> Strong;
  /// Definitions that may be repeated.
  std::vector<std::string> Weak;
  std::vector<std::string> Needed;
  /// Those that a system header declares, such as `operator new`.
  std::vector<std::string> NeededFromSystem;
  /// It joins a program only where it is needed, since another unit includes
  /// it or it did not compile.
  bool IsOptional = false;
  /// It was not asked for. It is the last choice for a symbol, and its `main`
  /// starts no program.
  bool IsReserve = false;
};

/// One program for each `main`, with the files of its target and those that
/// define what it needs. The files left over form libraries. No plan holds two
/// files that define the same strong symbol. Where the build does not tell
/// which of two such files a `main` is linked with, there is a program for
/// each.
std::vector<ProgramPlan> planPrograms(llvm::ArrayRef<LinkInput> Inputs);

/// Notes that name the files which were asked for and are in no executable,
/// with the reason. Empty if there is no executable at all.
std::vector<std::string> explainUnlinked(llvm::ArrayRef<LinkInput> Inputs,
                                         llvm::ArrayRef<ProgramPlan> Plans);

/// The user's symbols that some program needs and lacks.
std::set<std::string> missingSymbols(llvm::ArrayRef<LinkInput> Inputs,
                                     llvm::ArrayRef<ProgramPlan> Plans);

} // namespace umguard::frontend

#endif
