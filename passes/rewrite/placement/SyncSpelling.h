// How a wait for the GPU is spelt at a point. Without a stream, it is a wait
// for the device.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCSPELLING_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCSPELLING_H

#include "passes/rewrite/placement/InsertionPoint.h"

namespace umguard::rewrite {

struct SpeltWait {
  std::string Code;
  /// The text around the point shows that its functions and macros can be used
  /// there.
  bool SurelyCompiles = false;
};

class SyncSpeller {
public:
  explicit SyncSpeller(const Snapshot &Now) : Now(Now) {}

  /// Statements that wait on any device, best first: inside the user's checking
  /// macro, and then bare.
  std::vector<SpeltWait> plainWaits(const InsertionPoint &At,
                                    const std::optional<Expr> &Stream);

private:
  /// How one file calls CUDA.
  struct Usage {
    /// "cuda", "cu" or "mc".
    std::string Prefix;
    /// Its uses of checkers for that API, by offset.
    std::map<unsigned, std::pair<const Function *, std::string>> Checkers;
    /// One that other files use. Worked out on first use.
    std::optional<std::string> ProjectChecker;
    bool UndefinesMacros = false;
    bool HasNamespaces = false;
  };

  Usage &usageOf(const FileDraft &File);
  SpeltWait checkerAt(const InsertionPoint &At);

  const Snapshot &Now;
  std::map<const FileDraft *, Usage> Usages;
};

/// A statement that waits only on a device without concurrent access.
std::string waitIfLimited(const std::optional<Expr> &Stream);

} // namespace umguard::rewrite

#endif
