# libFuzzer targets, which need Clang. scripts/fuzz builds and runs them.
function(umguard_add_fuzzer name library)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()

umguard_add_fuzzer(OptionsFuzzer umguard_options)
umguard_add_fuzzer(SuppressionsFuzzer umguard_options)
if(UMGUARD_BUILD_TOOL)
  umguard_add_fuzzer(FlagsFuzzer umguard_flags)
endif()
