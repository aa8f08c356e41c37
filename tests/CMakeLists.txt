find_library(CMOCKA cmocka REQUIRED)
include_directories(.)

# kiln_test(NAME LABEL COMMAND...): it runs from the repository's root, and skips by exiting 77.
function(kiln_test name label)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# kiln_module_tests(MODULE LIBRARY...): tests/MODULE/NAME_test.c becomes the program
# MODULE_NAME_test, and the target MODULE_tests builds them all. The folder's other C files are
# helpers, which come with the library MODULE_testing.
function(kiln_module_tests module)
  file(GLOB helpers CONFIGURE_DEPENDS ${module}/*.c)
  file(GLOB tests CONFIGURE_DEPENDS ${module}/*_test.c)
  list(FILTER helpers EXCLUDE REGEX "_test\\.c$")
  if(helpers)
    add_library(${module}_testing STATIC ${helpers})
    target_link_libraries(${module}_testing PUBLIC kiln_${module} ${CMOCKA} ${ARGN})
  else()
    add_library(${module}_testing INTERFACE)
    target_link_libraries(${module}_testing INTERFACE kiln_${module} ${CMOCKA} ${ARGN})
  endif()
  add_custom_target(${module}_tests)
  foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${module}_${name} ${source})
    target_link_libraries(${module}_${name} PRIVATE ${module}_testing)
    add_dependencies(${module}_tests ${module}_${name})
    kiln_test(${module}_${name} ${module} ${module}_${name})
  endforeach()
endfunction()

# kiln_cli_variant(NAME MAIN CLI_SOURCE...): a program made of MAIN and some files of src/cli.
function(kiln_cli_variant name main)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/cli/ OUTPUT_VARIABLE borrowed)
  add_executable(${name} ${main} ${borrowed})
endfunction()

kiln_module_tests(math)
kiln_module_tests(r1cs)
kiln_module_tests(groth16 r1cs_testing)
kiln_module_tests(gadgets r1cs_testing)
kiln_module_tests(filecoin r1cs_testing)
kiln_module_tests(engine)
kiln_module_tests(rpc engine_testing)
kiln_module_tests(waterfall)
add_dependencies(rpc_commands_test kiln)
# It measures the heap, where blocks that a thread has freed and keeps would count as in use.
set_tests_properties(rpc_crowd_test PROPERTIES
                     ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
add_subdirectory(cuda)
add_subdirectory(fuzz)

# tests/cli/NAME_test.sh takes the program under test as its argument.
file(GLOB scripts CONFIGURE_DEPENDS cli/*_test.sh)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  kiln_test(cli_${name} cli bash ${script} $<TARGET_FILE:kiln>)
endforeach()

add_executable(kiln-mock-gateway cli/mock_gateway.c)
kiln_cli_variant(cli_findings_test cli/findings_test.c doctor_findings.c)
target_link_libraries(cli_findings_test PRIVATE kiln_engine ${CMOCKA})
kiln_test(cli_findings_test cli cli_findings_test)

kiln_cli_variant(kiln-fake-daemon engine/daemon/main.c daemon.c options.c report.c signals.c)
target_link_libraries(kiln-fake-daemon PRIVATE kiln_rpc engine_testing)
add_dependencies(engine_tests kiln kiln-fake-daemon)
kiln_test(engine_daemon_test engine
          bash tests/engine/daemon_test.sh $<TARGET_FILE:kiln> $<TARGET_FILE:kiln-fake-daemon>)

foreach(name files fleet)
  kiln_test(deploy_${name}_test deploy
            bash tests/deploy/${name}_test.sh $<TARGET_FILE:kiln> $<TARGET_FILE:kiln-fake-daemon>)
endforeach()

kiln_cli_variant(kiln-faulty-daemon faults/main.c daemon.c options.c report.c signals.c)
target_link_libraries(kiln-faulty-daemon PRIVATE kiln_rpc)
if(KILN_CUDA)
  target_link_libraries(kiln-faulty-daemon PRIVATE cuda_faults)
  target_compile_definitions(kiln-faulty-daemon PRIVATE KILN_CUDA_FAULTS)
endif()
kiln_test(faults_check faults tests/faults/check.sh ${CMAKE_BINARY_DIR} cpu)

# The scripts in conformance/ run these two.
kiln_cli_variant(kiln-probe conformance/probe.c
                 backend.c options.c output.c report.c request_args.c signals.c)
target_link_libraries(kiln-probe PRIVATE kiln_filecoin)
add_executable(kiln-page-server conformance/page_server.c)
target_link_libraries(kiln-page-server PRIVATE rpc_testing)
