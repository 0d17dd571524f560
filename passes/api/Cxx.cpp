// Exceptions, static locals, casts and streams of the C++ library, and
// GoogleTest.

#include "passes/analysis/Calls.h"
#include "passes/api/Call.h"

#include "llvm/IR/Function.h"

namespace umguard {
namespace {

void allocateException(Call &C) {
  C.Result = Value::address(C.create({.Kind = ObjectKind::Heap}, C.at(0)));
}

void throwException(Call &C) {
  for (const Value &Exception : C.M.Mem.targets(C.S, C.at(0)).Addresses)
    C.M.Mem.info(Exception.Base).Declaration =
        C.M.Mem.info(C.at(1).Base).Declaration;
  C.finishWith({{C.S, C.at(0), /*Threw=*/true}});
}

void rethrow(Call &C) {
  C.finishWith({{C.S, C.M.Mem.load(C.S, C.M.Mem.slot(Slot::Exception)),
                 /*Threw=*/true}});
}

void returnFirst(Call &C) { C.Result = C.at(0); }

/// The guard's first byte says whether the variable is initialised.
void acquireGuard(Call &C) { C.Result = Value::constant(1); }
void releaseGuard(Call &C) {
  C.M.Mem.store(C.S, C.at(0), Value::constant(1), 1);
}

/// It gives the object itself or null. The offset of a second base is ignored.
void dynamicCast(Call &C) {
  C.Result = C.math().map(C.at(0), [&](const Value &Object) {
    const Value Type =
        C.M.Mem.loadAt(C.S, C.M.Mem.load(C.S, Object), -PointerSize);
    const Value Matches =
        Type.isAddress() ? Value::constant(derivesFrom(
                               C.M.Mem.info(Type.Base).Declaration,
                               C.M.Mem.info(C.at(2).Base).Declaration))
                         : C.M.Values.derived(Digest(Object, C.at(2)), {0, 1});
    return C.math().select(Matches, Object, Value::constant(0));
  });
}

/// Streams are opaque. Only the bytes that go in and out matter.
void insert(Call &C) {
  C.read(1, C.at(2));
  C.Result = C.at(0);
}

void extract(Call &C) {
  if (C.isPointer(1)) {
    C.write(1, C.nameContains("read") ? C.at(2) : Value());
    scrambleArgument(C.M, C.S, C.at(1), C.Site, 1);
  }
  C.M.Mem.scramble(C.S, C.at(0));
  C.Result = C.Callee.getReturnType()->isPointerTy() ? C.at(0) : Value();
}

void opaqueStream(Call &C) {
  if (C.Callee.hasStructRetAttr())
    scrambleArgument(C.M, C.S, C.at(0), C.Site, 0);
  C.Result = C.Callee.getReturnType()->isPointerTy() ? C.at(0) : Value();
}

void registerTest(Call &C) {
  C.M.Callbacks.Tests.push_back(
      {C.at(C.Args.size() - 3),
       C.M.Mem.virtualFunction(C.S, C.Args.back(), 2)});
  C.Result = {};
}

/// The tests run later, from this state.
void runTests(Call &C) {
  C.M.Callbacks.Ready = C.S;
  C.M.Callbacks.Building = false;
}

constexpr Traits Hides = Traits::HidesBody;
constexpr Row Rows[] = {
    {"__cxa_allocate_exception", allocateException},
    {"__cxa_throw", throwException},
    {"__cxa_rethrow std::rethrow_exception", rethrow},
    {"__cxa_begin_catch __cxa_get_exception_ptr", returnFirst},
    {"__cxa_end_catch __cxa_free_exception __cxa_guard_abort "
     "__cxa_thread_atexit "
     "std::uncaught_exceptions std::uncaught_exception "
     "std::ios_base::Init::Init",
     doNothing},
    {"__cxa_guard_acquire", acquireGuard},
    {"__cxa_guard_release", releaseGuard},
    {"__dynamic_cast", dynamicCast},

    {"std::__ostream_insert std::{basic_,}ostream::write", insert, "", Hides},
    {"std::__istream_extract std::getline "
     "std::{basic_,}istream::{operator>>,_M_extract,read,readsome,get,getline}",
     extract, "", Hides},
    {"std::{basic_,}{i,o,io}stream::* std::basic_{i,o,}{f,string}stream::* "
     "std::basic_ios::* std::ios_base::* std::endl std::flush",
     opaqueStream, "", Hides},

    {"testing::internal::MakeAndRegisterTestInfo", registerTest, "", Hides},
    {"testing::UnitTest::Run", runTests, "", Hides},
};

} // namespace

llvm::ArrayRef<Row> cxxRows() { return Rows; }

} // namespace umguard
