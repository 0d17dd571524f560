add_library(umguard_launcher STATIC Child.cpp CommandLine.cpp Plan.cpp)
target_link_libraries(umguard_launcher PUBLIC umguard_driver umguard_options)

add_executable(umguard-run Main.cpp)
target_link_libraries(umguard-run PRIVATE umguard_launcher umguard_report)
# It has to start on a machine whose C++ library is older than the compiler's.
target_link_options(umguard-run PRIVATE -static-libstdc++ -static-libgcc)
target_compile_definitions(umguard-run PRIVATE
                           UMGUARD_VERSION="${PROJECT_VERSION}")
