# Builds the calibration samples into ocelli_calibration, as the definition of sample_file().
block()
  file(GLOB samples CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/samples/*.mkv)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${samples})
  set(cases "")
  foreach(sample ${samples})
    cmake_path(GET sample STEM name)
    file(SIZE ${sample} size)
    string(APPEND cases "  if (name == \"${name}\") return {ocelli_sample_${name}, ${size}};\n")
    string(APPEND data "extern \"C\" const char ocelli_sample_${name}[];\n"
      "asm(R\"(.pushsection .rodata\nocelli_sample_${name}: .incbin \"${sample}\"\n.popsection)\");\n")
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/sample_files.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT "#include \"pipeline/calibration/samples.h\"
@data@
std::string_view ocelli::sample_file(std::string_view name) {
@cases@  return {};
}
")
  target_sources(ocelli_calibration PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${samples}")
endblock()

set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/calibration_cache.cpp
  PROPERTIES COMPILE_DEFINITIONS OCELLI_VERSION="${PROJECT_VERSION}")
