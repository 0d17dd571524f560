// From compile commands to linked programs, or to the AST of one file.

#ifndef UMGUARD_PASSES_FRONTEND_FRONTEND_H
#define UMGUARD_PASSES_FRONTEND_FRONTEND_H

#include "common/report/Report.h"
#include "passes/frontend/build/CompileCommand.h"
#include "passes/frontend/link/Program.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace umguard {

/// Contents that stand in for files, by absolute path. They are decoded as
/// files are, and the files need not exist.
using Overlay = std::map<std::string, std::string>;

struct FrontendOptions {
  /// Files to compile at once. 0 for one on each core.
  unsigned Jobs = 0;
  /// For preambles and compiled files; see `defaultCacheDirectory`. Empty for
  /// no cache.
  std::string CacheDirectory;
  /// Overrides the toolkit of every command. "none" for our own declarations.
  std::string CudaPath;
};

/// `$UMGUARD_CACHE_DIR` if set, or else `umguard` in the user's cache folder.
std::string defaultCacheDirectory();

enum class UnitStatus : std::uint8_t {
  Compiled,
  /// Some code was left out. `Unit::Gaps` says which.
  Partial,
  /// Its host code could not be read, so it is in no program. `Unit::Gaps`
  /// holds the first errors, and the command must exit with status 2.
  Failed,
};

/// Lines of one of the user's files, both ends included.
struct LineSpan {
  std::string File;
  unsigned First = 0;
  unsigned Last = 0;

  bool overlaps(const LineSpan &Other) const {
    return First <= Other.Last && Other.First <= Last && File == Other.File;
  }
  auto operator<=>(const LineSpan &) const = default;
};

/// The outermost macro call within which some macro was expanded.
struct MacroUse {
  LineSpan Call;
  unsigned FirstColumn = 0;
  unsigned LastColumn = 0;
  LineSpan Definition;

  auto operator<=>(const MacroUse &) const = default;
};

/// What the preprocessor did on the host side, of which the IR keeps no trace.
struct Preprocessing {
  /// The branches of `#if` that were not taken.
  std::set<LineSpan> Skipped;
  /// Only for macros from a file that has a NOLINT comment.
  std::set<MacroUse> Macros;
};

/// What became of one compile command.
struct Unit {
  CompileCommand Command;
  UnitStatus Status = UnitStatus::Failed;
  std::vector<Gap> Gaps;
  /// If it failed: the errors as Clang prints them, and what would fix them.
  std::string Diagnostics;
  /// The file and the headers that it read, system headers aside. Absolute.
  std::vector<std::string> UserFiles;
  Preprocessing Preprocessed;
  /// It is written for MXMACA's runtime, and not for CUDA's.
  bool IsMaca = false;
  bool FromCache = false;
  /// It was in reserve, and defines something that another unit needs.
  bool IsBorrowed = false;
};

/// The units that make up one executable or library. Programs may share units.
struct ProgramPlan {
  /// The target's name, or else that of the leading file.
  std::string Name;
  bool HasMain = false;
  /// Indices into `Build::units`. A unit that another includes is in no plan.
  std::vector<std::size_t> Units;
};

/// Compiled files. It must outlive its programs.
class Build {
public:
  virtual ~Build() = default;

  /// In the order of the commands, and then those that were borrowed.
  virtual const std::vector<Unit> &units() const = 0;
  virtual const std::vector<ProgramPlan> &plans() const = 0;
  /// What the user should be told, such as that no toolkit was found.
  virtual const std::vector<std::string> &notes() const = 0;

  /// Each program has an LLVM context of its own, so threads may link and
  /// analyse several at once.
  virtual llvm::Expected<std::unique_ptr<Program>>
  link(const ProgramPlan &Plan) const = 0;
};

/// Called as each file ends, on any thread but never on two at once.
using Progress =
    std::function<void(std::size_t Done, std::size_t Total, const Unit &Last)>;

/// Compiles the host side of every command. Failures are in the units. Those of
/// `Reserve` join them only to define what the others need.
std::unique_ptr<Build> compile(llvm::ArrayRef<CompileCommand> Commands,
                               const FrontendOptions &Options,
                               const Overlay &Files = {},
                               const Progress &OnProgress = {},
                               llvm::ArrayRef<CompileCommand> Reserve = {});

using AstVisitor =
    llvm::function_ref<void(clang::ASTContext &, clang::Preprocessor &)>;

/// Parses the host side of a file exactly as `compile` does, and calls `Visit`
/// once with the whole AST, on another thread. Fails where `compile` would.
///
/// Offsets in the source manager's buffers are those of `SourceText::Text`, and
/// file names are absolute. The buffers have `<< <` closed up, so take text to
/// write back from `readText`. The CUDA headers are precompiled: iterate over
/// `noload_decls()` of the translation unit to avoid loading them all.
llvm::Error visitAst(const CompileCommand &Command,
                     const FrontendOptions &Options, const Overlay &Files,
                     AstVisitor Visit);

/// Like `visitAst`, and then once more for the device side, if there is one.
/// Fails too if the host side had to leave a function out.
llvm::Error visitEachSide(const CompileCommand &Command,
                          const FrontendOptions &Options, const Overlay &Files,
                          AstVisitor Visit);

/// The `annotate` attribute that marks a `__managed__` variable in the AST.
inline constexpr llvm::StringLiteral ManagedAnnotation = "umguard.managed";

/// The host IR as text, and then that of each kernel's device module.
std::string dumpProgram(Program &P, bool WithDeviceCode);

} // namespace umguard

#endif
