#include "runtime/backing/HostMemory.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/Files.h"

#include <sys/mman.h>
#include <sys/syscall.h>

namespace umguard {

/// `MADV_COLLAPSE`, which older headers lack and kernels before 6.1 refuse. It
/// works even where shared memory gets no huge pages by itself.
static constexpr int Collapse = 25;
/// `MFD_CLOEXEC`. Before 2.27, glibc has neither it nor `memfd_create`.
static constexpr unsigned CloseOnExec = 1;

Range reserveAddresses(std::uint64_t Bytes) {
  const std::uint64_t Span = Bytes + HugePageBytes;
  void *Start = mmap(nullptr, Span, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Start == MAP_FAILED)
    return {};
  const Range All = Range::sized(addressOf(Start), Span);
  const Range Kept = Range::sized(roundUp(All.Begin, HugePageBytes), Bytes);
  munmap(Start, Kept.Begin - All.Begin);
  munmap(pointerTo(Kept.End), All.End - Kept.End);
  return Kept;
}

bool HostMemory::map(Range At, int Protection) {
  const OwnedFile File(
      static_cast<int>(syscall(SYS_memfd_create, "umguard", CloseOnExec)));
  if (File.get() < 0 || ftruncate(File.get(), static_cast<off_t>(At.size())))
    return false;
  Pages = At;
  View = pointerTo(reserveAddresses(At.size()).Begin);
  AskedHuge.assign(At.size() / HugePageBytes, false);
  auto MapAt = [&](char *Start, int Allowed) {
    if (mmap(Start, At.size(), Allowed, MAP_SHARED | MAP_FIXED, File.get(),
             0) == MAP_FAILED)
      return false;
    madvise(Start, At.size(), MADV_DONTFORK);
    return true;
  };
  return View && MapAt(View, PROT_READ | PROT_WRITE) &&
         MapAt(pointerTo(At.Begin), Protection);
}

void HostMemory::useHugePages(Range Part) {
  const std::uint64_t End = std::min<std::uint64_t>(
      roundUp(Part.End - Pages.Begin, HugePageBytes) / HugePageBytes,
      View ? AskedHuge.size() : 0);
  for (std::uint64_t I = (Part.Begin - Pages.Begin) / HugePageBytes; I < End;
       ++I) {
    if (AskedHuge[I])
      continue;
    AskedHuge[I] = true;
    char *Start = View + I * HugePageBytes;
    // The kernel needs one small page to start from.
    static_cast<void>(*static_cast<volatile char *>(Start));
    madvise(Start, HugePageBytes, Collapse);
    // Mapped here too, it would count twice towards the resident size.
    madvise(Start, HugePageBytes, MADV_DONTNEED);
  }
}

void HostMemory::unmap() {
  if (!View)
    return;
  munmap(View, Pages.size());
  mmap(pointerTo(Pages.Begin), Pages.size(), PROT_NONE,
       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  View = nullptr;
}

bool HostMemory::pinView(Range Part) {
  // Pinned pages can no longer be replaced.
  useHugePages(Part);
  char *Start = view(Part.Begin);
  if (cu::MemHostRegister(addressOf(Start), Part.size(),
                          cu::RegisterPortableAndMapped) != cu::Success)
    return false;
  // The pages are shared and pinned, so this drops only page table entries.
  madvise(Start, Part.size(), MADV_DONTNEED);
  return true;
}

void HostMemory::unpinView(Range Part) const {
  cu::MemHostUnregister(addressOf(view(Part.Begin)));
}

} // namespace umguard
