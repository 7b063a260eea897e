# mkfan_embed(TARGET FUNCTION FOLDER PATTERN...)
# Adds to TARGET the definition of `const embedded_files& mkfan::FUNCTION()` (base/embedded.hpp),
# which holds the files that match a PATTERN in FOLDER. The caller declares the function in a header.
function(mkfan_embed target function folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -Dfunction=${function} -Dfolder=${folder} "-Dfiles=${files}" -Dsource=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${function}"
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()

# The custom command above runs this file as a script.
if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(path IN LISTS files)
    file(RELATIVE_PATH name ${folder} ${path})
    file(SIZE ${path} size)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND entries "      {\"${name}\", {\"${bytes}\", ${size}}},\n")
  endforeach()
  file(WRITE ${source}
    "#include \"base/embedded.hpp\"\n\nnamespace mkfan {\nconst embedded_files& ${function}() {\n"
    "  static const embedded_files files{\n${entries}  };\n  return files;\n}\n}  // namespace mkfan\n")
endif()
