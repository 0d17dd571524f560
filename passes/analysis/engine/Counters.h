// Keeps the counters of a summarised loop in step.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_COUNTERS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_COUNTERS_H

#include "passes/analysis/domain/Memory.h"

namespace umguard {

/// Widening bounds each variable by itself. After
///   for (i = 0; i < n; ++i) v.push_back(x);
/// it knows that `i` is `n`, but not that the size of `v` is. So each variable
/// that moved by a constant in the last peeled iteration is written as
/// `Start + Step * k`, with one `k` for all, for as long as the passes bear
/// that out.
class Counters {
public:
  using Registers = PersistentMap<Value>;

  Counters() = default;
  /// `Now` is the state at the start of iteration `Iteration`, and `Earlier` at
  /// the one before. `Phis` are the registers that the loop carries.
  Counters(const Memory &Mem, const State &Earlier, const Registers &Before,
           const State &Now, const Registers &After,
           llvm::ArrayRef<unsigned> Phis, std::int64_t Iteration);

  /// Gives each counter the value that it has at the start of `Iteration`.
  void apply(Memory &Mem, State &S, Registers &In,
             const Value &Iteration) const;
  /// Drops those that do not have that value, and returns whether there were
  /// any.
  bool dropStrays(const Memory &Mem, const State &S, const Registers &In,
                  const Value &Iteration);
  /// For a loop that frees memory. A number on the heap that it counts down may
  /// be one of references, and how far the loop takes it is not known.
  void dropReleases(const Memory &Mem);

private:
  struct Counter {
    /// A register, if there is no object.
    unsigned Register = 0;
    ObjectId Object = 0;
    std::int64_t Offset = 0;
    std::int64_t Size = 0;
    Value Start = {};
    std::int64_t Step = 0;

    Value at(Arithmetic &Math, const Value &Iteration) const {
      return Math.add(Start, Math.multiply(Iteration, Value::constant(Step)));
    }
  };

  std::vector<Counter> All;
};

} // namespace umguard

#endif
