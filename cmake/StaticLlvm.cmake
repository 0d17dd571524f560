# Takes the static LLVM and Clang under UMGUARD_STATIC_LLVM. Their own CMake
# package is of no use here: in Debian and conda-forge, it makes Clang's
# libraries depend on the shared LLVM.
set(LLVM_INCLUDE_DIR ${UMGUARD_STATIC_LLVM}/include)
set(LLVM_INCLUDE_DIRS ${LLVM_INCLUDE_DIR})
set(LLVM_LIBRARY_DIR ${UMGUARD_STATIC_LLVM}/lib)
set(LLVM_ENABLE_RTTI ON)
file(GLOB LLVM_VERSION_MAJOR RELATIVE ${LLVM_LIBRARY_DIR}/clang
     ${LLVM_LIBRARY_DIR}/clang/*)

# lld takes what it needs from each archive, in whatever order they come.
file(GLOB llvm_libraries ${LLVM_LIBRARY_DIR}/libLLVM*.a
     ${LLVM_LIBRARY_DIR}/libPolly*.a)
file(GLOB clang_libraries ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a)
find_library(UMGUARD_ZLIB libz.a REQUIRED)
find_library(UMGUARD_ZSTD libzstd.a REQUIRED)
list(APPEND llvm_libraries ${UMGUARD_ZLIB} ${UMGUARD_ZSTD} ${CMAKE_DL_LIBS} -lrt
     -pthread -Wl,--gc-sections)
