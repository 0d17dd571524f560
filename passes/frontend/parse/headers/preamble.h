// The main file of the precompiled header that precedes every CUDA source.

#include <umguard/compat/nvcc.h>
