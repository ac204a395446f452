cmake_minimum_required(VERSION 3.22)

set(GPU_ARCH "" CACHE STRING "GPUs to compile for, as sm_86 or sm_80,sm_90; empty for those present")
option(SGEMM_WERROR "Treat warnings as errors" OFF)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")

include(cmake/Paths.cmake)
project(sgemm VERSION 0.1.0 LANGUAGES CXX)

# Each rung has architectures of its own, so CMake's single setting is only read as a request.
set(requested "${GPU_ARCH}")
if(requested STREQUAL "" AND CMAKE_CUDA_ARCHITECTURES)
  set(requested "${CMAKE_CUDA_ARCHITECTURES}")
endif()
set(CMAKE_CUDA_ARCHITECTURES OFF)
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH
               PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
  if(NOT CMAKE_CUDA_COMPILER)
    message(FATAL_ERROR "nvcc was not found. Install CUDA 12 or later, or use scripts/run build.")
  endif()
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
find_package(Threads REQUIRED)

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(cmake/Architectures.cmake)
sgemm_resolve_architectures(architectures "${requested}")
list(JOIN architectures "," architecture_list)
message(STATUS "Compiling for compute capability ${architecture_list}")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)

# No fast-math: it flushes subnormals, and the rungs promise FP32's full range.
add_library(sgemm_options INTERFACE)
target_include_directories(sgemm_options SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(sgemm_options INTERFACE kernels)
target_compile_options(sgemm_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-unknown-pragmas>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Wno-deprecated-gpu-targets;-Xcompiler=-Wall,-Wextra>")
# The rungs' headers name blockIdx, which nvcc declares by itself and the host compiler does not.
target_compile_options(sgemm_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include device_launch_parameters.h>")
if(SGEMM_WERROR)
  target_compile_options(sgemm_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()

function(sgemm_add_objects name needs)
  add_library(${name} OBJECT ${ARGN})
  sgemm_gencode(gencode ${needs} "${architectures}")
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${gencode}>")
  target_link_libraries(${name} PRIVATE sgemm_options)
endfunction()

# Each rung is a target: cmake --build build --target v4_2dtile
file(GLOB rung_sources CONFIGURE_DEPENDS kernels/*.cu)
set(rungs "")
foreach(source IN LISTS rung_sources)
  get_filename_component(rung "${source}" NAME_WE)
  sgemm_read_needs(needs "${source}")
  sgemm_add_objects(${rung} ${needs} "${source}")
  list(APPEND rungs ${rung})
endforeach()

file(GLOB_RECURSE native_sources CONFIGURE_DEPENDS native/core/*.cpp native/core/*.cu
     native/harness/*.cpp native/harness/*.cu)
sgemm_add_objects(sgemm_native Any ${native_sources})
get_filename_component(cuda_library_dir "${CUDA_cublas_LIBRARY}" DIRECTORY)
target_include_directories(sgemm_native PRIVATE native)
# See native/core/preload.cpp.
target_link_options(sgemm_native INTERFACE "LINKER:--wrap=__cudaRegisterFunction")
target_compile_definitions(sgemm_native PRIVATE SGEMM_VERSION="${PROJECT_VERSION}")
set_source_files_properties(native/core/registry.cpp PROPERTIES
  COMPILE_DEFINITIONS "SGEMM_ARCHITECTURES=${architecture_list}")

# The CUDA and C++ runtimes are linked in and hidden. The library then loads without a driver, and
# beside whichever versions of them Node or PyTorch has loaded already. The CUDA runtime cannot be
# unloaded safely, hence nodelete. The baselines open cuBLAS themselves, through the run path.
add_library(sgemm SHARED)
add_library(sgemm::sgemm ALIAS sgemm)
target_link_libraries(sgemm PRIVATE
  sgemm_native ${rungs} CUDA::cudart_static Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(sgemm PRIVATE -static-libstdc++ -static-libgcc
  -Xlinker "--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map" "LINKER:-z,defs,-z,nodelete")
target_include_directories(sgemm INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/native>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
set_target_properties(sgemm PROPERTIES
  LINKER_LANGUAGE CXX
  LINK_DEPENDS "${PROJECT_SOURCE_DIR}/cmake/exports.map"
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/linked"
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "${cuda_library_dir}"
  PUBLIC_HEADER native/sgemm.h)

# The drop-in is loaded into every process of a command, so it needs only the C library. It opens
# libsgemm.so beside itself, and uses whichever cuBLAS the program has loaded.
file(GLOB dropin_sources CONFIGURE_DEPENDS native/dropin/*.cpp)
add_library(sgemm_dropin MODULE ${dropin_sources})
target_include_directories(sgemm_dropin PRIVATE native)
target_link_libraries(sgemm_dropin PRIVATE sgemm_options Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(sgemm_dropin PRIVATE -static-libstdc++ -static-libgcc
  -Xlinker "--version-script=${PROJECT_SOURCE_DIR}/cmake/dropin.map" "LINKER:-z,defs,-z,nodelete")
set_target_properties(sgemm_dropin PROPERTIES
  LINK_DEPENDS "${PROJECT_SOURCE_DIR}/cmake/dropin.map"
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/linked")

# The libraries in build/ are replaced by a rename. A notebook that has the old one loaded keeps
# it, and nobody can open a half-written one.
set(all_published "")
foreach(target sgemm sgemm_dropin)
  set(published "${PROJECT_BINARY_DIR}/lib${target}.so")
  add_custom_command(OUTPUT "${published}" DEPENDS ${target} VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_FILE:${target}>" "${published}.new"
    COMMAND "${CMAKE_COMMAND}" -E rename "${published}.new" "${published}")
  list(APPEND all_published "${published}")
endforeach()
add_custom_target(library ALL DEPENDS ${all_published})

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/sgemm")
write_basic_package_version_file(sgemmConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS sgemm EXPORT sgemmTargets)
install(TARGETS sgemm_dropin LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(EXPORT sgemmTargets NAMESPACE sgemm:: DESTINATION "${package_dir}")
install(FILES cmake/sgemmConfig.cmake "${PROJECT_BINARY_DIR}/sgemmConfigVersion.cmake"
        DESTINATION "${package_dir}")

# The package carries the sources without their tests.
if(EXISTS "${PROJECT_SOURCE_DIR}/tests/native/CMakeLists.txt")
  add_subdirectory(tests/native EXCLUDE_FROM_ALL)
  add_subdirectory(tests/dropin EXCLUDE_FROM_ALL)
endif()
