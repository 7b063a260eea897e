mkfan_library(cases
  FOLDERS format
  PUBLIC mkfan_interpreter
  PRIVATE mkfan_check mkfan_files)
mkfan_embed(mkfan_cases conformance_case_files cases *.yaml)

mkfan_protobuf(consultation oracle/consultation.proto)
target_link_libraries(mkfan_consultation PUBLIC mkfan_proto)

mkfan_library(oracle
  FOLDERS oracle
  PUBLIC mkfan_worker
  PRIVATE mkfan_consultation)

mkfan_library(runner
  FOLDERS runner
  PUBLIC mkfan_cases mkfan_launch mkfan_oracle)
