cmake_minimum_required(VERSION 4.4)
project(kiln VERSION 0.1.0 LANGUAGES C CXX)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "kiln needs GCC 16, but ${CMAKE_BINARY_DIR} is set up for "
                      "${CMAKE_C_COMPILER_VERSION}. Remove that folder, and run make.")
endif()

option(KILN_CUDA "Build the CUDA back end" ON)
set(KILN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

# CMAKE_C_STANDARD would pass no flag for GCC's own default, and clang-tidy's is older.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-std=gnu23>)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

# Assertions guard against our own bugs, so they stay on in every build.
set(host_flags -O2 -g -Wall -Wextra -Werror -Wshadow -ffile-prefix-map=${CMAKE_SOURCE_DIR}/=)
if(KILN_SANITIZE)
  list(APPEND host_flags -O1 -g1 -fsanitize=${KILN_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${KILN_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_flags}>")
# Otherwise a union is zeroed only as far as the member that is set, and workers send theirs whole.
add_compile_options($<$<COMPILE_LANG_AND_ID:C,GNU>:-fzero-init-padding-bits=unions>)
add_compile_definitions(_GNU_SOURCE)
include_directories(src)

find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(simdjson REQUIRED)
find_package(simdutf REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(NETWORK REQUIRED IMPORTED_TARGET libnghttp2 libuv libmicrohttpd)
find_package(CURL REQUIRED)
find_library(BLST blst REQUIRED)
find_path(BLST_INCLUDE blst.h REQUIRED)
include_directories(SYSTEM ${BLST_INCLUDE})

# A static library from a folder of src/. It may use only the libraries that it names.
function(kiln_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c src/${name}/*.cpp src/${name}/*.h)
  add_library(kiln_${name} STATIC ${sources})
  set_target_properties(kiln_${name} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(kiln_${name} PUBLIC ${ARGN})
endfunction()

kiln_module(base Threads::Threads OpenSSL::Crypto m)
kiln_module(math kiln_base ${BLST})
kiln_module(r1cs kiln_math)
kiln_module(groth16 kiln_r1cs)
kiln_module(gadgets kiln_r1cs)
kiln_module(filecoin kiln_gadgets kiln_groth16 simdjson::simdjson simdutf::simdutf
            CURL::libcurl)
kiln_module(engine kiln_filecoin tomlplusplus::tomlplusplus)
include(cmake/proto.cmake)
kiln_module(rpc kiln_engine kiln_proto PkgConfig::NETWORK)
kiln_module(waterfall kiln_base)
include(cmake/cuda.cmake)
target_compile_definitions(kiln_engine PRIVATE $<$<BOOL:${KILN_CUDA}>:KILN_CUDA>)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(kiln ${cli_sources})
target_compile_definitions(kiln PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kiln PRIVATE kiln_rpc kiln_waterfall)

enable_testing()
add_subdirectory(tests)
