# cmake -DCOMPILER=thrift -DDEFINITION=x.thrift -DSTEM=dir/hms_x_types -P generate.cmake
# Generates STEM.c and STEM.h, and mends what would make them unsafe in a server. tests/unit/test_thrift_protocol.c
# has a test for each repair.
cmake_path(GET STEM FILENAME name)
file(MAKE_DIRECTORY ${STEM}.tmp)
execute_process(COMMAND ${COMPILER} --gen c_glib -out ${STEM}.tmp ${DEFINITION} COMMAND_ERROR_IS_FATAL ANY)
file(READ ${STEM}.tmp/${name}.c code)

# Finalizers do not chain up, which leaks with every object.
string(REPLACE "THRIFT_UNUSED_VAR (tobject);"
       "G_OBJECT_CLASS (g_type_class_peek_static (THRIFT_TYPE_STRUCT))->finalize (object);" code "${code}")

# Two threads that first use a type together would both register it.
string(REPLACE "if (type == 0)" "if (g_once_init_enter (&type))" code "${code}")
string(REGEX REPLACE "type = (g_type_register_static [^;]*);" "g_once_init_leave (&type, \\1);" code "${code}")

# The library's skip recurses without limit.
string(REPLACE "thrift_protocol_skip (" "skep_thrift_protocol_skip (" code "${code}")

# The structs in a container count against the message's memory.
string(REGEX REPLACE "( _?(elem|val|key)[0-9]+ = )g_object_new \\(([A-Z0-9_]+), NULL\\)"
       "\\1skep_thrift_protocol_new_struct (protocol, \\3)" code "${code}")

# A binary field that comes twice is released with the wrong function.
string(REGEX REPLACE "g_free\\((this_object->[A-Za-z0-9_]+)\\)(;[^;]*;[^;]*thrift_protocol_read_binary)"
       "g_byte_array_unref (\\1)\\2" code "${code}")

# Writing a map or set puts all its keys on the stack.
string(REGEX REPLACE "([A-Za-z0-9]+ \\*+) (keys|elems);" "g_autofree \\1 \\2 = NULL;" code "${code}")
string(REPLACE "g_newa (" "g_new (" code "${code}")

# Maps use a fixed hash, and are written in its order.
string(REPLACE "g_str_hash" "skep_hash_text" code "${code}")
string(REPLACE "keys = g_new (gchar *," "key_list = skep_hash_sort_keys (key_list); keys = g_new (gchar *," code "${code}")

file(WRITE ${STEM}.c "#include \"thrift/bound/skip.h\"\n${code}")
file(RENAME ${STEM}.tmp/${name}.h ${STEM}.h)
file(REMOVE_RECURSE ${STEM}.tmp)
