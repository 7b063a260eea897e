find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# mkfan_tests(FOLDER LIBRARY...)
# The executable NAME_tests, made of FOLDER/*.cpp, where NAME is the folder's last part. The files are compiled
# together and without optimisation, because GoogleTest's headers cost more to compile than the tests do to run.
# The tests have the label NAME, by which the preset tsan picks them.
function(mkfan_tests folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  target_compile_options(${name}_tests PRIVATE -O0)
  target_compile_definitions(${name}_tests PRIVATE MKFAN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_tests PRIVATE ${ARGN} mkfan_wording GTest::gmock GTest::gtest_main rapidcheck)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST
                       PROPERTIES LABELS ${name} TIMEOUT 180 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# Debian puts the server in sbin, which is not on a user's path.
find_program(NATS_SERVER nats-server PATHS /usr/sbin /usr/local/sbin REQUIRED)
add_library(test_nats_server STATIC support/nats_server.cpp)
target_compile_definitions(test_nats_server PRIVATE MKFAN_NATS_SERVER="${NATS_SERVER}")
target_link_libraries(test_nats_server PRIVATE mkfan_options fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS simulation/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(simulated_cluster STATIC ${sources})
set_target_properties(simulated_cluster PROPERTIES UNITY_BUILD ON)
target_compile_options(simulated_cluster PRIVATE -O1)
target_link_libraries(simulated_cluster PUBLIC mkfan_node mkfan_rewind PRIVATE mkfan_providers mkfan_yaml)
add_executable(simulation simulation/main.cpp)
target_link_libraries(simulation PRIVATE simulated_cluster)
add_test(NAME simulation COMMAND simulation --seeds 1000)
# A worker comes back from a cut, and asks again to park a call whose line has been answered.
add_test(NAME simulation.outdated_parking COMMAND simulation --first 2605 --seeds 1)
# A line is refused for a full queue, and the batch that filled it is collected before that is known.
add_test(NAME simulation.queue_emptied_meanwhile COMMAND simulation --first 23093 --seeds 1)
# An outage's probe held a permit when the last row ended.
add_test(NAME simulation.unused_permit COMMAND simulation --first 22900 --seeds 1)
# A new supervisor discards a batch's file while its predecessor's clerk is still uploading it.
add_test(NAME simulation.late_upload COMMAND simulation --first 80997 --seeds 1)
# A row that waited for an equal one is taken on again after a cut, and waits for its pack when that wait ends.
add_test(NAME simulation.follower_in_a_block COMMAND simulation --first 36321 --seeds 1)

mkfan_tests(base mkfan_files mkfan_os)

mkfan_tests(runtime/check mkfan_cases mkfan_check mkfan_files)
mkfan_tests(runtime/interpreter mkfan_cases mkfan_files mkfan_lists mkfan_local mkfan_oracle mkfan_project)
mkfan_tests(runtime/schedule mkfan_schedule)
mkfan_tests(runtime/schema mkfan_files mkfan_tables mkfan_yaml)
mkfan_tests(runtime/values mkfan_machines mkfan_yaml)

mkfan_tests(wire/codec mkfan_codec)
mkfan_tests(wire/journal mkfan_journal)
mkfan_tests(wire/ports mkfan_local mkfan_nats test_nats_server OpenSSL::Crypto PkgConfig::nats)

mkfan_tests(workers/config mkfan_config)
mkfan_tests(workers/http mkfan_http PkgConfig::httplib)
mkfan_tests(workers/providers mkfan_providers mkfan_files mkfan_yaml PkgConfig::httplib)
mkfan_tests(workers/tools mkfan_config mkfan_files mkfan_tools PkgConfig::httplib)

mkfan_tests(actors/node simulated_cluster mkfan_local CAF::core)
mkfan_tests(actors/supervisor mkfan_supervisor)
mkfan_tests(actors/worker mkfan_worker)

mkfan_tests(client/estimate mkfan_views mkfan_project mkfan_providers)
mkfan_tests(client/inspect mkfan_inspect)
mkfan_tests(client/options mkfan_run_options)
mkfan_tests(client/quality mkfan_quality)
mkfan_tests(client/rewind simulated_cluster)
mkfan_tests(client/tables mkfan_files mkfan_tables mkfan_yaml)

mkfan_tests(conformance/oracle mkfan_local mkfan_oracle)

mkfan_tests(frontends/cli mkfan_command_line)
mkfan_tests(frontends/wording)

# Takes the JSON Schema Test Suite, which is not in this repository. See docs/schemas.md.
add_executable(schema_suite runtime/schema/suite/main.cpp)
target_link_libraries(schema_suite PRIVATE mkfan_files mkfan_schema)

add_subdirectory(fuzz)

# Optimised in every build, so that it keeps up with the client.
file(GLOB sources CONFIGURE_DEPENDS support/fake_provider/*.cpp)
add_executable(fake_provider ${sources})
target_compile_options(fake_provider PRIVATE -O2)
target_link_libraries(fake_provider PRIVATE mkfan_options fmt::fmt PkgConfig::rapidjson)

# Each e2e/test_NAME.py drives the real binary, as the test e2e.NAME.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(peers ${PROJECT_SOURCE_DIR}/build/test-peers)  # ./dev test installs them.
file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM module)
  string(REGEX REPLACE "^test_" "e2e." name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(${name} PROPERTIES
    LABELS ${name} TIMEOUT 1200 SKIP_REGULAR_EXPRESSION "\nOK \\(skipped="
    ENVIRONMENT "MKFAN=$<TARGET_FILE:mkfan>;FAKE_PROVIDER=$<TARGET_FILE:fake_provider>;PYTHONPATH=${peers}"
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${peers}/duckdb_cli)
endforeach()

# Each python/test_NAME.py drives the Python package, as the test python.NAME.
option(MKFAN_PYTHON_TESTS "Test the Python package too" ON)
if(MKFAN_PYTHON_TESTS)
  file(GLOB scripts CONFIGURE_DEPENDS python/test_*.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM module)
    string(REGEX REPLACE "^test_" "python." name ${module})
    add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/build/python/bin/python -B -m pytest -q ${script})
    set_tests_properties(${name} PROPERTIES
      LABELS ${name} TIMEOUT 1200 ENVIRONMENT "MKFAN=$<TARGET_FILE:mkfan>;FAKE_PROVIDER=$<TARGET_FILE:fake_provider>")
  endforeach()
endif()
