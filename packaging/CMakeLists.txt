# What is installed beside the programs, and the packages.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/umguard)
file(RELATIVE_PATH up_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/umguard
     ${CMAKE_INSTALL_PREFIX})
configure_package_config_file(umguardConfig.cmake.in umguardConfig.cmake
  INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(umguardConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/umguardConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/umguardConfigVersion.cmake
              umguardFunctions.cmake
        DESTINATION ${package_dir} COMPONENT runtime)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime/include/umguard TYPE INCLUDE
        COMPONENT runtime)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md
        TYPE DOC COMPONENT runtime)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC COMPONENT runtime)
# scripts/package gathers the licences of the libraries that it puts inside.
if(UMGUARD_LICENSES)
  install(DIRECTORY ${UMGUARD_LICENSES} TYPE DOC COMPONENT runtime)
endif()
if(UMGUARD_STATIC_LLVM)
  include(Standalone.cmake)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The umguard maintainers" CACHE STRING
    "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
if(NOT CMAKE_CROSSCOMPILING)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
else()
  # dpkg-shlibdeps knows only this machine's libraries. The runtime needs the
  # unwinder, and the glibc that it was compiled against.
  include(CheckTypeSize)
  check_type_size("char[__GLIBC_MINOR__]" UMGUARD_GLIBC_MINOR)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "libc6 (>= 2.${UMGUARD_GLIBC_MINOR}), libgcc-s1 | libgcc1")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
  endif()
endif()

# Writes a CPack configuration from the variables of the caller.
function(umguard_package name component config)
  set(CPACK_PACKAGE_NAME ${name})
  set(CPACK_INSTALL_CMAKE_PROJECTS
      ${PROJECT_BINARY_DIR} ${PROJECT_NAME} ${component} /)
  set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/${config})
  include(CPack)
endfunction()

# The package umguard holds the runtime too, so either one is complete alone.
set(CPACK_PACKAGE_DESCRIPTION
    "umguard-run applies a Jetson's managed memory rules to a binary on any GPU.")
umguard_package(umguard-runtime runtime CPackRuntimeConfig.cmake)

if(UMGUARD_BUILD_TOOL)
  # The tool reads the headers of the C++ library, and Clang's own.
  list(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS g++)
  if(NOT UMGUARD_STATIC_LLVM)
    list(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
         libclang-common-${LLVM_VERSION_MAJOR}-dev)
  endif()
  list(JOIN CPACK_DEBIAN_PACKAGE_DEPENDS ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
  foreach(relation PROVIDES CONFLICTS REPLACES)
    set(CPACK_DEBIAN_PACKAGE_${relation} umguard-runtime)
  endforeach()
  set(CPACK_PACKAGE_DESCRIPTION
      "A whole-program checker, a rewriter and a runtime for unmodified binaries.")
  umguard_package(umguard ALL CPackConfig.cmake)
else()
  umguard_package(umguard-runtime runtime CPackConfig.cmake)
endif()
