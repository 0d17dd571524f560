# The proofs that an attach corrupts no data, and that a sync cannot hang.
add_library(umguard_rewrite_safety STATIC
  AttachSafety.cpp
  Definitions.cpp
  Locks.cpp
  Stalls.cpp
  StreamPairing.cpp
  SyncSafety.cpp
  UncompiledCode.cpp
  UntracedUses.cpp)
target_link_libraries(umguard_rewrite_safety PUBLIC umguard_rewrite_placement)
