#include "tool/output/StagingArea.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/file.h>
#include <tuple>
#include <unistd.h>

using namespace llvm;

namespace umguard::tool {
namespace {

constexpr StringLiteral StagedSuffix = ".umguard-";
/// Each `%` becomes a random hexadecimal digit.
constexpr StringLiteral StagedDigits = "%%%%%%";

bool isStagedName(StringRef Path) {
  const StringRef Digits = Path.rsplit(StagedSuffix).second;
  return Digits.size() == StagedDigits.size() && all_of(Digits, isHexDigit);
}

void removeStagedFiles(StringRef Directory) {
  std::error_code EC;
  for (sys::fs::directory_iterator It(Directory, EC), End; !EC && It != End;
       It.increment(EC))
    if (isStagedName(It->path()) && sys::fs::is_regular_file(It->path()))
      std::ignore = sys::fs::remove(It->path());
}

} // namespace

StagingArea::~StagingArea() {
  for (const auto &Lock : Locks)
    close(Lock.second);
}

void StagingArea::enter(StringRef Directory) {
  if (Locks.contains(Directory))
    return;
  const int FD = open(Directory.str().c_str(), O_RDONLY | O_CLOEXEC);
  if (FD < 0)
    return;
  Locks[Directory] = FD;
  if (flock(FD, LOCK_EX | LOCK_NB) == 0)
    removeStagedFiles(Directory);
  // Never wait: a script may hold the lock for as long as umguard runs.
  flock(FD, LOCK_SH | LOCK_NB);
}

std::error_code StagingArea::create(StringRef Target, int &FD,
                                    SmallVectorImpl<char> &Path) {
  enter(sys::path::parent_path(Target));
  // `createUniqueFile` would also replace each `%` in the user's own path.
  SmallString<16> Suffix;
  sys::fs::createUniquePath(StagedSuffix + StagedDigits, Suffix,
                            /*MakeAbsolute=*/false);
  (Target + Suffix).toVector(Path);
  return sys::fs::openFileForWrite(Path, FD, sys::fs::CD_CreateNew);
}

} // namespace umguard::tool
