# cmake --build build --target dropin-tests   what the *_test.ts files here run, with no GPU

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
include_directories("${PROJECT_SOURCE_DIR}/native" "${PROJECT_SOURCE_DIR}/tests/native")
add_compile_options(-Og)  # These take longer to compile than to run.
link_libraries(sgemm_options Threads::Threads ${CMAKE_DL_LIBS})

add_executable(dropin_gpu_test gpu_test.cpp gpu_workspace_test.cpp)
target_link_libraries(dropin_gpu_test CUDA::cublas CUDA::cublasLt CUDA::cudart_static)
add_dependencies(dropin_gpu_test library)

# The real cuBLASLt makes and reads its descriptors without a GPU.
add_executable(dropin_matmul_test matmul_test.cpp "${PROJECT_SOURCE_DIR}/native/dropin/read_matmul.cpp")
target_link_libraries(dropin_matmul_test CUDA::cublasLt)

# Each folder of build/fake_cublas has a cuBLAS, a cuBLASLt, and the same calls as a plugin and as a
# program. "12" and "13" have symbol versions, as the real ones do; "12-bare" and "13-bare" do not.
# The toolchain's linker flags may put the real cuBLAS on the run path.
foreach(kind EXE SHARED MODULE)
  string(PREPEND CMAKE_${kind}_LINKER_FLAGS "-Wl,-rpath,'$ORIGIN' ")
endforeach()
set(fakes "${PROJECT_BINARY_DIR}/fake_cublas")
foreach(part cublas cublasLt calls)
  add_library(fake_${part} OBJECT fake/${part}.cpp)
endforeach()
add_library(fake_main OBJECT fake/main.cpp)
set(all_fakes "")
foreach(flavour 12 13 12-bare 13-bare)
  string(SUBSTRING ${flavour} 0 2 major)
  foreach(part cublasLt cublas)
    add_library(${part}-${flavour} SHARED $<TARGET_OBJECTS:fake_${part}>)
    set_target_properties(${part}-${flavour} PROPERTIES
      OUTPUT_NAME ${part} SOVERSION ${major} LIBRARY_OUTPUT_DIRECTORY "${fakes}/${flavour}")
    if(flavour STREQUAL major)
      target_link_options(${part}-${flavour} PRIVATE "LINKER:--default-symver")
    endif()
  endforeach()
  target_link_libraries(cublas-${flavour} cublasLt-${flavour})
  add_library(plugin-${flavour} MODULE $<TARGET_OBJECTS:fake_calls>)
  add_executable(linked-${flavour} $<TARGET_OBJECTS:fake_calls> $<TARGET_OBJECTS:fake_main>)
  foreach(user plugin linked)
    target_link_libraries(${user}-${flavour} cublas-${flavour})
    set_target_properties(${user}-${flavour} PROPERTIES OUTPUT_NAME ${user} ENABLE_EXPORTS ON
      LIBRARY_OUTPUT_DIRECTORY "${fakes}/${flavour}" RUNTIME_OUTPUT_DIRECTORY "${fakes}/${flavour}")
    list(APPEND all_fakes ${user}-${flavour})
  endforeach()
endforeach()
add_executable(fake_host $<TARGET_OBJECTS:fake_main>)
add_library(fake_sgemm MODULE fake/sgemm.cpp)
set_target_properties(fake_host fake_sgemm PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${fakes}" RUNTIME_OUTPUT_DIRECTORY "${fakes}")

add_subdirectory(loader)

add_custom_target(dropin-tests
  DEPENDS library dropin_matmul_test fake_host fake_sgemm ${all_fakes} loader-fixtures)
