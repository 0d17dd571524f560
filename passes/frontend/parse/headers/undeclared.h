// Functions and macros that a missing header would have declared. They are the
// user's, so a call of one counts as a call of code that is out of view.

#ifdef __CUDACC__
#define UMGUARD_ANY_SIDE __host__ __device__
#else
#define UMGUARD_ANY_SIDE
#endif
#define UMGUARD_DECLARE(Name)                                                  \
  template <class... Arguments> UMGUARD_ANY_SIDE int Name(Arguments...);
UMGUARD_UNDECLARED
