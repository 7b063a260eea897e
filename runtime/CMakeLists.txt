mkfan_library(values
  FOLDERS value
  PUBLIC mkfan_base
  PRIVATE PkgConfig::rapidjson PkgConfig::utf8proc)

mkfan_library(machines
  FOLDERS machine host
  PUBLIC mkfan_values)

mkfan_library(yaml
  FOLDERS yaml
  PUBLIC mkfan_values
  PRIVATE yaml-cpp PkgConfig::libyaml)

mkfan_library(check
  FOLDERS check
  PUBLIC mkfan_machines mkfan_yaml)

mkfan_library(schema
  FOLDERS schema
  PUBLIC mkfan_values
  PRIVATE PkgConfig::gmpxx PkgConfig::pcre2 PkgConfig::utf8proc)

mkfan_library(interpreter
  FOLDERS interpreter
  PUBLIC mkfan_machines mkfan_schema
  PRIVATE Boost::headers)

mkfan_library(schedule
  FOLDERS schedule
  PUBLIC mkfan_machines)
