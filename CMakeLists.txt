cmake_minimum_required(VERSION 3.20)
project(umguard VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Finds, catches and repairs CUDA managed memory bugs")

option(UMGUARD_BUILD_TOOL "Build the umguard command, which needs LLVM" ON)
option(UMGUARD_BUILD_TESTS "Build the tests, which need GoogleTest" OFF)
option(UMGUARD_FORBID_SKIPS "Fail a test that this machine cannot run" OFF)
option(UMGUARD_SANITIZE_TOOL "Build the umguard command with ASan and UBSan" OFF)
option(UMGUARD_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# With CMAKE_UNITY_BUILD, each target is one translation unit.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(UMGUARD_CCACHE ccache)
if(UMGUARD_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${UMGUARD_CCACHE})
endif()

add_compile_options(-Wall -Wextra $<$<BOOL:${UMGUARD_WERROR}>:-Werror>)
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC takes the merged sources for headers, where file-local types are a risk.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Clang blames us for what std::stable_sort of libstdc++ 12 calls.
  add_compile_options(-Wno-deprecated-declarations)
endif()
include_directories(${PROJECT_SOURCE_DIR})
# umguard-run finds its library in ../lib, in the build tree and once installed.
set(CMAKE_INSTALL_LIBDIR lib)
include(GNUInstallDirs)

find_package(nlohmann_json 3.10 REQUIRED)

add_subdirectory(common)
add_subdirectory(runtime)
if(UMGUARD_BUILD_TOOL)
  include(cmake/FindClangLibraries.cmake)
  include(cmake/Pugixml.cmake)
  include(cmake/Z3.cmake)
  add_subdirectory(passes)
  add_subdirectory(tool)
endif()
add_subdirectory(packaging)
if(UMGUARD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
