add_library(mkfan_options INTERFACE)
target_include_directories(mkfan_options INTERFACE ${PROJECT_SOURCE_DIR})
# Designated initialisers leave fields out on purpose. GCC 12 reports overlaps and uninitialised
# reads inside std::string and std::variant that are not there (GCC bugs 105329 and 80635).
target_compile_options(mkfan_options INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
  $<$<BOOL:${MKFAN_WERROR}>:-Werror>)

# mkfan_library(NAME FOLDERS ... [PUBLIC ...] [PRIVATE ...])
# The static library mkfan_NAME, made of the .cpp files directly inside FOLDERS. They are compiled several
# at a time, which parses their headers once, so their private names must differ.
function(mkfan_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_library(mkfan_${name} STATIC ${sources})
  set_target_properties(mkfan_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  target_link_libraries(mkfan_${name} PUBLIC mkfan_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
