// The toolkit's Thrust needs C++17, which a project from before it never chose.
// REQUIRES: nvcc
// RUN: %umguard check --fail-on-incomplete %s -- -std=c++11
#include <cuda/std/type_traits>

int main() { return cuda::std::is_void<int>::value; }
