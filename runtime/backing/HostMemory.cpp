#include "runtime/backing/HostMemory.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/Files.h"

#include <sys/mman.h>

namespace umguard {

bool HostMemory::map(Range At, int Protection) {
  const OwnedFile File(memfd_create("umguard", MFD_CLOEXEC));
  if (File.get() < 0 || ftruncate(File.get(), static_cast<off_t>(At.size())))
    return false;
  void *Own = mmap(nullptr, At.size(), PROT_READ | PROT_WRITE, MAP_SHARED,
                   File.get(), 0);
  if (Own == MAP_FAILED)
    return false;
  Pages = At;
  View = static_cast<char *>(Own);
  if (mmap(pointerTo(At.Begin), At.size(), Protection, MAP_SHARED | MAP_FIXED,
           File.get(), 0) == MAP_FAILED)
    return false;
  for (char *Start : {View, pointerTo(At.Begin)}) {
    madvise(Start, At.size(), MADV_DONTFORK);
    madvise(Start, At.size(), MADV_HUGEPAGE);
  }
  return true;
}

void HostMemory::unmap() {
  if (!View)
    return;
  munmap(View, Pages.size());
  mmap(pointerTo(Pages.Begin), Pages.size(), PROT_NONE,
       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  View = nullptr;
}

bool HostMemory::pinView(Range Part) const {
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
