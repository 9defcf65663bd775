/* libFuzzer's way in. FUZZ_HARNESS names the harness, and paths on the command line must be absolute. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    static const FuzzHarness *harness;
    if (!harness)
        harness = fuzz_start(g_getenv("FUZZ_HARNESS"));
    fuzz_try(harness, data, size);
    return 0;
}
