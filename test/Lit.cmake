# lit + FileCheck suites under CTest. lit.cfg.py lists what a test may use.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(llvm_roots ${LLVM_INSTALL_PREFIX} /usr/lib/llvm-22 /usr/lib/llvm-21
    /usr/lib/llvm-20 /usr/lib/llvm-19)
find_program(UMGUARD_FILECHECK FileCheck HINTS ${llvm_roots} PATH_SUFFIXES bin
             REQUIRED)
find_program(UMGUARD_LIT NAMES lit lit.py llvm-lit NAMES_PER_DIR
             HINTS ${llvm_roots} PATH_SUFFIXES bin build/utils/lit REQUIRED)
find_program(UMGUARD_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH
             PATHS /usr/local/cuda PATH_SUFFIXES bin)
# The stand-in CUDA implements the API of CUDA 13.
set(UMGUARD_HAS_STANDIN False)
if(UMGUARD_NVCC)
  execute_process(COMMAND ${UMGUARD_NVCC} --version OUTPUT_VARIABLE nvcc_version)
  if(nvcc_version MATCHES "release 13\\.")
    set(UMGUARD_HAS_STANDIN True)
  endif()
endif()
if(UMGUARD_BUILD_TOOL)
  set(lit_has_tool True)
else()
  set(lit_has_tool False)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# umguard_add_lit_suite(FOLDER [LABEL...]) runs test/FOLDER as the CTest test
# FOLDER. It is reported as skipped if this machine can run none of its files.
# With UMGUARD_FORBID_SKIPS, it fails unless this machine can run them all.
function(umguard_add_lit_suite folder)
  add_test(NAME ${folder}
           COMMAND ${UMGUARD_LIT} -sv --no-progress-bar --show-unsupported
                   ${PROJECT_BINARY_DIR}/test/${folder})
  set_property(TEST ${folder} PROPERTY LABELS lit ${ARGN})
  if(UMGUARD_FORBID_SKIPS)
    set_property(TEST ${folder} PROPERTY FAIL_REGULAR_EXPRESSION
                 "(Unsupported|Skipped|Excluded) *: +[0-9]+")
  else()
    set_property(TEST ${folder} PROPERTY SKIP_REGULAR_EXPRESSION
                 "Unsupported *: +[0-9]+ \\(100\\.00%\\)")
  endif()
endfunction()
