// The calls that code out of view may make, with their arguments.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_OPENCALLS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_OPENCALLS_H

#include "passes/analysis/engine/Engine.h"

#include <tuple>
#include <vector>

namespace umguard {

/// A call that code out of view may make at any time.
struct OpenCall {
  const llvm::Function *Function = nullptr;
  llvm::SmallVector<Value, 4> Arguments = {};
  EntryKind Kind = EntryKind::Direct;
  /// As messages name it, and where they place it.
  std::string Name = {};
  Location Loc = {};
};

/// Whether the user wrote the body of `F`, and no description replaces it.
bool isOwn(const Functions &Summaries, const llvm::Function &F);
/// Whether it allocates, and is called before the work begins.
bool setsUp(const FunctionInfo &Info);
/// Whether `F` has somewhere to leave memory for a later call, or to find it: a
/// variable, or a pointer that it takes or returns.
bool canKeepState(const Functions &Summaries, const llvm::Function &F);
/// Whether it frees, and is called when the work is over.
bool tearsDown(const FunctionInfo &Info);

/// Adds the functions and constants that a function or a constant mentions.
void addNamedBy(const llvm::Value &Holder,
                llvm::SetVector<const llvm::Value *> &Found);

/// A call of `F` with unknown arguments. All methods of a class get the same
/// object, so that what its constructor allocates is known in the others.
OpenCall openCallOf(Engine &E, const llvm::Function &F, EntryKind Kind);
/// The calls of these callbacks, with their contexts. Adds to `S` the copies
/// that the library has kept.
std::vector<OpenCall> bindCallbacks(Engine &E, State &S,
                                    llvm::ArrayRef<Registration> Registered);
Outcomes runOpenCall(Engine &E, State S, const OpenCall &Call);

/// Which of several calls is made is input, as the outcome of `rand()` is. So
/// the paths of those calls can merge, and still be told apart.
class CallChoice {
public:
  explicit CallChoice(ValueTable &Values) : Which(Values.unknown()) {}

  /// `S` on the path of one further alternative.
  State next(State S) {
    // Nothing is known of it yet, so this cannot fail.
    std::ignore = S.Path.assume(Which, Range::exactly(Made++));
    return S;
  }

private:
  Value Which;
  std::int64_t Made = 0;
};

/// `S` once its work and its threads are over. What it attached stays so.
State whenIdle(State S, const State &Initial);

} // namespace umguard

#endif
