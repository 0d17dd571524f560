// A callable that is borrowed for the length of a call, and never allocates.

#ifndef UMGUARD_RUNTIME_SUPPORT_FUNCTIONREF_H
#define UMGUARD_RUNTIME_SUPPORT_FUNCTIONREF_H

#include <concepts>

namespace umguard {

template <typename Signature> class FunctionRef;

template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
public:
  template <std::invocable<Args...> Callable>
  FunctionRef(const Callable &Target)
      : Target(&Target), Invoke([](const void *Erased, Args... Arguments) {
          return Result((*static_cast<const Callable *>(Erased))(Arguments...));
        }) {}

  Result operator()(Args... Arguments) const {
    return Invoke(Target, Arguments...);
  }

private:
  const void *Target;
  Result (*Invoke)(const void *, Args...);
};

} // namespace umguard

#endif
