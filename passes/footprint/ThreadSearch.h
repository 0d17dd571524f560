// Searches a launch for a thread that makes an access to given bytes.
//
// It works out the access's address for all threads and iterations at once, as
// an interval. If that does not decide, it halves the coordinate that does most
// to widen the interval, and tries each half.

#ifndef UMGUARD_PASSES_FOOTPRINT_THREADSEARCH_H
#define UMGUARD_PASSES_FOOTPRINT_THREADSEARCH_H

#include "passes/footprint/ThreadValues.h"

namespace umguard::footprint {

class ThreadSearch {
public:
  /// All of its searches together work out at most `Fuel` values.
  ThreadSearch(const ThreadCode &Code, const Probe &Question,
               std::uint64_t Fuel)
      : Code(Code), Question(Question), Fuel(Fuel) {}

  Touches touches(const Access &A);
  std::uint64_t fuelLeft() const { return Fuel + Spared; }

private:
  /// The answer for one group.
  struct Verdict {
    Touches Is = Touches::Never;
    /// If `Undecided`: a coordinate whose halves may tell.
    std::optional<Coordinate> Widest = {};
  };

  void findLoops(const Access &A);
  bool isCounter(const llvm::PHINode &Phi, const llvm::Loop &L) const;
  ThreadValues evaluator(const Iterations &Within) {
    return {Code, Question.Inputs, Threads, Within, Fuel};
  }
  Verdict enterLoop(unsigned Level, const Iterations &Outer);
  Arrival goesOn(unsigned Level, const Iterations &Outer, Interval Passes);
  bool endsIn(unsigned Level, const Iterations &Outer, Interval Passes);
  Iterations count(unsigned Level, const Iterations &Outer, Interval Passes);
  Verdict step(unsigned Level, const Iterations &Outer);
  Verdict judge(const Iterations &Within);
  bool isWanted(RegionId Id) const;

  const ThreadCode &Code;
  const Probe &Question;
  std::uint64_t Fuel;
  /// What the search for the latest access has given up.
  std::uint64_t Spared = 0;
  /// The access being searched for, the loops that decide it, outermost first,
  /// and the group being tried.
  const Access *Sought = nullptr;
  llvm::SmallVector<const llvm::Loop *, 4> Loops;
  Group Threads;
};

} // namespace umguard::footprint

#endif
