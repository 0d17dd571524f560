// One linked executable or library, as the frontend hands it to the analysis.

#ifndef UMGUARD_PASSES_FRONTEND_LINK_PROGRAM_H
#define UMGUARD_PASSES_FRONTEND_LINK_PROGRAM_H

#include "passes/frontend/parse/Attributes.h"

#include <cstddef>
#include <string>
#include <vector>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace umguard {

namespace attr {
/// On a function of a file that was not asked for, and only defines what the
/// others call.
inline constexpr std::string_view Borrowed = "umguard-borrowed";
} // namespace attr

/// The units that make up one executable or library. Programs may share units.
struct ProgramPlan {
  /// The target's name, or else that of the leading file.
  std::string Name;
  bool HasMain = false;
  /// Indices into `Build::units`. A unit that another includes is in no plan.
  std::vector<std::size_t> Units;
  /// Its second unit more likely belongs to another program. So a fault that
  /// only this one has is a gap.
  bool IsUnlikely = false;
  /// A file with which it could also be linked, though no plan does that.
  std::string UntriedRival = {};
};

/// Both sides' IR is unoptimised and not inlined. It has been through
/// `mem2reg`, and keeps the names of variables, and line tables with columns
/// and absolute paths. It has no lifetime markers.
class Program {
public:
  virtual ~Program() = default;

  virtual const llvm::Module &host() const = 0;

  /// The device code of the kernel behind a host stub, in a module that also
  /// holds the device functions that it calls from other files. It is compiled
  /// on first use. Null if that fails or the kernel has no source.
  virtual const llvm::Function *deviceKernel(const llvm::Function &Stub) = 0;
};

/// The host IR as text, and then that of each kernel's device module.
std::string dumpProgram(Program &P, bool WithDeviceCode);

} // namespace umguard

#endif
