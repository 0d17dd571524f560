#include "passes/frontend/UnitTable.h"

#include "passes/frontend/link/Linking.h"

#include "llvm/Support/ThreadPool.h"

#include <malloc.h>
#include <mutex>

using namespace llvm;

namespace umguard::frontend {

void UnitTable::compileOne(std::size_t Index) {
  CompiledUnit &Result = Compiled[Index];
  const CompileCommand Command = Result.Outcome.Command;
  const bool IsBorrowed = Result.Outcome.IsBorrowed;
  if (std::chrono::steady_clock::now() < StartBy) {
    Result = Compiler.compileHost(Command);
  } else {
    Result = {};
    Result.Outcome.Command = Command;
    Result.Outcome.Gaps = {
        {{Command.File},
         "this file was not read: the time ran out; raise --time-limit",
         GapKind::Budget}};
  }
  Result.Outcome.IsBorrowed = IsBorrowed;
  LinkInput &Input = Symbols[Index];
  Input.File = Command.File;
  Input.Targets = Command.Targets;
  Input.LinkedTargets = Command.LinkedTargets;
  Input.Variant = {Command.System, Command.ReadArchitecture};
  Input.Strong = Input.Weak = Input.Needed = Input.NeededFromSystem = {};
  if (Result.Bitcode)
    cantFail(readSymbols(Result.Bitcode->Data, Input));
  Input.IsOptional |= !Result.Bitcode;
}

void UnitTable::compile(ArrayRef<std::size_t> Indices,
                        const Progress &OnProgress) {
  std::mutex ProgressLock;
  std::size_t Done = Compiled.size() - Indices.size();
  DefaultThreadPool Pool(hardware_concurrency(Jobs));
  for (const std::size_t Index : Indices)
    Pool.async([&, Index] {
      compileOne(Index);
      const std::lock_guard Guard(ProgressLock);
      if (OnProgress)
        OnProgress(++Done, Compiled.size(), Compiled[Index].Outcome);
    });
  Pool.wait();
  // The analysis runs on other threads, and could not reuse what these freed.
  malloc_trim(0);
}

void UnitTable::add(ArrayRef<CompileCommand> Commands,
                    const Progress &OnProgress) {
  std::vector<std::size_t> Added;
  for (const CompileCommand &Command : Commands) {
    Added.push_back(Compiled.size());
    Compiled.emplace_back().Outcome.Command = Command;
  }
  Symbols.resize(Compiled.size());
  compile(Added, OnProgress);
}

void UnitTable::takeOver(const UnitTable &Earlier,
                         const std::set<std::string> &Changed) {
  Compiled = Earlier.Compiled;
  Symbols.resize(Compiled.size());
  std::vector<std::size_t> Stale, Copies;
  for (const auto &[Index, Each] : enumerate(Compiled))
    if (Each.Bitcode &&
        any_of(Each.Outcome.UserFiles,
               [&](const std::string &Path) { return Changed.contains(Path); }))
      (Each.Outcome.SameAs ? Copies : Stale).push_back(Index);
  compile(Stale);
  for (const std::size_t Index : Copies) {
    const Unit &Before = Earlier.Compiled[Index].Outcome;
    Compiled[Index] = Compiled[*Before.SameAs];
    Compiled[Index].Outcome.Command = Before.Command;
    Compiled[Index].Outcome.SameAs = Before.SameAs;
  }
}

void UnitTable::copy(std::size_t Count, function_ref<bool(Unit &)> Change,
                     const Progress &OnProgress) {
  std::vector<std::size_t> Changed;
  for (std::size_t Index = 0; Index < Count; ++Index) {
    Unit &Copy = Compiled.emplace_back(Compiled[Index]).Outcome;
    Copy.SameAs = Copy.SameAs.value_or(Index);
    if (Change(Copy))
      Changed.push_back(Compiled.size() - 1);
    Symbols.emplace_back(Symbols[Index]).Variant = {
        Copy.Command.System, Copy.Command.ReadArchitecture};
  }
  compile(Changed, OnProgress);
}

} // namespace umguard::frontend
