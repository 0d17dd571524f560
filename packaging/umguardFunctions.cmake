# The functions that find_package(umguard) offers.
cmake_policy(VERSION 3.20)

# umguard_add_check(TARGET [NAME name] [ALL] [OPTIONS options...])
#
# Adds a target, by default TARGET-umguard, that checks TARGET as one program
# with the project's libraries that it links. `umguard-check` runs all of them.
function(umguard_add_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg ALL NAME OPTIONS)
  if(NOT TARGET "${target}" OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
            "usage: umguard_add_check(TARGET [NAME name] [ALL] [OPTIONS ...])")
  elseif(NOT TARGET umguard::umguard)
    message(FATAL_ERROR "umguard_add_check needs the umguard command, and only "
            "its runtime is installed")
  elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "umguard_add_check needs a compile database, which "
            "CMake writes only for Ninja and Makefiles")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME ${target}-umguard)
  endif()
  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()

  add_custom_target(${arg_NAME} ${all}
    COMMAND umguard::umguard check -p "${CMAKE_BINARY_DIR}" ${arg_OPTIONS}
            "$<TARGET_PROPERTY:${arg_NAME},UMGUARD_SOURCES>"
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    COMMENT "Checking ${target} with umguard"
    COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
  if(NOT TARGET umguard-check)
    add_custom_target(umguard-check)
  endif()
  add_dependencies(umguard-check ${arg_NAME})

  # Sources and libraries may still be added after this call.
  cmake_language(EVAL CODE
    "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
                    CALL _umguard_add_sources [[${arg_NAME}]] [[${target}]])")
endfunction()

# Gives `check` the sources of `target` and of all that it links.
function(_umguard_add_sources check target)
  if(NOT TARGET "${target}")
    return()
  endif()
  get_property(aliased TARGET ${target} PROPERTY ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()
  get_property(imported TARGET ${target} PROPERTY IMPORTED)
  get_property(seen TARGET ${check} PROPERTY UMGUARD_TARGETS)
  if(imported OR target IN_LIST seen)
    return()
  endif()
  set_property(TARGET ${check} APPEND PROPERTY UMGUARD_TARGETS ${target})
  set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)

  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  get_property(private TARGET ${target} PROPERTY LINK_LIBRARIES)
  get_property(public TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  foreach(item IN LISTS sources private public)
    if(item MATCHES "^\\$<(TARGET_OBJECTS|LINK_ONLY|BUILD_INTERFACE):(.*)>$")
      set(item "${CMAKE_MATCH_2}")
    endif()
    cmake_path(ABSOLUTE_PATH item BASE_DIRECTORY "${directory}"
               OUTPUT_VARIABLE path)
    if(item MATCHES "\\.(cu|c|cc|cpp|cxx|maca)$" AND EXISTS "${path}")
      set_property(TARGET ${check} APPEND PROPERTY UMGUARD_SOURCES "${path}")
    elseif(item MATCHES "\\.(cu|c|cc|cpp|cxx|maca)>*$")
      message(STATUS "umguard: ${check} leaves out ${item}, which is generated "
              "or conditional")
    else()
      _umguard_add_sources(${check} "${item}")
    endif()
  endforeach()
endfunction()

# umguard_add_test(NAME name COMMAND target-or-program [args...]
#                  [OPTIONS options...] [WORKING_DIRECTORY directory])
#
# Adds a CTest test, labelled umguard, that runs under umguard-run.
function(umguard_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;WORKING_DIRECTORY"
                        "COMMAND;OPTIONS")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: umguard_add_test(NAME name COMMAND program "
            "[args...] [OPTIONS ...] [WORKING_DIRECTORY directory])")
  endif()
  list(POP_FRONT arg_COMMAND program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  if(NOT arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  add_test(NAME "${arg_NAME}"
           COMMAND umguard::run ${arg_OPTIONS} -- "${program}" ${arg_COMMAND}
           WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
  set_tests_properties("${arg_NAME}" PROPERTIES LABELS umguard)
endfunction()
