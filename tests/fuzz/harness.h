/* A harness hands outside bytes to one parser, and aborts if what comes back breaks that parser's contract. */
#pragma once

#include "common/error.h"

/* Returns whether the parser took the input. A NUL follows its last byte. The current directory is scratch space. */
typedef bool FuzzRun(const GString *input, GError **error);

typedef struct {
    const char *name; /* also that of its seeds in seeds.py */
    FuzzRun *run;
} FuzzHarness;

/* Ends with a zeroed row. */
extern const FuzzHarness fuzz_harnesses[];

/* Exits if there is none of that name. Otherwise moves into a new directory, which goes when the process exits. */
const FuzzHarness *fuzz_start(const char *name);

/* Runs a harness, and checks its error. Returns whether the input was taken. */
bool fuzz_try(const FuzzHarness *harness, const void *data, size_t size);

/* Writes a file below the current directory, with its folders. False if the file system refuses the path. */
bool fuzz_write(const char *path, const void *data, size_t size);

/* Deletes all that is below the current directory. */
void fuzz_wipe(void);

/* Whether the input is text that the front doors would let through: UTF-8 with no NUL. */
static inline bool fuzz_is_text(const GString *input)
{
    return g_utf8_validate_len(input->str, input->len, NULL);
}

FuzzRun fuzz_thrift, fuzz_thrift_reply, fuzz_sasl, fuzz_backup;
FuzzRun fuzz_hive_filter, fuzz_glue_filter, fuzz_type, fuzz_spark_type, fuzz_avro_schema, fuzz_schedule;
FuzzRun fuzz_partition_name, fuzz_location, fuzz_glob, fuzz_config, fuzz_aws_config;
FuzzRun fuzz_file, fuzz_classifier, fuzz_decompress, fuzz_table_folder, fuzz_crawl;
FuzzRun fuzz_signature, fuzz_glue_request, fuzz_s3_listing, fuzz_aws_error, fuzz_notification;
