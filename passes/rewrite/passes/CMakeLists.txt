# The passes, which propose changes.
add_library(umguard_rewrite_passes STATIC
  AdvisePass.cpp
  AttachHintPass.cpp
  AttachPass.cpp
  DiscardPass.cpp
  GuardPass.cpp
  Hints.cpp
  PairedAttach.cpp
  PinPass.cpp
  PrefetchPass.cpp
  SyncPass.cpp
  TaskAttach.cpp
  WindowPass.cpp)
target_link_libraries(umguard_rewrite_passes PUBLIC umguard_rewrite_safety)
