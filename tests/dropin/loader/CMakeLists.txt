# The libraries and programs of ../loader_test.ts, in build/loader_fixtures.

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/loader_fixtures")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
set_property(DIRECTORY PROPERTY LINK_LIBRARIES ${CMAKE_DL_LIBS})
# Tail calls, lazy binding, and dependencies that nothing refers to are all under test.
add_compile_options(-O2 -fplt)
add_link_options("LINKER:-z,lazy,--no-as-needed,--allow-shlib-undefined")

foreach(major 12 13)
  add_library(mock_cublas_${major} SHARED library.cpp)
  target_compile_definitions(mock_cublas_${major} PRIVATE NAME="cuBLAS ${major}")
  target_link_options(mock_cublas_${major} PRIVATE "LINKER:--default-symver")
  set_target_properties(mock_cublas_${major} PROPERTIES OUTPUT_NAME cublas SUFFIX .so.${major})
endforeach()

add_library(mock_caller OBJECT caller.cpp)
add_library(static_cublas SHARED library.cpp $<TARGET_OBJECTS:mock_caller>)
target_compile_definitions(static_cublas PRIVATE NAME="static")
add_library(own_stubs SHARED stub.cpp $<TARGET_OBJECTS:mock_caller>)
add_library(linked_12 SHARED $<TARGET_OBJECTS:mock_caller>)
target_link_libraries(linked_12 mock_cublas_12)
add_library(underlinked SHARED $<TARGET_OBJECTS:mock_caller>)
# Each provides the stubs for a library that it needs.
add_library(parent_of_underlinked SHARED stub.cpp)
target_link_libraries(parent_of_underlinked underlinked mock_cublas_13)
add_library(parent_of_linked SHARED stub.cpp)
target_link_libraries(parent_of_linked linked_12)
add_executable(loader_host host.cpp)

foreach(program sanitized sanitized_with_options)
  add_executable(${program} sanitized.cpp)
  target_compile_options(${program} PRIVATE -fsanitize=address)
  target_link_options(${program} PRIVATE -fsanitize=address)
endforeach()
target_compile_definitions(sanitized_with_options PRIVATE OWN_OPTIONS)

get_property(fixtures DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
add_custom_target(loader-fixtures DEPENDS ${fixtures})
