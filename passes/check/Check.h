// Checks one program for one machine.

#ifndef UMGUARD_PASSES_CHECK_CHECK_H
#define UMGUARD_PASSES_CHECK_CHECK_H

#include "common/ownership/Platform.h"
#include "common/report/Report.h"
#include "passes/frontend/link/Program.h"
#include "passes/libraries/Description.h"
#include "passes/limits/Budget.h"
#include "passes/limits/Effort.h"
#include "passes/trace/Trace.h"

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <vector>

namespace umguard {

struct AnalysisOptions {
  Platform Target = defaultPlatform();
  /// Distrust customary syncs.
  bool Strict = false;
  /// The size of each device, for `oversubscription`.
  std::optional<std::uint64_t> GpuMemory;
  /// Those of the rules that are off by default to run too.
  std::vector<Rule> OptionalRules;
  std::vector<libraries::Description> Libraries;
  /// Instructions to interpret, in all, before giving up.
  std::uint64_t Budget = 50'000'000;
  Deadline StopAt;
  /// Fill `AnalysisResult::Facts`. This needs device code.
  bool RecordTrace = false;
  trace::Detail TraceDetail;
  /// For a caller that analyses several versions of a program, all with the
  /// same kernels. The analysis uses these and adds to them.
  KnownFootprints *Footprints = nullptr;
};

struct AnalysisResult {
  /// Sorted, with one finding for each rule and line. Paths are absolute.
  Report Results;
  /// The places that were reached.
  std::set<Location> AllocationSites, LaunchSites;
  /// The lines, without columns, that touch memory which may be managed.
  std::set<Location> AccessLines;
  trace::Trace Facts;
  /// The analysis came to `main` or, in a library, there is a function of the
  /// user's.
  bool ReachedEntry = false;
  /// That of the run which gave these results.
  Effort Spent;
};

/// Analyses one program any number of times. What no machine changes is worked
/// out once.
class Analyzer {
public:
  /// Both must outlive it. `Libraries` are those of every analysis's options.
  Analyzer(Program &P, llvm::ArrayRef<libraries::Description> Libraries);
  Analyzer(const Analyzer &) = delete;
  Analyzer &operator=(const Analyzer &) = delete;
  ~Analyzer();

  AnalysisResult analyze(const AnalysisOptions &Options);

private:
  struct Shared;

  Program &P;
  std::unique_ptr<Shared> Common;
};

/// Whether `analyze` looks for all that the rule can find. If not, a
/// suppression of it that hides nothing may still be needed elsewhere.
bool checksFully(Rule Id, const AnalysisOptions &Options);

} // namespace umguard

#endif
