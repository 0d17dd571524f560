add_library(umguard_check STATIC AccessCounts.cpp Check.cpp Ledger.cpp
            OpenCandidates.cpp Run.cpp SingleRuns.cpp UnknownWork.cpp UserWaits.cpp)
target_link_libraries(umguard_check PUBLIC umguard_api umguard_rules)
