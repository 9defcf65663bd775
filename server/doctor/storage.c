/* Whether the warehouse, the other roots and the places to crawl can be used. */
#include <errno.h>
#include <unistd.h>

#include "common/location.h"
#include "server/doctor/checks.h"
#include "server/places.h"

typedef struct {
    const char *setting;
    bool written; /* skep makes, moves and deletes folders there */
    bool made;    /* a server makes it at its start */
} Use;

/* The path itself, or the deepest folder above it that exists. */
static char *nearest_existing(const char *path)
{
    char *nearest = g_strdup(path);
    while (access(nearest, F_OK) != 0 && !g_str_equal(nearest, "/")) {
        g_autofree char *child = nearest;
        nearest = g_path_get_dirname(child);
    }
    return nearest;
}

static void check_local(SkepDoctor *doctor, const Use *use, const char *path)
{
    g_autofree char *nearest = nearest_existing(path);
    const bool exists = g_str_equal(nearest, path);
    const bool is_folder = g_file_test(nearest, G_FILE_TEST_IS_DIR);
    const int needed = R_OK | (is_folder ? X_OK : 0) | (use->written ? W_OK : 0);
    if (!is_folder && (use->written || !exists)) {
        g_autofree char *fix = skep_doctor_command("mv %s %s.old && mkdir -p %s", nearest, nearest, path);
        skep_doctor_report(doctor, SKEP_PROBLEM("storage", use->setting, fix), "%s is a file, not a folder", nearest);
    } else if (access(nearest, needed) != 0) {
        const char *cause = g_strerror(errno);
        g_autofree char *fix = skep_doctor_command("sudo install -d -o %s %s", g_get_user_name(), path);
        skep_doctor_report(doctor, SKEP_PROBLEM("storage", use->setting, use->written ? fix : NULL),
                           "the user %s cannot %s %s: %s", g_get_user_name(), use->written ? "write to" : "read",
                           nearest, cause);
    } else if (!exists && !use->made) {
        g_autofree char *fix = skep_doctor_command("mkdir -p %s", path);
        skep_doctor_report(doctor, SKEP_WARNING("storage", use->setting, fix), "%s does not exist", path);
    } else {
        skep_doctor_report(doctor, SKEP_OK("storage", use->setting), "%s can be %s", path,
                           !exists        ? "made"
                           : use->written ? "written"
                                          : "read");
    }
}

void skep_doctor_check_folder(SkepDoctor *doctor, const char *setting, const char *path)
{
    check_local(doctor, &(Use){setting, true, true}, path);
}

static bool stop_listing(const SkepEntry *entry G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    return false;
}

static char *bucket_maker(const SkepDoctor *doctor, const char *location)
{
    g_autofree char *bucket = NULL;
    skep_location_s3_key(location, &bucket);
    const char *endpoint = skep_settings_bucket(doctor->settings, bucket, "endpoint");
    return endpoint ? skep_doctor_command("aws s3 mb s3://%s --endpoint-url %s", bucket, endpoint)
                    : skep_doctor_command("aws s3 mb s3://%s", bucket);
}

static void check_bucket(SkepDoctor *doctor, const Use *use, const char *location)
{
    g_autoptr(GError) error = NULL;
    if (skep_storage_list(doctor->storage, location, SKEP_LIST_CHILDREN, stop_listing, NULL, NULL, &error)) {
        skep_doctor_report(doctor, SKEP_OK("storage", use->setting), "%s can be listed", location);
        return;
    }
    const bool refused = skep_error_is(error, SKEP_ERROR_DENIED) || skep_error_is(error, SKEP_ERROR_CREDENTIALS);
    g_autofree char *fix = skep_error_is(error, SKEP_ERROR_NOT_FOUND) ? bucket_maker(doctor, location)
                           : refused                                  ? g_strdup("aws configure")
                                                                      : NULL;
    skep_doctor_report(doctor, SKEP_PROBLEM("storage", use->setting, fix), "%s", error->message);
}

static void check_place(SkepDoctor *doctor, const Use *use, const char *location, const GError *error)
{
    if (!location)
        skep_doctor_report(doctor, SKEP_PROBLEM("setting", use->setting, NULL), "%s", error->message);
    else if (skep_location_local_path(location))
        check_local(doctor, use, skep_location_local_path(location));
    else if (skep_storage_supports(location))
        check_bucket(doctor, use, location);
    else
        skep_doctor_report(doctor, SKEP_WARNING("storage", use->setting, NULL),
                           "skep has no driver for %s, so it reads, makes and deletes nothing there", location);
}

void skep_doctor_check_storage(SkepDoctor *doctor)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *warehouse = skep_places_warehouse(doctor->settings, &error);
    check_place(doctor, &(Use){"warehouse", true, true}, warehouse, error);

    static const Use lists[] = {{"warehouse-root", true, false}, {"crawl-root", false, false}, {"crawl", false, false}};
    for (const Use *use = lists; use < lists + G_N_ELEMENTS(lists); use++) {
        for (const char *const *given = skep_settings_list(doctor->settings, use->setting); *given; given++) {
            g_clear_error(&error);
            g_autofree char *location = skep_location_from_argument(*given, &error);
            check_place(doctor, use, location, error);
        }
    }
}
