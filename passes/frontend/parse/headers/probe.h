// This compiles only where the headers of the target are installed.

#include <cstdio>
#include <new>
