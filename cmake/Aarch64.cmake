# A toolchain file for building the runtime for a Jetson on another machine:
#   cmake -B build-arm --toolchain cmake/Aarch64.cmake -DUMGUARD_BUILD_TOOL=OFF
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
