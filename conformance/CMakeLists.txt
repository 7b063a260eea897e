mkfan_library(cases
  FOLDERS format
  PUBLIC mkfan_interpreter
  PRIVATE mkfan_check mkfan_files)
mkfan_embed(mkfan_cases conformance_case_files cases *.yaml)

mkfan_library(oracle
  FOLDERS oracle
  PUBLIC mkfan_worker)

mkfan_library(runner
  FOLDERS runner
  PUBLIC mkfan_cases mkfan_launch mkfan_oracle)
