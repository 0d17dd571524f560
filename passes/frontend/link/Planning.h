// Which files make up which executable, without the build's link commands.

#ifndef UMGUARD_PASSES_FRONTEND_PLANNING_H
#define UMGUARD_PASSES_FRONTEND_PLANNING_H

#include "passes/frontend/Frontend.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// What a linker would see of a unit.
struct LinkInput {
  std::string File;
  std::vector<std::string> Targets;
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
  /// It was not asked for: it is optional, the last choice for a symbol, and
  /// its `main` starts no program.
  bool IsReserve = false;
};

/// One program for each `main`, with the files of its target and those that
/// define what it needs. The files left over form libraries. No plan holds two
/// files that define the same strong symbol.
std::vector<ProgramPlan> planPrograms(llvm::ArrayRef<LinkInput> Inputs);

/// The user's symbols that some program needs and lacks.
std::set<std::string> missingSymbols(llvm::ArrayRef<LinkInput> Inputs,
                                     llvm::ArrayRef<ProgramPlan> Plans);

} // namespace umguard::frontend

#endif
