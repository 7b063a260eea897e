mkfan_library(run_options
  FOLDERS options
  PUBLIC mkfan_interpreter
  PRIVATE mkfan_tables)

mkfan_library(tables
  FOLDERS tables
  PUBLIC mkfan_machines mkfan_schema
  PRIVATE mkfan_files mkfan_tools mkfan_yaml CSV::csv EXPAT::EXPAT LibArchive::LibArchive PkgConfig::rapidjson
          PkgConfig::stb PkgConfig::utf8proc PkgConfig::webpdemux PkgConfig::xlsxwriter
          SQLite::SQLite3 ZLIB::ZLIB)

mkfan_library(project
  FOLDERS project
  PUBLIC mkfan_check
  PRIVATE mkfan_embedded_machines mkfan_files)

mkfan_library(inspect
  FOLDERS inspect
  PUBLIC mkfan_journal
  PRIVATE mkfan_tables mkfan_worker)

mkfan_library(store
  FOLDERS store
  PUBLIC mkfan_inspect mkfan_local mkfan_nats
  PRIVATE spdlog::spdlog)

mkfan_library(rows
  FOLDERS rows
  PUBLIC mkfan_store mkfan_tables
  PRIVATE mkfan_files)

mkfan_library(rewind
  FOLDERS rewind
  PUBLIC mkfan_store
  PRIVATE mkfan_config mkfan_lists mkfan_providers)

mkfan_library(launch
  FOLDERS launch
  PUBLIC mkfan_node mkfan_project mkfan_rewind mkfan_rows mkfan_run_options
  PRIVATE mkfan_files mkfan_tables mkfan_telemetry spdlog::spdlog)

mkfan_library(review
  FOLDERS review
  PUBLIC mkfan_launch
  PRIVATE mkfan_tables)

mkfan_library(estimate
  FOLDERS estimate
  PUBLIC mkfan_launch
  PRIVATE mkfan_lists mkfan_providers)

mkfan_library(quality
  FOLDERS quality
  PUBLIC mkfan_launch
  PRIVATE mkfan_tables)

mkfan_library(cluster
  FOLDERS cluster
  PUBLIC mkfan_launch
  PRIVATE mkfan_telemetry spdlog::spdlog)

mkfan_library(doctor
  FOLDERS doctor
  PUBLIC mkfan_store mkfan_tools
  PRIVATE mkfan_config mkfan_files mkfan_http mkfan_project mkfan_providers mkfan_tables)
