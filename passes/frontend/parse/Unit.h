// What goes into compiling one file, and what is known of the file afterwards.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_UNIT_H
#define UMGUARD_PASSES_FRONTEND_PARSE_UNIT_H

#include "common/report/Report.h"
#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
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

/// In which further ways to read a build.
struct VariantChoice {
  /// The files are read for these systems too, if their macros may matter.
  std::vector<TargetSystem> OtherSystems;
  /// And for these, if that is cheap or their macros decide over a use of the
  /// GPU.
  std::vector<TargetSystem> PossibleSystems;
};

struct FrontendOptions {
  /// Files to compile at once. 0 for one on each core.
  unsigned Jobs = 0;
  /// For preambles and compiled files; see `defaultCacheDirectory`. Empty for
  /// no cache.
  std::string CacheDirectory;
  /// Overrides the toolkit of every command. "none" for our own declarations.
  std::string CudaPath;
  VariantChoice Variants;
  /// A file whose turn comes later fails, with a gap of the kind `Budget`.
  std::chrono::steady_clock::time_point StartBy =
      std::chrono::steady_clock::time_point::max();
  /// Sees the AST of each file that is compiled for the host. It is called on
  /// several threads at once.
  std::function<void(const CompileCommand &, clang::ASTContext &)> OnHostAst;
};

/// `$UMGUARD_CACHE_DIR` if set, or else `umguard` in the user's cache folder.
std::string defaultCacheDirectory();

enum class UnitStatus : std::uint8_t {
  Compiled,
  /// Some code was left out. `Unit::Gaps` says which.
  Partial,
  /// Its host code could not be read, so it is in no program, unless it
  /// `IsSalvaged`. `Unit::Gaps` holds the first errors, and the command must
  /// exit with status 2.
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
  /// The folders of the project that had to be added with `-I`.
  std::vector<std::string> AddedDirectories;
  /// It failed for lack of headers, and what compiles without them is checked.
  bool IsSalvaged = false;
  /// It does not compile for the system of its command, and was read for this
  /// machine.
  bool HasFallenBack = false;
  /// The file and the headers that it read, system headers aside. Absolute.
  std::vector<std::string> UserFiles;
  Preprocessing Preprocessed;
  /// It is written for MXMACA's runtime, and not for CUDA's.
  bool IsMaca = false;
  bool FromCache = false;
  /// It was not asked for, but defines something that another unit needs.
  bool IsBorrowed = false;
  /// It is a variant whose host side was not compiled, being that of the unit
  /// with this index.
  std::optional<std::size_t> SameAs;
};

using AstVisitor =
    llvm::function_ref<void(clang::ASTContext &, clang::Preprocessor &)>;

} // namespace umguard

#endif
