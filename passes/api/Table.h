// The table of effects: what library functions do, without their bodies.

#ifndef UMGUARD_PASSES_API_TABLE_H
#define UMGUARD_PASSES_API_TABLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitmaskEnum.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/GlobPattern.h"

#include <deque>
#include <string_view>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace umguard {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

class Call;
struct FunctionName;
struct LibraryFunction;

/// What a function may do. The interpreter uses these to decide what it can
/// skip.
enum class Traits : std::uint16_t {
  None = 0,
  Gpu = 1 << 0,
  Launches = 1 << 1,
  /// Managed memory, a stream or an event.
  Allocates = 1 << 2,
  Frees = 1 << 3,
  Attaches = 1 << 4,
  ReadsLastError = 1 << 5,
  /// Starts or joins a thread, or queues a host function.
  Concurrent = 1 << 6,
  Waits = 1 << 7,
  Sleeps = 1 << 8,
  Locks = 1 << 9,
  Writes = 1 << 10,
  StoresPointers = 1 << 11,
  /// It is the user's, and has no body.
  Unknown = 1 << 12,
  /// The row applies even if a system header gives the function a body.
  HidesBody = 1 << 13,
  /// Its purpose is to wait for GPU work.
  Synchronizes = 1 << 14,
  MakesManaged = 1 << 15,
  LLVM_MARK_AS_BITMASK_ENUM(MakesManaged)
};

/// Whether `All` has any of `Wanted`.
inline bool has(Traits All, Traits Wanted) {
  return (All & Wanted) != Traits::None;
}

struct Row {
  /// Qualified names, separated by spaces. They leave out inline namespaces and
  /// suffixes such as `_v2` and `_ptsz`, and may be globs.
  std::string_view Names;
  void (*Apply)(Call &);
  /// A letter for each argument. Each file of rows says what its letters mean.
  std::string_view Shape = {};
  Traits Is = Traits::None;
  /// Chooses among the functions of those names. Null for all.
  bool (*Accepts)(const llvm::Function &) = nullptr;
  /// For a row from the user's configuration.
  const LibraryFunction *Library = nullptr;
};

class Table {
public:
  explicit Table(llvm::ArrayRef<LibraryFunction> Libraries);

  /// The user's rows come first, then the user's own definition, then an exact
  /// name, and then the first glob that matches.
  const Row *find(const llvm::Function &F, const FunctionName &Name) const;

private:
  using Patterns = std::vector<std::pair<llvm::GlobPattern, const Row *>>;
  void add(llvm::ArrayRef<Row> New, Traits Shared = Traits::None);

  std::deque<Row> Rows;
  llvm::StringMap<const Row *> Exact;
  Patterns Globs;
  Patterns Configured;
};

/// The spelling under which the table knows a function. MXMACA's `mc` calls get
/// the names of their CUDA twins.
std::string canonicalName(llvm::StringRef Qualified);

/// Whether `F` belongs to the language's own support library, so that no header
/// declares it.
bool isRuntimeSupport(const llvm::Function &F);

llvm::ArrayRef<Row> allocationRows();
llvm::ArrayRef<Row> transferRows();
llvm::ArrayRef<Row> streamRows();
llvm::ArrayRef<Row> launchRows();
llvm::ArrayRef<Row> hintRows();
llvm::ArrayRef<Row> mathLibraryRows();
llvm::ArrayRef<Row> thrustRows();
/// These end with the rows for all other CUDA calls.
llvm::ArrayRef<Row> deviceRows();
llvm::ArrayRef<Row> libcRows();
llvm::ArrayRef<Row> cxxRows();
llvm::ArrayRef<Row> containerRows();
llvm::ArrayRef<Row> threadRows();
llvm::ArrayRef<Row> openMPRows();
Row configuredRow(const LibraryFunction &Described);

} // namespace umguard

#endif
