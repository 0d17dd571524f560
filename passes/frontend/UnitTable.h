// The files of a build as they are compiled, each with its symbols.

#ifndef UMGUARD_PASSES_FRONTEND_UNITTABLE_H
#define UMGUARD_PASSES_FRONTEND_UNITTABLE_H

#include "passes/frontend/Frontend.h"
#include "passes/frontend/link/Planning.h"
#include "passes/frontend/parse/UnitCompiler.h"

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace umguard::frontend {

class UnitTable {
public:
  /// It can compile only `Commands`, and variants of them.
  UnitTable(llvm::ArrayRef<CompileCommand> Commands,
            const FrontendOptions &Options, const Overlay &Files)
      : Compiler(Commands, Options, Files), StartBy(Options.StartBy),
        Jobs(Options.Jobs) {}

  /// Appends a unit for each command.
  void add(llvm::ArrayRef<CompileCommand> Commands, const Progress &OnProgress);
  /// Compiles these units anew, by the commands that they hold.
  void compile(llvm::ArrayRef<std::size_t> Indices,
               const Progress &OnProgress = {});
  /// Appends a copy of each of the first `Count` units, for `Change` to amend.
  /// That returns whether the copy has to be compiled anew.
  void copy(std::size_t Count, llvm::function_ref<bool(Unit &)> Change,
            const Progress &OnProgress = {});
  /// Takes the units of another table, and compiles anew those that read one of
  /// the files. The symbols are not taken.
  void takeOver(const UnitTable &Earlier, const std::set<std::string> &Changed);

  UnitCompiler Compiler;
  /// These two have the same indices.
  std::vector<CompiledUnit> Compiled;
  std::vector<LinkInput> Symbols;

private:
  void compileOne(std::size_t Index);

  std::chrono::steady_clock::time_point StartBy;
  unsigned Jobs;
};

} // namespace umguard::frontend

#endif
