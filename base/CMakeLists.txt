mkfan_library(base
  FOLDERS .
  PUBLIC fmt::fmt tl::expected
  PRIVATE OpenSSL::Crypto PkgConfig::utf8proc PkgConfig::xxhash)

mkfan_library(os
  FOLDERS os
  PUBLIC mkfan_base Threads::Threads)

mkfan_library(files
  FOLDERS files
  PUBLIC mkfan_base)
