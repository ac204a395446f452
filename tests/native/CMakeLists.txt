# cmake --build build --target host-tests   native_host_test, which needs no GPU
# cmake --build build --target gpu-tests    native_gpu_test, dropin_gpu_test and soak, which
#                                           exit 77 without one

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# The library's insides, with made-up rungs in place of the real ones.
add_executable(native_host_test host_test.cpp gate_test.cpp)
target_include_directories(native_host_test PRIVATE "${PROJECT_SOURCE_DIR}/native")
target_link_libraries(native_host_test PRIVATE
  sgemm_native sgemm_options CUDA::cudart_static Threads::Threads ${CMAKE_DL_LIBS})
add_custom_target(host-tests DEPENDS native_host_test)

# These use the library as any program would, with a CUDA runtime of their own.
add_executable(native_gpu_test gpu_test.cpp gpu_blas_test.cpp gpu_harness_test.cpp
               gpu_symmetric_test.cpp)
add_executable(soak soak.cpp)
foreach(program native_gpu_test soak)
  target_compile_options(${program} PRIVATE -Og)  # Their time goes on the GPU, and on compiling.
  target_link_libraries(${program} PRIVATE
    sgemm sgemm_options CUDA::cublas CUDA::cudart_static Threads::Threads)
endforeach()

add_executable(multiply "${PROJECT_SOURCE_DIR}/examples/c/multiply.c")
set_source_files_properties("${PROJECT_SOURCE_DIR}/examples/c/multiply.c" PROPERTIES LANGUAGE CXX)
target_link_libraries(multiply PRIVATE sgemm CUDA::cudart_static)

add_custom_target(gpu-tests DEPENDS library native_gpu_test dropin_gpu_test soak multiply)
