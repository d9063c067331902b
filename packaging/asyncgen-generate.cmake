# asyncgen_generate(<target> HEADERS <header>... [SETTINGS <file>] [STUBS_ONLY] [SUBMIT_ONLY]
#                   [CHECK warn|error|off] [FLAGS <flag>...])
#
# Generates the stubs of marked headers, compiles them into the target and links the runtime.
# `asyncgen check` reads the target's C sources before each link. Both take their flags from the
# commands that CMake writes to compile_commands.json, so they get just what the compiler gets.
function(asyncgen_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STUBS_ONLY;SUBMIT_ONLY" "SETTINGS;CHECK" "HEADERS;FLAGS")
  get_target_property(home ${target} SOURCE_DIR)
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES OR NOT arg_HEADERS
     OR NOT "${arg_CHECK}" MATCHES "^(warn|error|off)?$")
    message(FATAL_ERROR "usage: asyncgen_generate(<target> HEADERS <header>... [SETTINGS <file>] "
      "[STUBS_ONLY] [SUBMIT_ONLY] [CHECK warn|error|off] [FLAGS <flag>...])")
  elseif(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "call asyncgen_generate in the folder that defines ${target}: ${home}")
  elseif(NOT ASYNCGEN_EXECUTABLE)
    message(FATAL_ERROR "the asyncgen command was not found; set ASYNCGEN_EXECUTABLE")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.asyncgen")
  set(options "")
  set(suffixes .async.h .async.c) # Ninja wants the order that the depfile has
  if(arg_STUBS_ONLY)
    list(APPEND options --stubs-only)
  else()
    list(APPEND suffixes .impl.h)
  endif()
  if(arg_SUBMIT_ONLY)
    list(APPEND options --submit-only)
  endif()
  if(arg_SETTINGS)
    cmake_path(ABSOLUTE_PATH arg_SETTINGS NORMALIZE)
    list(APPEND options --settings "${arg_SETTINGS}")
  endif()

  set(headers "")
  set(outputs "")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  foreach(header IN LISTS arg_HEADERS)
    cmake_path(ABSOLUTE_PATH header NORMALIZE)
    cmake_path(GET header STEM LAST_ONLY stem)
    cmake_path(GET header PARENT_PATH parent)
    list(APPEND headers "${header}")
    foreach(suffix IN LISTS suffixes)
      list(APPEND outputs "${folder}/${stem}${suffix}")
    endforeach()
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${parent}>")
  endforeach()

  set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  _asyncgen_flags(flags ${target})
  list(APPEND flags ${arg_FLAGS})
  set(generate "${ASYNCGEN_EXECUTABLE}" -o "${folder}" --depfile "${folder}/${stem}.d" ${options}
    ${headers})
  set(inputs ${headers} ${arg_SETTINGS} "${ASYNCGEN_EXECUTABLE}")
  set(how DEPFILE "${folder}/${stem}.d" COMMENT "Generating asynchronous calls for ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  if(CMAKE_GENERATOR MATCHES "Ninja")
    add_custom_command(OUTPUT ${outputs} COMMAND ${generate} "${flags}" DEPENDS ${inputs} ${how})
  else()
    # An unchanged output keeps its time, so Make goes by a stamp. Each output has a rule that does
    # nothing, which makes the stamp out of date if that output is missing.
    set(stamp "${folder}/${stem}.stamp")
    foreach(output IN LISTS outputs)
      add_custom_command(OUTPUT "${output}" COMMAND "${CMAKE_COMMAND}" -E true COMMENT "" VERBATIM)
    endforeach()
    # Configuring makes these generators forget what the depfile said, until they next build.
    file(REMOVE "${stamp}")
    # They only add to their cache of a depfile, so a header that was removed would make every
    # later build generate again.
    set(cache "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/compiler_depend.internal")
    add_custom_command(OUTPUT "${stamp}"
      COMMAND ${generate} --stamp "${stamp}" "${flags}"
      COMMAND "${CMAKE_COMMAND}" -E rm -f "${cache}"
      DEPENDS ${inputs} ${outputs} ${how})
    target_sources(${target} PRIVATE "${stamp}")
  endif()
  target_sources(${target} PRIVATE ${outputs})
  # Every generated source uses the same names for its static variables.
  set_source_files_properties(${outputs} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # The properties, because target_link_libraries cannot mix its plain and keyword forms.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES asyncgen::asyncgen)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES asyncgen::asyncgen)

  if(NOT arg_CHECK STREQUAL "off")
    _asyncgen_check(${target} "${arg_CHECK}" "${flags}")
  endif()
endfunction()

# The end of a command line: where the target's flags are, then -- and any that the compiler implies.
function(_asyncgen_flags result target)
  set(objects "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir")
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_configurations)
    string(APPEND objects "/$<CONFIG>")
  endif()
  set(flags --database "${CMAKE_BINARY_DIR}/compile_commands.json" --objects "${objects}" --)
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND flags "--target=${CMAKE_C_COMPILER_TARGET}")
  elseif(CMAKE_CROSSCOMPILING AND CMAKE_C_LIBRARY_ARCHITECTURE)
    list(APPEND flags "--target=${CMAKE_C_LIBRARY_ARCHITECTURE}")
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

function(_asyncgen_check target mode flags)
  set(sources "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},SOURCES>>")
  set(command "${ASYNCGEN_EXECUTABLE}" check)
  if(mode STREQUAL "error")
    list(APPEND command --werror)
  endif()
  list(APPEND command "$<FILTER:${sources},INCLUDE,\\.c$>" ${flags})
  set(how WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS VERBATIM)

  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "OBJECT_LIBRARY")
    add_custom_command(TARGET ${target} PRE_LINK COMMAND "${command}" ${how})
  elseif(NOT TARGET ${target}_asyncgen_check) # an object library is never linked
    add_custom_target(${target}_asyncgen_check ALL COMMAND "${command}" ${how})
    add_dependencies(${target}_asyncgen_check ${target})
  endif()
endfunction()
