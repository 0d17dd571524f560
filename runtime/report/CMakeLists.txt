add_library(umguard_report STATIC Frames.cpp Journal.cpp LineTable.cpp
            Reporter.cpp Stack.cpp Symbolizer.cpp TextReport.cpp)
target_link_libraries(umguard_report PUBLIC umguard_common_report umguard_options
                      Threads::Threads)
