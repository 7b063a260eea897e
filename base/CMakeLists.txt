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

# A row is many small allocations, made on one thread and freed on another: glibc's malloc took a fifth of
# the CPU.
if(MKFAN_MIMALLOC)
  find_package(mimalloc REQUIRED)
  add_library(mkfan_allocator OBJECT allocator/allocator.cpp)
  target_link_libraries(mkfan_allocator PUBLIC mkfan_options mimalloc)
else()
  add_library(mkfan_allocator INTERFACE)
endif()
