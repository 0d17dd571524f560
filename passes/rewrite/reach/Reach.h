// Finds all that may get hold of a managed allocation.
//
// The trace shows what this build does while CUDA's calls succeed. An attach
// must hold beyond that, so this asks the first tier, which takes every branch
// of every compiled function in any order.

#ifndef UMGUARD_PASSES_REWRITE_REACH_REACH_H
#define UMGUARD_PASSES_REWRITE_REACH_REACH_H

#include "common/report/Report.h"
#include "passes/libraries/Catalog.h"

#include <set>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace umguard::rewrite {

/// A call in the user's code and its callers, innermost first. It ends at an
/// entry point, at a callback, or where callers are not told apart.
using CallPath = std::vector<Location>;

/// Where the memory of one allocating call, under one call path, may go.
struct Reach {
  CallPath Allocation;
  /// The launches, copies and library calls that are given a pointer to it, or
  /// memory that leads to one.
  std::set<CallPath> Work;
  /// The calls that may free it.
  std::set<Location> Releases;
  /// The user's functions that have such a pointer or memory, by their first
  /// lines.
  std::set<Location> Holders;
  /// The unqualified names of the variables that lead to it, and of those among
  /// them that another source file can name.
  std::set<std::string> Globals, ExportedGlobals;
  bool MayBeAttached = false;
  /// The program asks CUDA what kind of memory it is, or the like.
  bool IsInspected = false;
  /// Code out of view may get the pointer, or it is printed or written out. It
  /// may then come back from anywhere, so `Releases` has every release.
  bool Leaks = false;
  /// Its program has a copy or a memset. The trace has none whose pointers are
  /// unknown.
  bool BesideCopies = false;
  /// Its distance from other memory is taken, which leads back to it.
  bool IsMeasured = false;
  /// Some of `Work` is in an OpenMP region that did not allocate the memory,
  /// and that may choose a stream by the number of its thread.
  bool SharedByTeam = false;
};

/// Whether any `Reach` can be measured. This is far quicker than finding them.
bool takesDistances(const llvm::Module &Code);

/// One for each path to a call that may allocate managed memory.
std::vector<Reach> findReaches(const llvm::Module &Code,
                               const libraries::Catalog &Descriptions);

} // namespace umguard::rewrite

#endif
