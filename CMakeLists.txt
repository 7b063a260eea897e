cmake_minimum_required(VERSION 3.25)
project(mkfan VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A distributed fan-out engine for mklang machines")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(MKFAN_TESTS "Build the tests and the benchmarks" OFF)
option(MKFAN_MIMALLOC "Allocate with mimalloc" OFF)
option(MKFAN_FUZZER "Link tests/fuzz with libFuzzer" OFF)
option(MKFAN_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/layer.cmake)
include(cmake/protobuf.cmake)

# Lowest layer first. scripts/layers.py says what each may include.
add_subdirectory(base)
add_subdirectory(machines)
add_subdirectory(runtime)
add_subdirectory(wire)
add_subdirectory(workers)
add_subdirectory(actors)
add_subdirectory(client)
add_subdirectory(conformance)
add_subdirectory(frontends)

if(SKBUILD)
  include(cmake/wheel.cmake)
else()
  include(cmake/package.cmake)
endif()

if(MKFAN_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
