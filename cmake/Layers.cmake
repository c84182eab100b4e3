# Lets `target` and whatever links it include "<folder>/...", and nothing else of the tree. The repository root is on
# no include path, so an include that crosses the layers the wrong way fails to compile.
function(ocelli_expose_folder target folder)
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# A static library of every source file under `folder`, which is given from the repository root: ocelli_engine for
# pipeline/engine.
function(ocelli_layer folder)
  cmake_path(GET folder FILENAME name)
  set(path ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${path}/*.cpp ${path}/*.cu)
  add_library(ocelli_${name} STATIC ${sources})
  ocelli_expose_folder(ocelli_${name} ${folder})
  target_link_libraries(ocelli_${name} PRIVATE ocelli_warnings)
endfunction()

# A layer for each of the FOLDERS under `parent`. Each sees those before it, and the first sees what it stands ON.
# All may use the LIBRARIES, and are built with the precompiled HEADERS, or with <folder>_headers where those
# exist. ocelli_<parent> links them all.
function(ocelli_layers parent)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" HEADERS "ON;FOLDERS;LIBRARIES")
  set(below ${arg_ON})
  foreach(folder ${arg_FOLDERS})
    ocelli_layer(${parent}/${folder})
    if(TARGET ${folder}_headers)
      ocelli_use_headers(ocelli_${folder} ${folder}_headers)
    else()
      ocelli_use_headers(ocelli_${folder} ${arg_HEADERS})
    endif()
    target_link_libraries(ocelli_${folder} PUBLIC ${below} PRIVATE ${arg_LIBRARIES})
    set(below ocelli_${folder})
  endforeach()
  add_library(ocelli_${parent} INTERFACE)
  target_link_libraries(ocelli_${parent} INTERFACE ${below})
endfunction()
