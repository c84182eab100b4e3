# Lets `target` and whatever links it include "<folder>/...", and nothing else of the tree. The repository root is on
# no include path, so an include that crosses the layers the wrong way fails to compile.
function(ocelli_expose_folder target folder)
  set(root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# A static library of every source file under the calling folder, less those named after EXCLUDE.
function(ocelli_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCLUDE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
  list(REMOVE_ITEM sources "" ${arg_EXCLUDE})
  add_library(ocelli_${folder} STATIC ${sources})
  ocelli_expose_folder(ocelli_${folder} ${folder})
  target_link_libraries(ocelli_${folder} PRIVATE ocelli_warnings)
endfunction()
