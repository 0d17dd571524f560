# Defines umguard_llvm and umguard_clang, which link the shared LLVM and
# clang-cpp. Set LLVM_DIR to choose among several installations.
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

add_library(umguard_llvm INTERFACE)
target_include_directories(umguard_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(umguard_llvm INTERFACE LLVM)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(umguard_llvm INTERFACE -fno-rtti)
endif()
# The static tool is all that links LLVM. The runtime stays uninstrumented, as
# the tests load it into programs that nvcc built.
if(UMGUARD_SANITIZE_TOOL)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr)
  target_compile_options(umguard_llvm INTERFACE ${sanitizers} -g1
                         -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_link_options(umguard_llvm INTERFACE ${sanitizers})
endif()

add_library(umguard_clang INTERFACE)
target_link_libraries(umguard_clang INTERFACE ${UMGUARD_CLANG_CPP} umguard_llvm)
