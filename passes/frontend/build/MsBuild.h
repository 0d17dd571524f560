// The language of Visual Studio's project files: properties, conditions,
// imports and items. It runs no task, and calls no function of a property.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_MSBUILD_H
#define UMGUARD_PASSES_FRONTEND_BUILD_MSBUILD_H

#include "passes/frontend/build/PathMap.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace umguard::frontend {

/// Properties, or the metadata of an item. The case of a name does not count.
class NamedValues {
public:
  /// Empty if it is not set.
  llvm::StringRef get(llvm::StringRef Name) const {
    const auto Found = Values.find(Name.lower());
    return Found == Values.end() ? llvm::StringRef() : Found->second;
  }
  void set(llvm::StringRef Name, llvm::StringRef Value) {
    Values[Name.lower()] = Value;
  }

private:
  std::map<std::string, std::string> Values;
};

struct MsBuildItem {
  /// `ClCompile`, `CudaCompile` or `ProjectReference`.
  std::string Kind;
  /// Absolute, and local.
  std::string File;
  NamedValues Metadata;
};

struct MsBuildProject {
  NamedValues Properties;
  /// The metadata that each kind of item starts with.
  std::map<std::string, NamedValues> Defaults;
  std::vector<MsBuildItem> Items;
  /// What could not be evaluated.
  std::set<std::string> Notes;
};

/// `Configuration` is as in "Debug" or "Debug|x64". If it is empty, x64 and
/// then Release are preferred.
llvm::Expected<MsBuildProject> evaluateProject(const std::string &Path,
                                               const NamedValues &Given,
                                               llvm::StringRef Configuration,
                                               const PathMap &Paths);

/// The items of a list such as `A;B=1;;C%20D`.
std::vector<std::string> splitMsBuildList(llvm::StringRef List);

} // namespace umguard::frontend

#endif
