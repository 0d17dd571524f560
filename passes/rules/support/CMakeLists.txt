add_library(umguard_rule_support STATIC Checker.cpp FatalErrorChecker.cpp
            PendingWorkChecker.cpp Reporter.cpp Story.cpp)
target_link_libraries(umguard_rule_support PUBLIC umguard_build umguard_events
                      umguard_trace)
