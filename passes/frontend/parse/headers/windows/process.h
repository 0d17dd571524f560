// The threads of Microsoft's C library.

#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
uintptr_t _beginthread(void (*)(void *), unsigned, void *);
uintptr_t _beginthreadex(void *, unsigned, unsigned (*)(void *), void *,
                         unsigned, unsigned *);
void _endthread(void);
void _endthreadex(unsigned);
int _getpid(void);
#ifdef __cplusplus
}
#endif
