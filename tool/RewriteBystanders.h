// The sources that a rewrite knows of but does not analyse, and the files that
// they share with those that it does.

#ifndef UMGUARD_TOOL_REWRITEBYSTANDERS_H
#define UMGUARD_TOOL_REWRITEBYSTANDERS_H

#include "passes/frontend/CompileCommand.h"
#include "passes/rewrite/source/Outline.h"

#include "llvm/ADT/ArrayRef.h"

#include <map>
#include <optional>

namespace umguard {

/// They are the other entries of the compile database or, without one, the
/// other sources in the directory that holds the analysed ones and the file.
class Bystanders {
public:
  /// `Database` is empty if there is none.
  Bystanders(std::vector<CompileCommand> Analysed, std::string Database)
      : Analysed(std::move(Analysed)), Database(std::move(Database)) {}

  /// One that includes the file, or that mentions one of the `Exports` which a
  /// linker could take from it. Empty if there is none.
  std::string userOf(const std::string &Path,
                     llvm::ArrayRef<std::string> Exports);

private:
  std::vector<CompileCommand> candidates(const std::string &Path) const;
  /// Null if the file cannot be read.
  const rewrite::Outline *outline(const std::string &Path);
  bool uses(const CompileCommand &Other, const std::string &Path,
            llvm::ArrayRef<std::string> Exports);

  std::vector<CompileCommand> Analysed;
  std::string Database;
  std::map<std::string, std::optional<rewrite::Outline>> Outlines;
};

} // namespace umguard

#endif
