// Complex numbers, for machines without a toolkit.

#pragma once

#include <vector_types.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define make_cuComplex make_float2
#define make_cuFloatComplex make_float2
#define make_cuDoubleComplex make_double2
#define cuCrealf(Z) ((Z).x)
#define cuCimagf(Z) ((Z).y)
#define cuCreal(Z) ((Z).x)
#define cuCimag(Z) ((Z).y)
