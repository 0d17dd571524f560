// Runs the tests that a program has registered with GoogleTest.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_UNITTESTS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_UNITTESTS_H

#include "passes/analysis/engine/Engine.h"

namespace umguard {

/// Each test gets a fixture of its own, and starts from `SetUp`.
void runUnitTests(Engine &E, const State &SetUp);

} // namespace umguard

#endif
