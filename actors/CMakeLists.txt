mkfan_library(supervisor
  FOLDERS supervisor
  PUBLIC mkfan_journal)

mkfan_library(worker
  FOLDERS worker
  PUBLIC mkfan_journal
  PRIVATE mkfan_config mkfan_providers)

mkfan_library(node
  FOLDERS node
  PUBLIC mkfan_config mkfan_supervisor mkfan_tools mkfan_worker
  PRIVATE CAF::core mkfan_http mkfan_lists mkfan_providers spdlog::spdlog)
# One unit, so that CAF's headers are parsed once.
set_target_properties(mkfan_node PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

mkfan_protobuf(otlp telemetry/otlp.proto)
mkfan_library(telemetry
  FOLDERS telemetry
  PUBLIC mkfan_worker
  PRIVATE CURL::libcurl mkfan_http mkfan_otlp mkfan_providers spdlog::spdlog)
