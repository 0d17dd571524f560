#include "common/report/Rules.h"

#include <array>

namespace umguard {
namespace {

constexpr auto Catalogue = std::to_array<RuleInfo>({
    {Rule::HostAccessWhileGpuActive, "host-access-while-gpu-active",
     Severity::Error, true,
     "The CPU touches managed memory that GPU work may own.",
     "Synchronise before the access, or attach the memory to the host or to "
     "an idle stream."},
    {Rule::HostGpuRace, "host-gpu-race", Severity::Error, true,
     "The CPU and pending GPU work touch the same memory, and one writes.",
     "Synchronise that work's stream before the access."},
    {Rule::GpuAccessToPageable, "gpu-access-to-pageable", Severity::Error, true,
     "A kernel dereferences malloc, new or stack memory.",
     "Allocate it with cudaMallocManaged, cudaMallocHost or cudaMalloc, or "
     "pass it by value."},
    {Rule::WrongStreamAccess, "wrong-stream-access", Severity::Error, true,
     "A kernel touches memory attached to another stream or to the host.",
     "Attach the memory to the kernel's stream, or globally, before the "
     "launch."},
    {Rule::InvalidAttach, "invalid-attach", Severity::Error, true,
     "cudaStreamAttachMemAsync has a bad pointer, length, flag or stream.",
     "Pass the base of a managed allocation, a length of 0 and one flag. "
     "cudaMemAttachSingle needs a stream other than the null stream."},
    {Rule::UnguardedHint, "unguarded-hint", Severity::Error, true,
     "A hint fails on this platform, and the program treats that as fatal.",
     "Give the hint only when cudaDevAttrConcurrentManagedAccess is 1."},
    {Rule::UseAfterDiscard, "use-after-discard", Severity::Error, true,
     "Discarded managed memory is read before it is written again.",
     "Read the data before the discard, or write it again first."},
    {Rule::UseAfterFree, "use-after-free", Severity::Error, true,
     "Managed memory is used after it was freed.",
     "Free the memory after its last use."},
    {Rule::ManagedDeallocMismatch, "managed-dealloc-mismatch", Severity::Error,
     true,
     "Memory is released by a function that does not match its allocator.",
     "Release managed memory with cudaFree, and host memory with the function "
     "that pairs with its allocator."},
    {Rule::Oversubscription, "oversubscription", Severity::Error, true,
     "More managed memory is allocated than the device holds.",
     "Free memory earlier, work in pieces, or keep the excess in pinned host "
     "memory."},
    {Rule::MultiGpuFallback, "multi-gpu-fallback", Severity::Warning, true,
     "Managed memory falls back to system memory, because a device without "
     "peer access is in use.",
     "Limit the process to peers with CUDA_VISIBLE_DEVICES, or set "
     "CUDA_MANAGED_FORCE_DEVICE_ALLOC=1."},
    {Rule::MigrationPingPong, "migration-ping-pong", Severity::Warning, false,
     "A loop moves the same managed data to the GPU and back.",
     "Move the host's step out of the loop or onto the GPU, or keep the value "
     "in pinned memory."},
});

} // namespace

std::span<const RuleInfo> allRules() { return Catalogue; }

const RuleInfo &ruleInfo(Rule R) {
  return Catalogue[static_cast<std::size_t>(R)];
}

std::optional<Rule> findRule(std::string_view Name) {
  for (const RuleInfo &Info : Catalogue)
    if (Info.Name == Name)
      return Info.Id;
  return std::nullopt;
}

std::string_view severityName(Severity S) {
  return S == Severity::Error ? "error" : "warning";
}

} // namespace umguard
