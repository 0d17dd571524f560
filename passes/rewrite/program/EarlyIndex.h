// Indexes sources while they are compiled, which spares them a second parse.

#ifndef UMGUARD_PASSES_REWRITE_PROGRAM_EARLYINDEX_H
#define UMGUARD_PASSES_REWRITE_PROGRAM_EARLYINDEX_H

#include "passes/frontend/parse/Unit.h"
#include "passes/rewrite/source/SourceIndex.h"

#include "llvm/ADT/ArrayRef.h"

#include <mutex>

namespace umguard::rewrite {

/// Versions of the project share the entries of the files that they share.
using SharedIndex = std::map<std::string, std::shared_ptr<const FileIndex>>;

class EarlyIndex {
public:
  /// Headers pay only if there is one unit, since each unit that reads a file
  /// has a say in its entry.
  explicit EarlyIndex(bool WithHeaders) : WithHeaders(WithHeaders) {}

  /// Options under which `compile` fills this index.
  FrontendOptions watching(FrontendOptions Options);
  /// The entries that are complete. A unit that came from the cache gave none.
  SharedIndex take(llvm::ArrayRef<Unit> Units);

private:
  const bool WithHeaders;
  std::mutex Lock;
  SourceIndex Found;
};

} // namespace umguard::rewrite

#endif
