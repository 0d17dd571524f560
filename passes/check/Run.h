// One run of the interpreter, with the rules and recorders listening.

#ifndef UMGUARD_PASSES_CHECK_RUN_H
#define UMGUARD_PASSES_CHECK_RUN_H

#include "passes/analysis/engine/Engine.h"
#include "passes/check/Check.h"

namespace umguard {

struct RunResult {
  AnalysisResult Analysis;
  /// Calls whose failure ended the program, and so hid what follows them.
  std::set<Location> FatalCalls;
  Loads Unsettled;
  bool MainReturned = false;
  /// Kernels without a footprint made numbers unknown, which may have opened
  /// paths that the program cannot take.
  bool LostNumbers = false;
  /// A kernel without a footprint may have constructed what the CPU then used.
  bool NeedsAllFootprints = false;
  /// Some access may meet pending work, and that was not decided.
  bool LeftAccessOpen = false;
  /// Functions with candidates that the run has not decided.
  std::vector<const llvm::Function *> OpenHolders;
};

/// Runs the whole program, or else `Root` alone.
RunResult runOnce(const PreparedProgram &Input, const AnalysisOptions &Options,
                  const EngineOptions &Mode, Budget &Steps,
                  const llvm::Function *Root = nullptr);

} // namespace umguard

#endif
