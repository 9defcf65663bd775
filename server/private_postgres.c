#include "server/private_postgres.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/log.h"
#include "server/catalog/postgres_facts.h"
#include "server/places.h"
#include "server/postgres_process.h"

#define CLUSTER "postgres"
#define UNFINISHED_CLUSTER "postgres.new"
#define LOG "postgres.log"
#define PORT "5432" /* only names the socket */

enum {
    POLL_MICROSECONDS = 5000,
    LEFTOVER_WAIT_SECONDS = 60,
    VISITOR_WAIT_SECONDS = 60,
};

struct SkepPrivatePostgres {
    char *home; /* the data directory */
    int lock;
    int cluster; /* `address` leads through it */
    char *address;
    SkepPostgresLauncher launcher;
    GPid pid; /* 0 unless this process runs it */
};

static bool fail_errno(const char *verb, const char *path, GError **error)
{
    return skep_fail(error, SKEP_ERROR_IO, "cannot %s %s: %s; give a --data-dir that this user may write", verb, path,
                     g_strerror(errno));
}

char *skep_private_postgres_cluster(const SkepSettings *settings)
{
    g_autofree char *home = skep_data_directory(settings);
    return g_build_filename(home, CLUSTER, NULL);
}

static char *path_of(const SkepPrivatePostgres *postgres, const char *name)
{
    return g_build_filename(postgres->home, name, NULL);
}

/* The first line of a file, or NULL. */
static char *first_line(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strdelimit(text, "\n", '\0') : NULL;
}

static int open_in_home(const SkepPrivatePostgres *postgres, const char *name, int flags, GError **error)
{
    g_autofree char *path = path_of(postgres, name);
    int file = open(path, flags | O_CLOEXEC, 0600);
    if (file < 0)
        fail_errno("open", path, error);
    return file;
}

/* The owner of the data directory, unless that is root or this user. */
static const struct passwd *other_owner(const SkepPrivatePostgres *postgres)
{
    struct stat status;
    bool other = stat(postgres->home, &status) == 0 && status.st_uid != 0 && status.st_uid != geteuid();
    return other ? getpwuid(status.st_uid) : NULL;
}

static bool lock_home(SkepPrivatePostgres *postgres, GError **error)
{
    if (g_mkdir_with_parents(postgres->home, 0700) != 0)
        return fail_errno("make", postgres->home, error);
    const struct passwd *owner = other_owner(postgres);
    if (owner && access(postgres->home, W_OK) != 0)
        return skep_fail(error, SKEP_ERROR_DENIED,
                         "%s belongs to another user; put 'sudo -u %s' before this command, or give another --data-dir",
                         postgres->home, owner->pw_name);
    postgres->lock = open_in_home(postgres, "lock", O_RDWR | O_CREAT | O_NOFOLLOW, error);
    if (postgres->lock < 0)
        return false;
    g_autofree char *path = path_of(postgres, "lock");
    /* A visit by root must not shut the owner out. */
    if (owner && geteuid() == 0 && fchown(postgres->lock, owner->pw_uid, owner->pw_gid) != 0)
        return fail_errno("change the owner of", path, error);
    if (flock(postgres->lock, LOCK_EX | LOCK_NB) == 0) {
        bool signed_it = ftruncate(postgres->lock, 0) == 0 && dprintf(postgres->lock, "%d\n", getpid()) > 0;
        return signed_it || fail_errno("write", path, error);
    }
    if (errno != EWOULDBLOCK)
        return fail_errno("lock", path, error);
    g_autofree char *holder = first_line(path);
    return skep_fail(error, SKEP_ERROR_CONFLICT,
                     "the data directory %s is in use by another skep (process %s); stop that one or give another "
                     "--data-dir",
                     postgres->home, holder && *holder ? holder : "unknown");
}

/* PostgreSQL refuses to run as root, and runs only as the owner of its cluster. */
static bool choose_user(SkepPrivatePostgres *postgres, const char *cluster, GError **error)
{
    struct stat status = {.st_uid = geteuid(), .st_gid = getegid()};
    if (stat(cluster, &status) != 0 && geteuid() == 0) {
        const struct passwd *account = other_owner(postgres);
        account = account ? account : getpwnam("postgres");
        account = account ? account : getpwnam("nobody");
        if (!account)
            return skep_fail(error, SKEP_ERROR_NOT_FOUND,
                             "PostgreSQL cannot run as root; add a user named postgres, or start skep as another user");
        status = (struct stat){.st_uid = account->pw_uid, .st_gid = account->pw_gid};
    }
    if (status.st_uid == 0)
        return skep_fail(error, SKEP_ERROR_DENIED, "PostgreSQL cannot run as root; run: chown -R postgres: %s",
                         cluster);
    if (geteuid() != 0 && status.st_uid != geteuid())
        return skep_fail(error, SKEP_ERROR_DENIED,
                         "%s belongs to another user; start skep as that user or give another --data-dir", cluster);
    postgres->launcher.user = status.st_uid;
    postgres->launcher.group = status.st_gid;
    return true;
}

static bool prepare_launcher(SkepPrivatePostgres *postgres, const SkepSettings *settings, GError **error)
{
    g_autofree char *cluster = path_of(postgres, CLUSTER);
    if (!choose_user(postgres, cluster, error))
        return false;
    g_autofree char *version_path = path_of(postgres, CLUSTER "/PG_VERSION");
    g_autofree char *version = first_line(version_path);
    postgres->launcher.programs =
        skep_postgres_find_programs(skep_settings_text(settings, "postgres-bin"), version, error);
    if (!postgres->launcher.programs)
        return false;

    g_autofree char *log = path_of(postgres, LOG);
    g_autofree char *previous = path_of(postgres, LOG ".old");
    if (rename(log, previous) != 0 && errno != ENOENT)
        return fail_errno("rename", log, error);
    postgres->launcher.log = open_in_home(postgres, LOG, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, error);
    return postgres->launcher.log >= 0;
}

static bool fail_with_log(const SkepPrivatePostgres *postgres, const char *what, GError **error)
{
    g_autofree char *log = path_of(postgres, LOG);
    g_autofree char *complaint = skep_postgres_last_complaint(log);
    return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "the private PostgreSQL %s: %s; see %s", what, complaint, log);
}

/* Opens and locks a cluster's directory. Every PostgreSQL process inherits the lock, so getting it proves that those
 * of a killed skep, which were told to stop as it died, are all gone. */
static int lease(const SkepPrivatePostgres *postgres, const char *name, GError **error)
{
    int directory = open_in_home(postgres, name, O_RDONLY | O_DIRECTORY, error);
    if (directory < 0 || flock(directory, LOCK_EX | LOCK_NB) == 0)
        return directory;
    skep_log_info("waiting for the previous private PostgreSQL to stop");
    gint64 deadline = g_get_monotonic_time() + LEFTOVER_WAIT_SECONDS * G_TIME_SPAN_SECOND;
    for (; g_get_monotonic_time() < deadline; g_usleep(POLL_MICROSECONDS))
        if (flock(directory, LOCK_EX | LOCK_NB) == 0)
            return directory;
    close(directory);
    g_set_error(error, SKEP_ERROR, SKEP_ERROR_UNAVAILABLE,
                "a PostgreSQL left by an earlier skep still runs; end the process named in %s/%s/postmaster.pid",
                postgres->home, name);
    return -1;
}

static int wait_for_exit(GPid pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        ;
    return status;
}

static int remove_below(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *position)
{
    return position->level == 0 ? 0 : remove(path);
}

static bool run_initdb(SkepPrivatePostgres *postgres, const char *path, int directory, GError **error)
{
    const SkepPostgresLauncher *launcher = &postgres->launcher;
    if (nftw(path, remove_below, 8, FTW_DEPTH | FTW_PHYS) != 0)
        return fail_errno("empty", path, error);
    if (fchown(directory, launcher->user, launcher->group) != 0)
        return fail_errno("change the owner of", path, error);
    /* No password: only the cluster's owner and root can reach the socket. */
    const char *const arguments[] = {"initdb",
                                     "--pgdata",
                                     SKEP_POSTGRES_CLUSTER,
                                     "--username=skep",
                                     "--auth-local=trust",
                                     "--auth-host=reject",
                                     "--encoding=UTF8",
                                     "--locale=C",
                                     "--lc-ctype=C.UTF-8",
                                     NULL};
    GPid pid = 0;
    if (!skep_postgres_spawn(launcher, directory, arguments, &pid, error))
        return false;
    return wait_for_exit(pid) == 0 || fail_with_log(postgres, "could not be created", error);
}

/* It gets its name only when complete, so an attempt that was cut short is simply made again. */
static bool ensure_cluster(SkepPrivatePostgres *postgres, GError **error)
{
    g_autofree char *finished = path_of(postgres, CLUSTER);
    if (g_file_test(finished, G_FILE_TEST_EXISTS))
        return true;
    skep_log_info("creating the private PostgreSQL", "directory", finished);
    g_autofree char *path = path_of(postgres, UNFINISHED_CLUSTER);
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return fail_errno("make", path, error);
    int directory = lease(postgres, UNFINISHED_CLUSTER, error);
    if (directory < 0)
        return false;
    bool created = run_initdb(postgres, path, directory, error);
    close(directory);
    if (!created)
        return false;
    if (rename(path, finished) != 0)
        return fail_errno("rename", path, error);

    int home = open_in_home(postgres, ".", O_RDONLY | O_DIRECTORY, error);
    if (home < 0)
        return false;
    bool durable = fsync(home) == 0 || fail_errno("sync", postgres->home, error);
    close(home);
    return durable;
}

/* Whether the process is a PostgreSQL that works in this cluster, as one started by hand would. */
static bool runs_cluster(const SkepPrivatePostgres *postgres, gint64 pid)
{
    g_autofree char *directory_path = g_strdup_printf("/proc/%" G_GINT64_FORMAT "/cwd", ABS(pid));
    struct stat its;
    struct stat ours;
    if (stat(directory_path, &its) == 0 && fstat(postgres->cluster, &ours) == 0)
        return its.st_dev == ours.st_dev && its.st_ino == ours.st_ino;

    /* Where the directory is hidden, as from root in a container, the name and the state must do. */
    g_autofree char *status_path = g_strdup_printf("/proc/%" G_GINT64_FORMAT "/stat", ABS(pid));
    g_autofree char *status = first_line(status_path);
    return status && g_regex_match_simple("^\\d+ \\(post(gres|master)\\) [^ZX]", status, G_REGEX_RAW, 0);
}

/* After a crash PostgreSQL's lock files may be empty, or name a zombie or, above all in a restarted container, some
 * other process. PostgreSQL would take any of these for a live server. */
static void clear_stale_lock_files(const SkepPrivatePostgres *postgres)
{
    g_autofree char *pid_path = path_of(postgres, CLUSTER "/postmaster.pid");
    g_autofree char *pid = first_line(pid_path);
    if (pid && runs_cluster(postgres, g_ascii_strtoll(pid, NULL, 10)))
        return;
    unlinkat(postgres->cluster, "postmaster.pid", 0);
    unlinkat(postgres->cluster, ".s.PGSQL." PORT ".lock", 0);
}

static bool open_cluster(SkepPrivatePostgres *postgres, GError **error)
{
    postgres->cluster = open_in_home(postgres, CLUSTER, O_RDONLY | O_DIRECTORY, error);
    /* The empty values keep PG* variables from leading elsewhere. */
    postgres->address = g_strdup_printf("host=/proc/self/fd/%d port=" PORT " user=skep dbname=postgres hostaddr='' "
                                        "options='' requirepeer='' target_session_attrs=any",
                                        postgres->cluster);
    return postgres->cluster >= 0;
}

static bool has_exited(SkepPrivatePostgres *postgres)
{
    if (postgres->pid != 0 && waitpid(postgres->pid, NULL, WNOHANG) != 0)
        postgres->pid = 0;
    return postgres->pid == 0;
}

static bool launch(SkepPrivatePostgres *postgres, GError **error)
{
    int directory = lease(postgres, CLUSTER, error);
    if (directory < 0)
        return false;
    clear_stale_lock_files(postgres);
    /* Statements and the details of errors stay out of the log, since they may quote secret parameters. */
    const char *const arguments[] = {"postgres",
                                     "-D",
                                     SKEP_POSTGRES_CLUSTER,
                                     "-k",
                                     SKEP_POSTGRES_CLUSTER,
                                     "-p",
                                     PORT,
                                     "--listen_addresses=",
                                     "--fsync=on",
                                     "--synchronous_commit=on",
                                     "--log_checkpoints=off",
                                     "--log_min_error_statement=panic",
                                     "--log_error_verbosity=terse",
                                     NULL};
    bool spawned = skep_postgres_spawn(&postgres->launcher, directory, arguments, &postgres->pid, error);
    close(directory);
    if (!spawned)
        return false;
    /* No deadline: recovery after a crash takes as long as it takes. */
    for (; !has_exited(postgres); g_usleep(POLL_MICROSECONDS))
        if (skep_postgres_is_ready(postgres->address))
            return true;
    return fail_with_log(postgres, "did not start", error);
}

static SkepPrivatePostgres *private_postgres_new(const SkepSettings *settings)
{
    char *home = skep_data_directory(settings);
    SkepPrivatePostgres *postgres = g_new(SkepPrivatePostgres, 1);
    *postgres = (SkepPrivatePostgres){.home = home, .lock = -1, .cluster = -1, .launcher.log = -1};
    return postgres;
}

SkepPrivatePostgres *skep_private_postgres_start(const SkepSettings *settings, GError **error)
{
    g_autoptr(SkepPrivatePostgres) postgres = private_postgres_new(settings);
    if (!lock_home(postgres, error) || !prepare_launcher(postgres, settings, error) ||
        !ensure_cluster(postgres, error) || !open_cluster(postgres, error) || !launch(postgres, error))
        return NULL;
    return g_steal_pointer(&postgres);
}

SkepPrivatePostgres *skep_private_postgres_visit(const SkepSettings *settings, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + VISITOR_WAIT_SECONDS * G_TIME_SPAN_SECOND;
    for (;; g_usleep(10 * POLL_MICROSECONDS)) {
        g_autoptr(GError) cause = NULL;
        SkepPrivatePostgres *own = skep_private_postgres_start(settings, &cause);
        if (own)
            return own;
        if (!skep_error_is(cause, SKEP_ERROR_CONFLICT) || g_get_monotonic_time() > deadline) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        /* The other skep may still be starting, or already stopping. */
        g_autoptr(SkepPrivatePostgres) shared = private_postgres_new(settings);
        if (open_cluster(shared, NULL) && skep_postgres_is_ready(shared->address))
            return g_steal_pointer(&shared);
    }
}

void skep_private_postgres_free(SkepPrivatePostgres *postgres)
{
    if (!has_exited(postgres)) {
        kill(postgres->pid, SIGINT); /* PostgreSQL's fast shutdown */
        wait_for_exit(postgres->pid);
    }
    const int files[] = {postgres->launcher.log, postgres->cluster, postgres->lock};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    g_free(postgres->launcher.programs);
    g_free(postgres->address);
    g_free(postgres->home);
    g_free(postgres);
}

const char *skep_private_postgres_address(const SkepPrivatePostgres *postgres)
{
    return postgres->address;
}

bool skep_private_postgres_revive(SkepPrivatePostgres *postgres, GError **error)
{
    if (!has_exited(postgres))
        return true;
    skep_log_warning("the private PostgreSQL has stopped; starting it again");
    return launch(postgres, error);
}
