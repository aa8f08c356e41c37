file(GLOB cuda_sources CONFIGURE_DEPENDS src/groth16/cuda/*.cu)
if(NOT KILN_CUDA)
  return()
endif()

# By default, the architectures of this machine's cards, or the H100's where it has none.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_card OUTPUT_QUIET ERROR_QUIET)
  if(no_card)
    set(CMAKE_CUDA_ARCHITECTURES 90-real)
  else()
    set(CMAKE_CUDA_ARCHITECTURES native)
  endif()
endif()
set(CMAKE_CUDA_STANDARD 20) # the newest that nvcc 13.0 has
enable_language(CUDA)
# nvcc's host compiler is the older one, so it must not link, nor its libraries be searched.
set(CMAKE_CUDA_LINKER_PREFERENCE_PROPAGATES OFF)
set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES "")

# The static runtime opens the driver on first use, so the program starts without one.
find_package(CUDAToolkit REQUIRED)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set_source_files_properties(src/groth16/cuda/absent.c PROPERTIES HEADER_FILE_ONLY ON)
add_library(kiln_cuda OBJECT ${cuda_sources})
target_compile_options(kiln_cuda PRIVATE -O2 -Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror)
target_sources(kiln_groth16 PRIVATE $<TARGET_OBJECTS:kiln_cuda>)
target_link_libraries(kiln_groth16 PUBLIC CUDA::cudart_static stdc++)
