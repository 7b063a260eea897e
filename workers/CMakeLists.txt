mkfan_library(http
  FOLDERS http
  PUBLIC mkfan_os mkfan_values
  PRIVATE CURL::libcurl)

mkfan_library(config
  FOLDERS config
  PUBLIC mkfan_machines mkfan_schedule mkfan_yaml
  PRIVATE mkfan_check mkfan_files mkfan_http)
mkfan_embed(mkfan_config default_config config defaults.yaml)
mkfan_embed(mkfan_config embedded_catalogue config catalogue.jsonl)

mkfan_library(providers
  FOLDERS providers
  PUBLIC mkfan_machines
  PRIVATE mkfan_http mkfan_schedule mkfan_schema spdlog::spdlog)

mkfan_library(tools
  FOLDERS tools tools/bound tools/builtin
  PUBLIC mkfan_machines
  PRIVATE mkfan_check mkfan_config mkfan_files mkfan_http PkgConfig::gmpxx)
target_compile_definitions(mkfan_tools PRIVATE MKFAN_VERSION="${PROJECT_VERSION}")
