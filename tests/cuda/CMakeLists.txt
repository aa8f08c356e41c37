# The back end's own sources, compiled for the host. Their definitions are linked first, so the
# library's are never used.
set(emulated_sources ${cuda_sources})
list(FILTER emulated_sources EXCLUDE REGEX "/sort\\.cu$")
set_source_files_properties(${emulated_sources} PROPERTIES LANGUAGE CXX)
add_library(cuda_emulated OBJECT ${emulated_sources} emulator/sort.cpp)
target_include_directories(cuda_emulated BEFORE PRIVATE emulator)
target_compile_options(cuda_emulated PRIVATE -Wno-unknown-pragmas -g1)

file(GLOB card_tests CONFIGURE_DEPENDS *.c)
add_library(cuda_tests OBJECT ${card_tests})
target_link_libraries(cuda_tests PUBLIC groth16_testing kiln_gadgets)

add_executable(cuda_emulated_test)
target_link_libraries(cuda_emulated_test PRIVATE cuda_emulated cuda_tests)
# It is the longest test by far, so it runs once, with the sanitizers, and goes first.
if(KILN_SANITIZE)
  add_test(NAME cuda_emulated_test COMMAND cuda_emulated_test)
  set_tests_properties(cuda_emulated_test PROPERTIES COST 100)
else()
  set_target_properties(cuda_emulated cuda_emulated_test PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# `make gpu-check` runs this one.
if(KILN_CUDA)
  add_executable(cuda_card_test)
  target_link_libraries(cuda_card_test PRIVATE cuda_tests)
  add_library(cuda_faults STATIC faults.cu)
  target_link_libraries(cuda_faults PUBLIC kiln_groth16)
endif()
