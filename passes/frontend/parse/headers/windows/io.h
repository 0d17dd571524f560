// Files, folders and the console in Microsoft's C library. This also serves as
// <direct.h> and <conio.h>.

#pragma once

#ifdef __cplusplus
extern "C" {
#endif
int _access(const char *, int);
int _isatty(int);
int _setmode(int, int);
int _mkdir(const char *);
int _chdir(const char *);
char *_getcwd(char *, int);
int _getch(void);
int _kbhit(void);
#ifdef __cplusplus
}
#endif
