// Text that is narrow or wide, as the project chooses.

#pragma once

#include <stddef.h>

#ifdef _UNICODE
typedef wchar_t TCHAR, _TCHAR;
#define _T(Text) L##Text
#define _tprintf wprintf
#define _tmain wmain
#else
typedef char TCHAR, _TCHAR;
#define _T(Text) Text
#define _tprintf printf
#define _tmain main
#endif
