# Defines umguard_llvm and umguard_clang, which link LLVM and Clang.
set(UMGUARD_STATIC_LLVM "" CACHE PATH
    "The prefix of an LLVM to link statically, as scripts/package does")
if(UMGUARD_STATIC_LLVM)
  include(${CMAKE_CURRENT_LIST_DIR}/StaticLlvm.cmake)
else()
  include(${CMAKE_CURRENT_LIST_DIR}/SharedLlvm.cmake)
endif()

add_library(umguard_llvm INTERFACE)
target_include_directories(umguard_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(umguard_llvm INTERFACE ${llvm_libraries})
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
target_link_libraries(umguard_clang INTERFACE ${clang_libraries} umguard_llvm)
