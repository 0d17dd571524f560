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
            "$<TARGET_PROPERTY:${arg_NAME},UMGUARD_ARGUMENTS>"
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    COMMENT "Checking ${target} with umguard"
    COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
  if(NOT TARGET umguard-check)
    add_custom_target(umguard-check)
  endif()
  add_dependencies(umguard-check ${arg_NAME})

  # Libraries may still be added after this call.
  cmake_language(EVAL CODE
    "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
                    CALL _umguard_add_target [[${arg_NAME}]] [[${target}]] ON)")
endfunction()

# Puts `target` and all that it links into the compile database. `check` reads
# the whole of each that is `certain` to be linked, and of the others the files
# that the program needs.
function(_umguard_add_target check target certain)
  if(NOT TARGET "${target}")
    return()
  endif()
  get_property(aliased TARGET ${target} PROPERTY ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()
  get_property(seen TARGET ${check} PROPERTY UMGUARD_SEEN)
  if("${target}=${certain}" IN_LIST seen)
    return()
  endif()
  set_property(TARGET ${check} APPEND PROPERTY UMGUARD_SEEN
               "${target}=${certain}")

  get_property(imported TARGET ${target} PROPERTY IMPORTED)
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(NOT imported AND NOT type STREQUAL "INTERFACE_LIBRARY")
    set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)
    if(certain)
      set_property(TARGET ${check} APPEND PROPERTY UMGUARD_ARGUMENTS
                   --target=${target})
    endif()
  endif()

  set(depth 0)
  foreach(property SOURCES INTERFACE_SOURCES LINK_LIBRARIES
                   INTERFACE_LINK_LIBRARIES)
    get_property(items TARGET ${target} PROPERTY ${property})
    foreach(item IN LISTS items)
      string(REGEX REPLACE
             "^\\$<(TARGET_OBJECTS|LINK_ONLY|BUILD_INTERFACE):([^<>]*)>$" "\\2"
             item "${item}")
      # An expression may span several items of the list.
      string(REGEX MATCHALL "<" opened "${item}")
      string(REGEX MATCHALL ">" closed "${item}")
      if(depth EQUAL 0 AND NOT opened)
        _umguard_add_target(${check} "${item}" ${certain})
        continue()
      endif()
      list(LENGTH opened opened)
      list(LENGTH closed closed)
      math(EXPR depth "${depth} + ${opened} - ${closed}")
      string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*" names
             "${item}")
      foreach(name IN LISTS names)
        _umguard_add_target(${check} "${name}" OFF)
      endforeach()
    endforeach()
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
  # A list would lose an empty argument, and split one at a semicolon. So the
  # call below names each by its own variable.
  set(arguments "")
  set(in_command OFF)
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    if(ARGV${index} MATCHES "^(NAME|COMMAND|OPTIONS|WORKING_DIRECTORY)$")
      string(COMPARE EQUAL "${ARGV${index}}" COMMAND in_command)
      math(EXPR program_index "${index} + 1")
    elseif(in_command AND index EQUAL program_index)
      set(program "${ARGV${index}}")
    elseif(in_command)
      string(APPEND arguments " \"\${ARGV${index}}\"")
    endif()
  endforeach()
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  if(NOT arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  cmake_language(EVAL CODE [[
    add_test(NAME "${arg_NAME}" WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
             COMMAND umguard::run ${arg_OPTIONS} -- "${program}"]]
    "${arguments})")
  set_tests_properties("${arg_NAME}" PROPERTIES LABELS umguard)
endfunction()
