# What the tools can bear in the path of the sources. A space or a letter outside ASCII is fine.

# CMake, Make and the shell that nvcc starts each give one of these a meaning, quoted or not.
foreach(folder IN ITEMS CMAKE_CURRENT_SOURCE_DIR CMAKE_CURRENT_BINARY_DIR)
  if("${${folder}}" MATCHES "[][#$:;\"`*?<>|]")
    message(FATAL_ERROR "The path has a ${CMAKE_MATCH_0}, which CMake and nvcc cannot take: rename it.\n"
                        " ${${folder}}")
  endif()
endforeach()

# nvcc splits an -I at a comma and spoils one with an apostrophe, but leaves CPATH to the host
# compiler. The same comma would split a run path.
if("${CMAKE_CURRENT_SOURCE_DIR}" MATCHES "[,']")
  set(headers kernels native)
  list(TRANSFORM headers PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  list(JOIN headers ":" headers)
  list(PREPEND CMAKE_CUDA_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CPATH=${headers}")
  set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
endif()

# ld lists its inputs without escaping a space, so Make would link again on every build.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
