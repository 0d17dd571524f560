target_sources(umguard_analysis PRIVATE
  Checks.cpp GpuAccessToPageable.cpp HostAccessWhileGpuActive.cpp
  HostGpuRace.cpp InvalidAttach.cpp ManagedDeallocMismatch.cpp
  MigrationPingPong.cpp MultiGpuFallback.cpp Oversubscription.cpp
  UnguardedHint.cpp UseAfterDiscard.cpp UseAfterFree.cpp WrongStreamAccess.cpp)
