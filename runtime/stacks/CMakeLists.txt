# libbacktrace comes with GCC. Its header lies among GCC's own, which Clang must
# not see, so it is copied out.
find_library(UMGUARD_BACKTRACE libbacktrace.a
             HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
cmake_path(GET UMGUARD_BACKTRACE PARENT_PATH gcc_dir)
find_file(UMGUARD_BACKTRACE_HEADER backtrace.h HINTS ${gcc_dir}/include REQUIRED)
configure_file(${UMGUARD_BACKTRACE_HEADER} include/backtrace.h COPYONLY)

add_library(umguard_stacks STATIC Addr2line.cpp Frames.cpp Python.cpp Routines.cpp
            Signatures.cpp Stack.cpp Symbolizer.cpp)
target_link_libraries(umguard_stacks PUBLIC umguard_common_report
                      umguard_support Threads::Threads ${CMAKE_DL_LIBS} PRIVATE
                      ${UMGUARD_BACKTRACE})
target_include_directories(umguard_stacks SYSTEM PRIVATE
                           ${CMAKE_CURRENT_BINARY_DIR}/include)
