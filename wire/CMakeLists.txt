mkfan_protobuf(proto proto/values.proto proto/journal.proto proto/messages.proto)

mkfan_library(codec
  FOLDERS codec
  PUBLIC mkfan_interpreter mkfan_proto)

mkfan_library(ports
  FOLDERS ports
  PUBLIC mkfan_os mkfan_values
  PRIVATE spdlog::spdlog)

mkfan_library(journal
  FOLDERS journal
  PUBLIC mkfan_codec mkfan_ports mkfan_schedule)

mkfan_library(local
  FOLDERS local
  PUBLIC mkfan_ports
  PRIVATE SQLite::SQLite3)

mkfan_library(lists
  FOLDERS lists
  PUBLIC mkfan_journal
  PRIVATE mkfan_local)

mkfan_library(nats
  FOLDERS nats
  PUBLIC mkfan_ports
  PRIVATE OpenSSL::Crypto PkgConfig::nats spdlog::spdlog)
