# Test frameworks.
libraries:
- library: GoogleTest
  system-only: true
  replaces-body: true
  entries:
  - {function: testing::internal::MakeAndRegisterTestInfo, handler: register-test}
  - {function: testing::UnitTest::Run, handler: run-tests, returns: zero}
