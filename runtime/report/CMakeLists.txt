add_library(umguard_report STATIC Journal.cpp ReportFile.cpp Reporter.cpp Violation.cpp)
target_link_libraries(umguard_report PUBLIC umguard_options umguard_stacks)
