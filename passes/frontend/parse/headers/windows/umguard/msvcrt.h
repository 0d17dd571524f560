// What Microsoft's C library adds to the standard headers. It precedes each
// source for Windows that is read with this machine's headers.

#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define _countof(Array) (sizeof(Array) / sizeof((Array)[0]))
#define _MAX_PATH 260
#define _TRUNCATE ((size_t)-1)
#define __max(A, B) ((A) > (B) ? (A) : (B))
#define __min(A, B) ((A) < (B) ? (A) : (B))
#define _In_
#define _In_opt_
#define _Inout_
#define _Out_
#define _Out_opt_

#define _snprintf snprintf
#define _vsnprintf vsnprintf
#define _strdup strdup
#define _stricmp __builtin_strcasecmp
#define _strnicmp __builtin_strncasecmp
#define _isnan __builtin_isnan
#define _finite __builtin_isfinite
#define _fseeki64 fseek
#define _ftelli64 ftell
#define _fileno fileno
#define _popen popen
#define _pclose pclose
#define _putenv putenv
#define printf_s printf
#define fprintf_s fprintf
#define scanf_s scanf
#define fscanf_s fscanf
#define sscanf_s sscanf
#define strtok_s strtok_r

typedef int errno_t;
struct _IO_FILE;
struct tm;

#ifdef __cplusplus
extern "C" {
#endif
void *_aligned_malloc(size_t, size_t);
void _aligned_free(void *);
errno_t fopen_s(struct _IO_FILE **, const char *, const char *);
size_t fread_s(void *, size_t, size_t, size_t, struct _IO_FILE *);
errno_t memcpy_s(void *, size_t, const void *, size_t);
errno_t memmove_s(void *, size_t, const void *, size_t);
errno_t strcpy_s(char *, size_t, const char *);
errno_t strcat_s(char *, size_t, const char *);
errno_t strncpy_s(char *, size_t, const char *, size_t);
int sprintf_s(char *, size_t, const char *, ...);
int _snprintf_s(char *, size_t, size_t, const char *, ...);
int vsprintf_s(char *, size_t, const char *, va_list);
int vsnprintf_s(char *, size_t, size_t, const char *, va_list);
errno_t localtime_s(struct tm *, const long *);
errno_t gmtime_s(struct tm *, const long *);
errno_t _dupenv_s(char **, size_t *, const char *);
errno_t _putenv_s(const char *, const char *);
#ifdef __cplusplus
}

// In C++ an array may stand for a pointer and a size.
#define UMGUARD_ARRAY_FORM(Name, Second)                                       \
  template <size_t Size, class... Rest>                                        \
  int Name(char (&Array)[Size], Second Next, Rest... Others) {                 \
    return Name(&Array[0], Size, Next, Others...);                             \
  }
UMGUARD_ARRAY_FORM(strcpy_s, const char *)
UMGUARD_ARRAY_FORM(strcat_s, const char *)
UMGUARD_ARRAY_FORM(strncpy_s, const char *)
UMGUARD_ARRAY_FORM(sprintf_s, const char *)
UMGUARD_ARRAY_FORM(vsprintf_s, const char *)
#undef UMGUARD_ARRAY_FORM
#endif
