mkfan_library(state
  FOLDERS state
  PUBLIC mkfan_codec mkfan_ports mkfan_schedule)

mkfan_library(supervisor
  FOLDERS supervisor
  PUBLIC mkfan_state)

mkfan_library(worker
  FOLDERS worker
  PUBLIC mkfan_state
  PRIVATE mkfan_providers)

mkfan_library(node
  FOLDERS node
  PUBLIC mkfan_config mkfan_supervisor mkfan_tools mkfan_worker
  PRIVATE CAF::core mkfan_http mkfan_providers mkfan_scripted spdlog::spdlog)
set_source_files_properties(node/actor.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

mkfan_library(tracing
  FOLDERS tracing
  PUBLIC mkfan_worker
  PRIVATE CURL::libcurl mkfan_http mkfan_providers spdlog::spdlog)
set(otlp ${PROJECT_BINARY_DIR}/generated/actors/tracing/otlp.pb)
add_custom_command(OUTPUT ${otlp}.cc ${otlp}.h
  COMMAND protobuf::protoc --cpp_out=${PROJECT_BINARY_DIR}/generated -I ${PROJECT_SOURCE_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/tracing/otlp.proto
  DEPENDS tracing/otlp.proto)
target_sources(mkfan_tracing PRIVATE ${otlp}.cc)
set_source_files_properties(${otlp}.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -w)
