# Finds the shared LLVM and clang-cpp of this machine. Set LLVM_DIR to choose
# among several installations.
if(NOT LLVM_DIR)
  foreach(version 22 21 20 19)
    if(EXISTS /usr/lib/llvm-${version}/include/clang/Basic/Version.h)
      set(LLVM_DIR /usr/lib/llvm-${version}/lib/cmake/llvm)
      break()
    endif()
  endforeach()
endif()
find_package(LLVM REQUIRED CONFIG)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "umguard needs LLVM 19 or later, but found "
          "${LLVM_PACKAGE_VERSION}. Set LLVM_DIR, or build the runtime alone "
          "with -DUMGUARD_BUILD_TOOL=OFF.")
endif()
find_library(UMGUARD_CLANG_CPP clang-cpp PATHS ${LLVM_LIBRARY_DIR}
             NO_DEFAULT_PATH REQUIRED)

set(llvm_libraries LLVM)
set(clang_libraries ${UMGUARD_CLANG_CPP})
