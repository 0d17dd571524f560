#include "runtime/interpose/Bypasses.h"

#include "runtime/core/Process.h"
#include "runtime/interpose/Export.h"
#include "runtime/interpose/Trampoline.h"
#include "runtime/interpose/UnknownFunctions.h"
#include "runtime/support/Files.h"
#include "runtime/support/LoadedBinaries.h"
#include "runtime/support/Text.h"

#include <charconv>

#include <link.h>

namespace umguard {
namespace {

/// The driver's library has this name, whatever its version.
constexpr std::string_view DriverFile = "libcuda.so";

void listBypass(const std::string &Reason) {
  processReporter().gap(GapKind::Unobserved, Reason);
}

struct Import {
  std::string Binary;
  std::string Symbol;
  void *Bound;
};

/// Those of the driver's functions, and `dlsym` where that is the C library's
/// in a binary that opens the driver, as cudart does.
std::vector<Import> suspectImports() {
  void *const SystemDlsym = reinterpret_cast<void *>(cu::systemDlsym());
  std::vector<Import> Found;
  forEachLoadedBinary([&](const LoadedBinary &Binary) {
    const std::string File = Binary.path().filename();
    if (File.starts_with(DriverFile) || File.starts_with("libnvidia-"))
      return;
    Binary.forEachImport([&](const char *Symbol, void *Bound) {
      if (Bound == SystemDlsym
              ? Binary.hasText(DriverFile)
              : namesDriverFunction(Symbol) && !isHarmless(Symbol))
        Found.push_back({quote(File), Symbol, Bound});
    });
  });
  return Found;
}

std::string unknownImport(const std::string &Binary,
                          const std::string &Symbol) {
  return Symbol + ", which " + Binary +
         " links and this release of umguard does not know";
}

void listDirectBindings() {
  for (const auto &[Binary, Symbol, Bound] : suspectImports()) {
    const char *Name = Symbol.c_str();
    if (namesDriverFunction(Name) && Bound != cu::Symbol(Name).address())
      continue;
    listBypass(Symbol == "dlsym" || isHooked(Name)
                   ? "the CUDA calls of " + Binary +
                         ", which was opened with RTLD_DEEPBIND"
                   : unknownImport(Binary, Symbol));
  }
}

/// `dlmopen` gives a library a copy of the driver of its own, and hides both
/// from `forEachLoadedBinary`.
bool isDriverInOtherNamespace() {
  std::string Maps;
  readFile("/proc/self/maps", Maps, 64 * MiB);
  return std::ranges::any_of(split(Maps, '\n'), [](std::string_view Line) {
    Dl_info Info;
    void *Library = nullptr;
    Lmid_t Namespace = LM_ID_BASE;
    Address Start = 0;
    std::from_chars(Line.begin(), Line.end(), Start, 16);
    return contains(Line, DriverFile) &&
           dladdr1(pointerTo(Start), &Info, &Library, RTLD_DL_LINKMAP) &&
           dlinfo(Library, RTLD_DI_LMID, &Namespace) == 0 &&
           Namespace != LM_ID_BASE;
  });
}

void expectBypass(const char *Path, const char *How) {
  processReporter().gapUnlessExits(
      "any CUDA calls of " +
      quote(std::filesystem::path(Path).filename().native()) +
      ", which was opened with " + How +
      " in a process that did not exit normally");
}

} // namespace

void expectUnknownImports() {
  static constinit std::atomic<bool> Done = false;
  if (Done.exchange(true))
    return;
  for (const auto &[Binary, Symbol, Bound] : suspectImports())
    if (Symbol != "dlsym" && !isHooked(Symbol.c_str()) &&
        cu::Symbol(Symbol.c_str()).address())
      processReporter().gapUnlessExits(unknownImport(Binary, Symbol));
}

void listBypasses() {
  if (RuntimeLock::heldByThisThread())
    return;
  if (cu::isDriverLoaded())
    listDirectBindings();
  if (isDriverInOtherNamespace())
    listBypass("the CUDA calls of a library that was opened with dlmopen");
}

} // namespace umguard

UMGUARD_CHOOSER umguard_choose_dlopen(const char *Path, int Flags) {
  if (Path && (Flags & RTLD_DEEPBIND))
    umguard::expectBypass(Path, "RTLD_DEEPBIND");
  return reinterpret_cast<void *>(UMGUARD_NEXT(dlopen));
}

UMGUARD_CHOOSER umguard_choose_dlmopen(Lmid_t Namespace, const char *Path,
                                       int Flags) {
  if (Path && (Namespace != LM_ID_BASE || (Flags & RTLD_DEEPBIND)))
    umguard::expectBypass(Path, "dlmopen");
  return reinterpret_cast<void *>(UMGUARD_NEXT(dlmopen));
}

UMGUARD_TRAMPOLINE(dlopen, umguard_choose_dlopen);
UMGUARD_TRAMPOLINE(dlmopen, umguard_choose_dlmopen);

UMGUARD_EXPORT int dlclose(void *Handle) noexcept {
  umguard::listBypasses();
  return UMGUARD_NEXT(dlclose)(Handle);
}
