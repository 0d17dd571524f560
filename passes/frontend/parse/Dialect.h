// The ways in which a file may turn out to be written. A failed parse reveals
// them, and the next one allows for them.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_DIALECT_H
#define UMGUARD_PASSES_FRONTEND_PARSE_DIALECT_H

#include "passes/frontend/build/CompileCommand.h"

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace umguard::frontend {

/// Which compiler the user's code is told that it is being read by. The later
/// ones are for code whose branches for nvcc or GCC do not compile in Clang.
enum class Identity : std::uint8_t { AsBuilt, NvccAndClang, OnlyClang };

struct Dialect {
  Language Lang = Language::Cuda;
  /// That of the command, unless the file compiles only for another.
  TargetSystem System = TargetSystem::Unnamed;
  Identity Claimed = Identity::AsBuilt;
  /// It has the texture references that CUDA 12 removed. Programs use `texture`
  /// as a name of their own, so we declare it only on demand.
  bool TextureReferences = false;
  /// It calls functions by the signatures that they had before CUDA 13.
  bool OldCalls = false;
  /// Its host code takes the type or the address of a `__device__` function.
  bool HostNamesDeviceCode = false;
  /// Its device code is the same without the bodies of its host functions.
  bool DeviceCodeStandsAlone = false;
  /// It asks for an older C++ than this toolkit's Thrust and libcu++ accept.
  bool NeedsCxx17 = false;
  /// Its includes have backslashes, or another letter case than the files.
  bool WindowsPaths = false;
  /// Folders of the project that hold its headers, and that its flags lack.
  std::vector<std::string> IncludeDirectories = {};
  /// Headers that are nowhere. The code that needs them is left out.
  std::set<std::string> AbsentHeaders = {};
  /// What it calls and only those can have declared.
  std::set<std::string> Undeclared = {};
};

} // namespace umguard::frontend

#endif
