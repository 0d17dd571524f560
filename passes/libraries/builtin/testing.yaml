# Test frameworks.
libraries:
- library: GoogleTest
  system-only: true
  replaces-body: true
  entries:
  - {function: testing::internal::MakeAndRegisterTestInfo, handler: register-test}
  - {function: testing::UnitTest::Run, handler: run-tests, returns: zero}
- library: GoogleTest
  keeps: []
  entries:
  - {function: testing::internal::IsTrue, returns-argument: 0}
  - {function: testing::internal::AlwaysTrue, returns: nonzero}
  - cpu-uses: all
    function:
    - "testing::{InitGoogleTest,AssertionSuccess,AssertionFailure}"
    - "testing::{UnitTest,TestInfo}::*"
    - "testing::{Message,AssertionResult,ScopedTrace}::*"
    - "testing::Test::{Test,~Test,SetUp,TearDown,Has*,IsSkipped,RecordProperty}"
    - "testing::internal::{AssertHelper,GTestLog,String}::*"
    - "testing::internal::{EqFailure,CmpHelper*,DoubleNearPredFormat,Get*,Print*,*ToString,Format*}"
- library: Catch2
  keeps: []
  cpu-uses: all
  function:
  - "Catch::{AssertionHandler,Section,SectionInfo,StringRef,Approx,StringMaker}::*"
  - "Catch::{ReusableStringStream,MessageBuilder,ScopedMessage,Capturer,ITransientExpression}::*"
  - "Catch::{formatReconstructedExpression,Detail::*}"
