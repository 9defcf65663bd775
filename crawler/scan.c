#include <string.h>
#include <xxhash.h>

#include "common/location.h"
#include "common/version.h"
#include "crawler/formats/format.h"
#include "crawler/scan_files.h"

#define MAX_FOLDER_DEPTH 200
/* At 35 ms a request these reach the 5,500 reads a second that S3 allows a prefix, and at up to five descriptors each
 * they fit the usual limit of 1,024. Few of them stream a large file at once, since each such read holds megabytes. */
#define REMOTE_WORKERS 192
#define REMOTE_STREAMS 32
#define PROGRESS_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)

/* On S3 a deep listing, of all that lies below a folder, saves a request for each folder in it. But its pages come one
 * after another, and nothing is read until it ends. So one is given up past a single page, unless the folder has so
 * many children that listing each would cost more. */
#define FILES_IN_ONE_PAGE 1000
#define MANY_CHILDREN 32
#define FILES_BELOW_MANY_CHILDREN 20000

/* What a listing found directly in one folder, besides the children that it put in the tree. */
typedef struct {
    SkepFileList *files; /* NULL for none */
    guint32 markers;     /* a bit for each of skep_formats whose marker is there */
} Contents;

/* One folder to list, or one that a deep listing has covered already. */
typedef struct {
    SkepScan *scan;
    const SkepScope *scope;
    SkepFolder *folder;
    Contents contents;
    GPtrArray *below; /* the visits of its children, if a deep listing found them; otherwise NULL */
    bool listed;      /* `contents` and the folder's children are known */
} Visit;

static Visit *visit_new(SkepScan *scan, const SkepScope *scope, SkepFolder *folder)
{
    return g_memdup2(&(Visit){.scan = scan, .scope = scope, .folder = folder}, sizeof(Visit));
}

static void visit_clear(Visit *visit);

static void visit_free(Visit *visit)
{
    visit_clear(visit);
    g_free(visit);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Visit, visit_free)

static void visit_clear(Visit *visit)
{
    g_clear_pointer(&visit->contents.files, skep_file_list_free);
    visit->contents.markers = 0;
    g_clear_pointer(&visit->below, g_ptr_array_unref);
}

static void forget_contents(Visit *visit)
{
    visit_clear(visit);
    g_clear_pointer(&visit->folder->children, g_ptr_array_unref);
}

void skep_scan_fail(SkepScan *scan, GError *error)
{
    GError *none = NULL;
    if (!atomic_compare_exchange_strong(&scan->failure, &none, error))
        g_error_free(error);
}

bool skep_scan_has_stopped(SkepScan *scan)
{
    return scan->failure || g_cancellable_is_cancelled(scan->context.cancellable);
}

static void note_file(Visit *visit, const char *name, const SkepEntry *entry)
{
    if (skep_name_is_hidden(name, strlen(name)))
        return;
    if (entry->size == 0) {
        visit->folder->has_empty_file = true;
        return;
    }
    if (!visit->contents.files)
        visit->contents.files = skep_file_list_new(visit->scan, visit->folder);
    skep_file_list_add(visit->contents.files, name, entry);
}

/* Whether the directory belongs in the tree. */
static bool note_directory(Visit *visit, const char *name)
{
    for (unsigned i = 0; skep_formats[i]; i++) {
        if (skep_formats[i]->marker && g_str_equal(skep_formats[i]->marker, name))
            visit->contents.markers |= 1U << i;
    }
    return !skep_name_is_hidden(name, strlen(name));
}

static bool note_child(const SkepEntry *entry, gpointer data)
{
    Visit *visit = data;
    if (entry->kind == SKEP_ENTRY_FILE)
        note_file(visit, entry->path, entry);
    else if (entry->kind == SKEP_ENTRY_ABSENT)
        visit->folder->in_flux |= !skep_name_is_hidden(entry->path, strlen(entry->path));
    else if (note_directory(visit, entry->path))
        skep_folder_append_child(visit->folder, entry->path);
    return true;
}

typedef struct {
    Visit *top;
    GHashTable *visits; /* SkepFolder to its Visit */
    unsigned room;      /* for more files; the listing is given up at 0 */
} DeepListing;

static GPtrArray *visits_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)visit_free);
}

static Visit *descend(DeepListing *listing, Visit *visit, const char *name)
{
    SkepFolder *child = skep_folder_ensure_child(visit->folder, name);
    Visit *next = g_hash_table_lookup(listing->visits, child);
    if (!next) {
        next = visit_new(visit->scan, visit->scope, child);
        next->below = visits_new();
        next->listed = true;
        g_ptr_array_add(visit->below, next);
        g_hash_table_insert(listing->visits, child, next);
    }
    return next;
}

static bool note_descendant(const SkepEntry *entry, gpointer data)
{
    DeepListing *listing = data;
    g_autofree char *path = g_strdup(entry->path);
    Visit *visit = listing->top;
    char *name = path;
    for (char *slash; visit && (slash = strchr(name, '/')); name = slash + 1) {
        *slash = '\0';
        visit = note_directory(visit, name) ? descend(listing, visit, name) : NULL;
    }
    if (visit && !(visit == listing->top && visit->listed))
        note_file(visit, name, entry);
    return --listing->room > 0;
}

/* Sets `below` if fewer than `limit` files lie below the folder. Otherwise it leaves the visit as it was. */
static bool list_deeply(Visit *visit, const char *location, unsigned limit, GError **error)
{
    const SkepReadContext *context = &visit->scan->context;
    g_autoptr(GHashTable) visits = g_hash_table_new(NULL, NULL);
    DeepListing listing = {.top = visit, .visits = visits, .room = limit};
    visit->below = visits_new();
    for (unsigned i = 0; i < skep_folder_child_count(visit->folder); i++)
        descend(&listing, visit, skep_folder_child_at(visit->folder, i)->name);
    const bool ok = skep_storage_list(context->storage, location, SKEP_LIST_FILES, note_descendant, &listing,
                                      context->cancellable, error);
    if (ok && listing.room > 0) {
        visit->listed = true;
    } else if (!visit->listed) {
        forget_contents(visit);
    } else {
        g_clear_pointer(&visit->below, g_ptr_array_unref);
        for (unsigned i = 0; i < skep_folder_child_count(visit->folder); i++)
            skep_folder_reset(skep_folder_child_at(visit->folder, i));
    }
    return ok;
}

static bool list_children(Visit *visit, const char *location, GError **error)
{
    const SkepReadContext *context = &visit->scan->context;
    visit->listed = skep_storage_list(context->storage, location, SKEP_LIST_CHILDREN_AND_VANISHED, note_child, visit,
                                      context->cancellable, error);
    skep_folder_sort_children(visit->folder);
    return visit->listed;
}

/* The top of a scope is seldom small, unless it has no children. */
static bool list_folder(Visit *visit, const char *location, bool is_top, GError **error)
{
    if (!is_top && !skep_location_local_path(location) && !list_deeply(visit, location, FILES_IN_ONE_PAGE, error))
        return false;
    return visit->listed || list_children(visit, location, error);
}

static void skip_folder(Visit *visit, char *problem)
{
    forget_contents(visit);
    visit->folder->kind = SKEP_FOLDER_SKIPPED;
    visit->folder->problem = problem;
}

static bool is_wanted(Visit *visit, const char *location)
{
    const char *path = skep_location_below(location, visit->scope->target);
    if (!g_utf8_validate(visit->folder->name, -1, NULL))
        skip_folder(visit, g_strdup("its name is not UTF-8, which no catalog can hold; rename it"));
    else if (skep_folder_depth(visit->folder) > MAX_FOLDER_DEPTH)
        skip_folder(visit, g_strdup_printf("it lies more than %d folders deep; move it up", MAX_FOLDER_DEPTH));
    else if ((visit->scan->globs && *path && !skep_globs_admit_folder(visit->scan->globs, path)) ||
             (visit->scan->rules && !skep_target_rules_admit_folder(visit->scan->rules, location)))
        skip_folder(visit, NULL);
    return visit->folder->kind != SKEP_FOLDER_SKIPPED;
}

/* Says whether there is anything to go on with. */
static bool take_listing(Visit *visit, const char *location)
{
    if (visit->listed)
        return true;
    g_autoptr(GError) error = NULL;
    const bool is_top = !*skep_location_below(location, visit->scope->location);
    if (list_folder(visit, location, is_top, &error))
        return true;
    const bool optional = !visit->scope->must_exist || !is_top;
    /* A prefix is never missing, so on S3 that would be the whole bucket. */
    if (optional && skep_error_is(error, SKEP_ERROR_NOT_FOUND) && skep_location_local_path(location)) {
        forget_contents(visit);
        visit->folder->in_flux = !is_top; /* its parent's listing had it a moment ago */
    } else if (optional && (skep_error_is(error, SKEP_ERROR_DENIED) || skep_error_is(error, SKEP_ERROR_LIMIT))) {
        skip_folder(visit, g_strdup_printf("%s; allow it, or exclude the folder", error->message));
    } else {
        skep_scan_fail(visit->scan, g_steal_pointer(&error));
    }
    return false;
}

static void become_table(Visit *visit, const char *location, const SkepShape *shape, const SkepReading *reading)
{
    SkepScan *scan = visit->scan;
    const char *path = skep_location_below(location, visit->scope->target);
    g_autofree char *inside = g_strconcat(path, "/part", NULL);
    if (scan->globs && *path && !skep_globs_admit_file(scan->globs, inside)) {
        skip_folder(visit, NULL);
        return;
    }
    forget_contents(visit);
    SkepFiles whole = {.shape = shape, .totals = {.rows = reading->rows, .estimated = !reading->rows_exact}};
    visit->folder->kind = SKEP_FOLDER_TABLE;
    visit->folder->files = g_memdup2(&whole, sizeof whole);
    visit->folder->file_count = 1;
}

/* Says whether a folder format claimed the folder. */
static bool read_as_table(Visit *visit, const char *location)
{
    SkepScan *scan = visit->scan;
    for (unsigned i = 0; skep_formats[i]; i++) {
        if (!(visit->contents.markers & 1U << i))
            continue;
        g_autoptr(GError) error = NULL;
        SkepReading reading = {0};
        bool read = skep_formats[i]->read_folder(&scan->context, location, &reading, &error);
        if (skep_error_is(error, SKEP_ERROR_UNSUPPORTED))
            continue;
        if (scan->rules && !skep_target_rules_admit_table(scan->rules, location, skep_formats[i]->name)) {
            g_clear_pointer(&reading.shape, skep_shape_unref);
            skip_folder(visit, NULL);
            return true;
        }
        const SkepShape *shape =
            read ? skep_shape_set_add(scan->shapes, reading.shape) : skep_scan_explain_failure(scan, error);
        if (shape)
            become_table(visit, location, shape, &reading);
        else
            skip_folder(visit, g_strdup(error->message));
        return true;
    }
    return false;
}

static void visit_folder(gpointer data, SkepSource *source);

static void visit_children(Visit *visit, const char *location)
{
    SkepScan *scan = visit->scan;
    GError *error = NULL;
    if (!visit->below && skep_folder_child_count(visit->folder) > MANY_CHILDREN &&
        !skep_location_local_path(location) && !list_deeply(visit, location, FILES_BELOW_MANY_CHILDREN, &error)) {
        skep_scan_fail(scan, error);
        return;
    }
    for (unsigned i = skep_folder_child_count(visit->folder); i-- > 0;) {
        Visit *next = visit->below ? g_ptr_array_steal_index(visit->below, i)
                                   : visit_new(scan, visit->scope, skep_folder_child_at(visit->folder, i));
        skep_pool_push(scan->pool, visit_folder, next);
    }
}

static void visit_folder(gpointer data, SkepSource *source)
{
    g_autoptr(Visit) visit = data;
    SkepScan *scan = visit->scan;
    g_autofree char *location = skep_folder_location(visit->folder, NULL);
    visit->folder->kind = SKEP_FOLDER_LISTED;
    scan->folders++;
    if (skep_scan_has_stopped(scan) || !is_wanted(visit, location) || !take_listing(visit, location) ||
        read_as_table(visit, location))
        return;
    visit_children(visit, location);
    if (visit->contents.files)
        skep_file_list_read(g_steal_pointer(&visit->contents.files), visit->scope, source);
}

/* A target may be a single file, and on S3 only a look tells an empty listing from a mistyped path. */
static bool examine_target(Visit *visit, SkepEntry *out_entry, GError **error)
{
    const SkepReadContext *context = &visit->scan->context;
    const char *location = visit->scope->location;
    if (!skep_location_local_path(location) && !list_children(visit, location, error))
        return false;
    if (visit->contents.files || visit->folder->children)
        return true;
    return skep_storage_stat(context->storage, location, out_entry, context->cancellable, error) &&
           (out_entry->kind != SKEP_ENTRY_ABSENT ||
            skep_fail(error, SKEP_ERROR_NOT_FOUND, "%s does not exist", location));
}

static void visit_scope(gpointer data, SkepSource *source)
{
    g_autoptr(Visit) visit = data;
    GError *error = NULL;
    SkepEntry entry = {.kind = SKEP_ENTRY_DIRECTORY};
    if (visit->scope->must_exist && !examine_target(visit, &entry, &error)) {
        skep_scan_fail(visit->scan, error);
    } else if (entry.kind == SKEP_ENTRY_DIRECTORY) {
        visit_folder(g_steal_pointer(&visit), source);
    } else {
        visit->folder->kind = SKEP_FOLDER_FILE;
        if (entry.size == 0)
            return;
        SkepFileList *list = skep_file_list_new(visit->scan, visit->folder);
        skep_file_list_add(list, "", &entry);
        skep_file_list_read(list, visit->scope, source);
    }
}

static unsigned count_workers(const SkepCrawlOptions *options, const GArray *scopes)
{
    bool remote = false;
    for (unsigned i = 0; i < scopes->len; i++)
        remote |= !skep_location_local_path(g_array_index(scopes, SkepScope, i).location);
    if (options->workers > 0)
        return options->workers;
    return remote ? REMOTE_WORKERS : g_get_num_processors();
}

static guint64 seed_of(const SkepCrawlOptions *options, gint64 text_budget)
{
    bool classifies = json_array_size(options->classifiers) + json_object_size(options->classifiers) > 0;
    g_autoptr(json_t) inputs =
        json_pack("[s,I,O?]", SKEP_VERSION, (json_int_t)text_budget, classifies ? options->classifiers : NULL);
    g_autofree char *text = skep_json_dump(inputs);
    return XXH3_64bits(text, strlen(text));
}

static void run_workers(SkepScan *scan, const GArray *scopes, SkepFolder *root, SkepCrawlProgress *progress)
{
    g_autoptr(SkepPool) pool = skep_pool_new(&scan->context, count_workers(scan->crawl->options, scopes));
    scan->pool = pool;
    g_autoptr(GAsyncQueue) stream_turns = g_async_queue_new();
    scan->stream_turns = stream_turns;
    const int given = scan->crawl->options->workers;
    for (int i = given > 0 ? given : MAX(REMOTE_STREAMS, (int)g_get_num_processors()); i > 0; i--)
        g_async_queue_push(stream_turns, scan);
    for (unsigned i = 0; i < scopes->len; i++) {
        const SkepScope *scope = &g_array_index(scopes, SkepScope, i);
        skep_pool_push(pool, visit_scope, visit_new(scan, scope, skep_folder_ensure(root, scope->location)));
    }
    const SkepCrawlProgress before = *progress;
    for (bool done = false; !done;) {
        done = skep_pool_wait(pool, PROGRESS_INTERVAL);
        *progress = (SkepCrawlProgress){
            .phase = "reading",
            .folders = scan->folders,
            .files = scan->files,
            .files_read = before.files_read + scan->files_read,
            .bytes = scan->bytes,
        };
        if (scan->crawl->progress)
            scan->crawl->progress(progress, scan->crawl->progress_data);
    }
}

bool skep_scan(const SkepCrawl *crawl, const GArray *scopes, SkepFolder *root, SkepShapeSet *shapes,
               SkepCrawlProgress *progress, GError **error)
{
    const SkepCrawlOptions *options = crawl->options;
    g_autoptr(SkepGlobs) globs = skep_globs_new(options->include, options->exclude, error);
    g_autoptr(SkepClassifiers) classifiers = globs ? skep_classifiers_from_json(options->classifiers, error) : NULL;
    if (!classifiers)
        return false;
    g_autoptr(SkepTargetRules) rules = json_array_size(options->target_rules) ? skep_target_rules_new(options) : NULL;
    gint64 text_budget = options->read_all ? G_MAXINT64 : (gint64)options->sample_mb << 20;
    SkepScan scan = {
        .crawl = crawl,
        .context = {crawl->storage, classifiers, text_budget, crawl->cancellable},
        .shapes = shapes,
        .globs = options->include[0] || options->exclude[0] ? globs : NULL,
        .rules = rules,
        .seed = seed_of(options, text_budget),
    };
    run_workers(&scan, scopes, root, progress);

    g_autoptr(GError) failure = scan.failure;
    g_autoptr(GError) refusal = scan.refusal;
    if (g_cancellable_is_cancelled(crawl->cancellable))
        return skep_fail(error, SKEP_ERROR_CANCELLED, "the crawl was stopped");
    /* Credentials that may list but not read are a mistake in the set-up, not a fault of some files. */
    if (!failure && scan.files_read + scan.files_known == 0)
        failure = g_steal_pointer(&refusal);
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    skep_folder_sum_up(root);
    return true;
}
