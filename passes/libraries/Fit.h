// Checks the user's descriptions against the functions that they name. An entry
// with a wrong number in it would hide findings in silence.

#ifndef UMGUARD_PASSES_LIBRARIES_FIT_H
#define UMGUARD_PASSES_LIBRARIES_FIT_H

#include "passes/libraries/Catalog.h"

#include "llvm/ADT/DenseMap.h"

namespace llvm {
class Module;
} // namespace llvm

namespace umguard::libraries {

struct Misfit {
  enum Kind : std::uint8_t {
    /// The entry fits none of the functions that it matches.
    Always,
    /// It fits some overloads, and not others.
    Sometimes,
    /// It matches no function.
    Unused,
  };

  Kind Is = Always;
  /// Where the wrong value is written, in the text that was parsed.
  llvm::SMLoc Loc = {};
  std::string Message = {};
};

class FitCheck {
public:
  /// `Entries` must outlive the check.
  explicit FitCheck(llvm::ArrayRef<Description> Entries)
      : Entries(Entries), Known(Entries) {}

  /// Call this with the host code of each program.
  void add(const llvm::Module &Host);
  /// At most one for each entry, in the order of the entries.
  std::vector<Misfit> misfits() const;

private:
  struct Matches {
    bool SomeFits = false;
    std::optional<Misfit> First = {};
  };

  llvm::ArrayRef<Description> Entries;
  Catalog Known;
  llvm::DenseMap<const Description *, Matches> Seen;
};

} // namespace umguard::libraries

#endif
