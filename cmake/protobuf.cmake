# mkfan_protobuf(NAME FILE...)
# The static library mkfan_NAME, made of .proto files. `a/b.proto` is included as "a/b.pb.h".
function(mkfan_protobuf name)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  add_library(mkfan_${name} STATIC)
  foreach(file IN LISTS ARGN)
    file(RELATIVE_PATH stem ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    string(REGEX REPLACE "proto$" "pb" stem ${generated}/${stem})
    add_custom_command(OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc --cpp_out=${generated} -I ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${file}
      DEPENDS ${file})
    target_sources(mkfan_${name} PRIVATE ${stem}.cc)
  endforeach()
  target_include_directories(mkfan_${name} SYSTEM PUBLIC ${generated})
  target_link_libraries(mkfan_${name} PUBLIC protobuf::libprotobuf-lite)
endfunction()
