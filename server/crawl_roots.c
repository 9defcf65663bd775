#include "server/crawl_roots.h"

#include "common/location.h"
#include "server/places.h"

GStrv skep_crawl_roots(const SkepSettings *settings, GError **error)
{
    static const char *const names[] = {"crawl-root", "crawl"};
    g_autoptr(GStrvBuilder) roots = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(GStrv) given = skep_places_listed(settings, names[i], error);
        if (!given)
            return NULL;
        for (char **root = given; *root; root++) {
            if (skep_location_local_path(*root))
                g_strv_builder_add(roots, *root);
        }
    }
    return g_strv_builder_end(roots);
}

SkepStorage *skep_crawl_roots_storage(const SkepServices *services, GError **error)
{
    g_auto(GStrv) roots = skep_crawl_roots(services->settings, error);
    return roots ? skep_storage_confine(services->storage, (const char *const *)roots) : NULL;
}

bool skep_crawl_roots_check(const SkepServices *services, const SkepCrawlOptions *options, GError **error)
{
    g_autoptr(SkepStorage) storage = skep_crawl_roots_storage(services, error);
    if (!storage)
        return false;
    for (char **target = options->targets; *target; target++) {
        if (!skep_storage_supports(*target))
            return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "cannot crawl %s: only %s are supported", *target,
                             skep_storage_schemes);
        if (!skep_storage_may_read(storage, *target, error))
            return false;
    }
    return true;
}
