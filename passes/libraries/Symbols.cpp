#include "passes/libraries/Symbols.h"

#include "passes/frontend/parse/Attributes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/Path.h"

#include <array>

using namespace llvm;

namespace umguard::libraries {

static bool isInlineNamespace(StringRef Name) {
  return Name.starts_with("THRUST_") || Name.starts_with("CUB_") ||
         Name == "__cxx11" || Name == "_V2";
}

static bool isMxmacaCall(StringRef Name) {
  return Name.size() > 2 && Name.starts_with("mc") && isUpper(Name[2]);
}

std::string canonicalName(StringRef Qualified) {
  SmallVector<StringRef, 4> Parts;
  Qualified.split(Parts, "::");
  erase_if(Parts, isInlineNamespace);
  if (Parts.size() != 1)
    return join(Parts, "::");

  StringRef Name = Parts.front();
  if (Name.starts_with("cu"))
    for (StringRef Suffix : {"_ptsz", "_ptds", "_64", "_v2", "_v3", "_v4"})
      Name.consume_back(Suffix);
  if (isMxmacaCall(Name))
    return "cuda" + Name.drop_front(2).str();
  // glibc redirects `scanf` and `strtol` by language standard.
  if (!Name.consume_front("__isoc99_"))
    Name.consume_front("__isoc23_");
  return Name.str();
}

std::string displayName(StringRef Qualified) {
  if (isMxmacaCall(Qualified))
    return Qualified.str();
  const std::string Name = canonicalName(Qualified);
  return Name.starts_with("thrust::")
             ? "thrust::" + StringRef(Name).rsplit("::").second.str()
             : Name;
}

bool usesPerThreadStream(const Function &F) {
  return F.getName().ends_with("_ptsz") || F.getName().ends_with("_ptds");
}

bool isRuntimeSupport(const Function &F) {
  return any_of(
      std::array<StringRef, 9>{"__", "_Unwind", "_ZSt", "_ZNSt", "_ZNKSt",
                               "_ZTH", "_Zn", "_Zd", "omp_"},
      [&](StringRef Prefix) { return F.getName().starts_with(Prefix); });
}

bool isOfOperatingSystem(const Function &F) {
  const StringRef Header = F.getFnAttribute(attr::Header).getValueAsString();
  static constexpr auto Folders = std::to_array<StringRef>(
      {"arpa", "bits", "linux", "net", "netinet", "sys"});
  static constexpr auto Files = std::to_array<StringRef>(
      {"aio",      "assert",    "dirent",   "dlfcn",   "err",     "error",
       "execinfo", "fcntl",     "fenv",     "ftw",     "getopt",  "grp",
       "iconv",    "ifaddrs",   "inttypes", "libgen",  "locale",  "malloc",
       "math",     "mqueue",    "netdb",    "pthread", "pwd",     "sched",
       "search",   "semaphore", "setjmp",   "signal",  "spawn",   "stdio",
       "stdlib",   "string",    "strings",  "syslog",  "termios", "threads",
       "time",     "ucontext",  "unistd",   "wchar",   "wctype",  "windows",
       "wordexp"});
  return Header.empty() || Header.contains("/c++/") ||
         Header.contains("mingw") ||
         is_contained(Folders,
                      sys::path::filename(sys::path::parent_path(Header))) ||
         (sys::path::extension(Header) == ".h" &&
          is_contained(Files, sys::path::stem(Header)));
}

} // namespace umguard::libraries
