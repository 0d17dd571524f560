// The index of every source file. Units add to it while they are compiled,
// which spares them a second parse.

#ifndef UMGUARD_PASSES_REWRITE_PROGRAM_PROJECTINDEX_H
#define UMGUARD_PASSES_REWRITE_PROGRAM_PROJECTINDEX_H

#include "passes/frontend/parse/Unit.h"
#include "passes/rewrite/source/SourceIndex.h"

#include "llvm/ADT/ArrayRef.h"

namespace umguard::rewrite {

/// Copies share what is known of a file, until one of them forgets it.
class ProjectIndex {
public:
  /// Without `WithHeaders`, a compile adds only its own source file.
  explicit ProjectIndex(bool WithHeaders = false) : WithHeaders(WithHeaders) {}

  /// Options under which a compile adds its units. Call `noteCompiled` after
  /// it.
  FrontendOptions watching(FrontendOptions Options);
  void noteCompiled(llvm::ArrayRef<Unit> Units);
  void forget(const std::string &Path) { Files.erase(Path); }

  /// Every unit that reads a file has a say in what the file can call. So this
  /// parses those that have had none, such as the ones from the cache.
  const FileIndex &of(const std::string &Path, llvm::ArrayRef<Unit> Units,
                      const FrontendOptions &Options,
                      llvm::function_ref<Overlay()> Texts);

private:
  struct Entry;

  Entry &entry(const std::string &Path);
  void add(const CompileCommand &Command, clang::ASTContext &Context,
           bool AllFiles);

  bool WithHeaders;
  std::map<std::string, std::shared_ptr<Entry>> Files;
};

} // namespace umguard::rewrite

#endif
