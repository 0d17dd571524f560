add_library(umguard_rule_support STATIC Checker.cpp FatalErrorChecker.cpp
            PendingWorkChecker.cpp Reporter.cpp)
target_link_libraries(umguard_rule_support PUBLIC umguard_events umguard_trace)
