# A CUDA that needs no GPU: libcuda.so.1, and libcudart in both forms, all in
# this folder of the build. See docs/testing.md.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

get_filename_component(nvcc_dir ${UMGUARD_NVCC} REALPATH)
get_filename_component(nvcc_dir ${nvcc_dir} DIRECTORY)
find_path(UMGUARD_CUDA_INCLUDE cudaTypedefs.h REQUIRED HINTS ${nvcc_dir}/../include
          ${nvcc_dir}/../targets/x86_64-linux/include
          ${nvcc_dir}/../targets/sbsa-linux/include)
include_directories(SYSTEM ${UMGUARD_CUDA_INCLUDE})

add_library(standin_cuda SHARED
  driver/Attributes.cpp driver/Capture.cpp driver/Context.cpp driver/Copies.cpp
  driver/Driver.cpp driver/Graphs.cpp driver/Kernels.cpp driver/Later.cpp
  driver/Memory.cpp driver/Queue.cpp driver/Streams.cpp driver/VirtualMemory.cpp
  ptx/Instructions.cpp ptx/Interpreter.cpp ptx/Parser.cpp)
set_target_properties(standin_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_compile_options(standin_cuda PRIVATE -O1)
target_link_options(standin_cuda PRIVATE -static-libstdc++ LINKER:-Bsymbolic
  LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# NVIDIA's cudart has no line tables, which is how a report tells it from the
# user's code.
add_compile_options(-g0)
add_library(standin_cudart_per_thread OBJECT cudart/Work.cpp)
target_compile_definitions(standin_cudart_per_thread
                           PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
add_library(standin_cudart_legacy OBJECT
  cudart/Devices.cpp cudart/Objects.cpp cudart/Registration.cpp cudart/Work.cpp)
foreach(kind STATIC SHARED)
  string(TOLOWER standin_cudart_${kind} library)
  add_library(${library} ${kind})
  target_link_libraries(${library} PRIVATE standin_cudart_legacy
                        standin_cudart_per_thread ${CMAKE_DL_LIBS})
endforeach()
set_target_properties(standin_cudart_static PROPERTIES OUTPUT_NAME cudart_static)
set_target_properties(standin_cudart_shared PROPERTIES OUTPUT_NAME cudart
                      SOVERSION 13)

add_library(no_system_debug_files MODULE NoSystemDebugFiles.cpp)

# Every script that runs programs starts with the canary, so it is built once.
add_custom_command(OUTPUT canary
  COMMAND ${PROJECT_BINARY_DIR}/test/bin/standin-nvcc
          ${PROJECT_SOURCE_DIR}/test/gpu/canary.cu -o canary
  DEPENDS ../gpu/canary.cu standin_cudart_static)

add_custom_target(standin ALL DEPENDS canary standin_cuda standin_cudart_shared
                  no_system_debug_files)
configure_file(standin-nvcc.in ${PROJECT_BINARY_DIR}/test/bin/standin-nvcc @ONLY)
