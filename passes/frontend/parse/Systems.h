// Reading a source as it is compiled for Windows or for aarch64.
//
// First we imitate that system, which needs nothing installed. The file is
// compiled for this machine and with its headers, but the user's own files see
// the system's macros, and for Windows MSVC's extensions and headers of ours.
//
// A program that needs more, such as NEON or Direct3D, is cross-compiled if the
// system's headers are installed. That holds for all of its files or for none,
// since they have to link.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_SYSTEMS_H
#define UMGUARD_PASSES_FRONTEND_PARSE_SYSTEMS_H

#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/TargetParser/Triple.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// For messages. `System` is foreign.
llvm::StringRef systemName(TargetSystem System);
/// The package of Debian and Ubuntu that has its headers.
llvm::StringRef crossHeadersPackage(TargetSystem System);

llvm::Triple tripleOf(const CompileCommand &Command);

/// What Clang's driver needs to read the command's file for its system.
std::vector<std::string> systemFlags(const CompileCommand &Command,
                                     bool ForPreamble);

/// The user's files see, for each of these, the macro that has `SwapPrefix`
/// before its name.
std::vector<std::string> swappedMacros(const CompileCommand &Command);
inline constexpr llvm::StringLiteral SwapPrefix = "__umguard_swap";

/// Whether `Text` names a macro that tells `System` from this machine.
bool mentionsSystem(llvm::StringRef Text, TargetSystem System);

/// A line that can change what the program does.
struct SystemCode {
  enum Kind : std::uint8_t {
    Elsewhere,
    /// A hint, or any other line of a function that uses the GPU.
    BesideGpuUse,
    /// A launch, a CUDA call or a wait, without which a program can break.
    Needed
  };
  unsigned Line = 0;
  Kind Is = Elsewhere;
  /// For each such test around it, the lines from its `#if` to the directive of
  /// this branch. Code that is skipped from elsewhere stays so on any system.
  std::vector<std::pair<unsigned, unsigned>> Tests;
};

/// That in `Text` which stands under an `#if` on such a macro.
std::vector<SystemCode> codeBySystem(llvm::StringRef Text, TargetSystem System);

} // namespace umguard::frontend

#endif
