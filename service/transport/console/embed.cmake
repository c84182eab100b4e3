# Builds web/ into ocelli_transport, as embedded_file() of files.h. The assembler reads the files, so a change
# to one costs a moment's compiling and a link.
block()
  set(web ${CMAKE_CURRENT_LIST_DIR}/web)
  set(type.css "text/css; charset=utf-8")
  set(type.html "text/html; charset=utf-8")
  set(type.js "text/javascript; charset=utf-8")
  set(type.svg "image/svg+xml")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${web}/*.css ${web}/*.html ${web}/*.js ${web}/*.svg)
  foreach(file ${files})
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${web} OUTPUT_VARIABLE path)
    cmake_path(GET file EXTENSION LAST_ONLY extension)
    string(MAKE_C_IDENTIFIER ocelli_console_${path} name)
    string(APPEND data "extern \"C\" const char ${name}[], ${name}_end[];\n"
      "asm(R\"(.pushsection .rodata\n${name}: .incbin \"${file}\"\n${name}_end:\n.popsection)\");\n")
    string(APPEND cases
      "  if (path == \"/${path}\") return ConsoleFile{\"${type${extension}}\", {${name}, ${name}_end}};\n")
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/console_files.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT "#include \"service/transport/console/files.h\"
@data@
std::optional<ocelli::ConsoleFile> ocelli::embedded_file(std::string_view path) {
  if (path == \"/\") path = \"/index.html\";
@cases@  return {};
}
")
  target_sources(ocelli_transport PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}")
endblock()
