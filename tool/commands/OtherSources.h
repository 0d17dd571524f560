// The sources that a rewrite knows of but does not analyse. An edit to a file
// that they use could break them.

#ifndef UMGUARD_TOOL_COMMANDS_OTHERSOURCES_H
#define UMGUARD_TOOL_COMMANDS_OTHERSOURCES_H

#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace umguard::tool {

/// They are the other entries of the compile database or, without one, the
/// other sources in the directory that holds the analysed ones and the file.
class OtherSources {
public:
  /// `Listed` is all of the database, and empty if there is none.
  OtherSources(std::vector<CompileCommand> Analysed,
               std::vector<CompileCommand> Listed)
      : Analysed(std::move(Analysed)), Listed(std::move(Listed)) {}

  /// One that includes the file, or that mentions one of the `Exports` which a
  /// linker could take from it. Empty if there is none.
  std::string userOf(const std::string &Path,
                     llvm::ArrayRef<std::string> Exports);

private:
  /// What a file mentions, whatever `#if` it is under.
  struct Mentions {
    llvm::StringSet<> Words;
    /// As they are spelt, without quotes or brackets.
    std::vector<std::string> Includes;
    /// See `findStrongDefinitions`.
    std::set<std::string> Definitions;
  };

  std::vector<CompileCommand> candidates(const std::string &Path) const;
  const Mentions &mentionsIn(const std::string &Path);
  bool uses(const CompileCommand &Other, const std::string &Path,
            llvm::ArrayRef<std::string> Exports);

  std::vector<CompileCommand> Analysed;
  std::vector<CompileCommand> Listed;
  std::map<std::string, Mentions> Scanned;
};

} // namespace umguard::tool

#endif
