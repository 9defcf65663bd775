#include "common/tls.h"

#include <errno.h>
#include <gnutls/x509.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "common/log.h"

/* Forward secrecy and authenticated ciphers only. */
#define PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-RSA:-DHE-RSA:-MAC-ALL:+AEAD"

/* One reading of the files. Sessions hold references to it. */
typedef struct {
    gnutls_certificate_credentials_t credentials;
} Keyring;

struct SkepTls {
    char *certificate;
    char *key;
    char *authorities;
    bool is_client;

    GMutex lock; /* guards what follows */
    Keyring *keyring;
    char *stamp; /* of the files when they were last read */
};

struct SkepTlsStream {
    gnutls_session_t session;
    Keyring *keyring;
    char *host;
    bool established;
};

static void keyring_clear(gpointer keyring)
{
    gnutls_certificate_free_credentials(((Keyring *)keyring)->credentials);
}

void skep_tls_release(gpointer equipment)
{
    g_atomic_rc_box_release_full(equipment, keyring_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keyring, skep_tls_release)

/* `label` ends the first line of the block that the file must hold. */
static char *read_pem(const char *path, const char *what, const char *label, GError **error)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, NULL, &cause))
        return skep_fail_null(error, SKEP_ERROR_IO, "cannot read the TLS %s: %s", what, cause->message);
    if (!strstr(text, label))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "%s holds no %s in PEM form", path, what);
    return g_steal_pointer(&text);
}

static gnutls_datum_t datum_of(char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

/* A certificate's chain and key, on their way into a keyring. */
typedef struct {
    gnutls_x509_crt_t *chain;
    unsigned length;
    gnutls_x509_privkey_t key;
} Identity;

static void identity_clear(Identity *identity)
{
    for (unsigned i = 0; identity->chain && i < identity->length; i++)
        gnutls_x509_crt_deinit(identity->chain[i]);
    gnutls_free(identity->chain);
    gnutls_x509_privkey_deinit(identity->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Identity, identity_clear)

static bool read_chain(const char *path, Identity *identity, GError **error)
{
    g_autofree char *text = read_pem(path, "certificate", "CERTIFICATE-----", error);
    if (!text)
        return false;
    const gnutls_datum_t pem = datum_of(text);
    int status = gnutls_x509_crt_list_import2(&identity->chain, &identity->length, &pem, GNUTLS_X509_FMT_PEM, 0);
    if (status < 0)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the certificate %s is damaged: %s", path,
                         gnutls_strerror(status));
    time_t expiry = gnutls_x509_crt_get_expiration_time(identity->chain[0]);
    if (expiry > time(NULL))
        return true;
    g_autoptr(GDateTime) when = g_date_time_new_from_unix_utc(expiry);
    g_autofree char *date = g_date_time_format_iso8601(when);
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the certificate %s expired at %s", path, date);
}

static bool read_key(const char *path, Identity *identity, GError **error)
{
    g_autofree char *text = read_pem(path, "private key", "PRIVATE KEY-----", error);
    if (!text)
        return false;
    if (strstr(text, "ENCRYPTED PRIVATE KEY") || strstr(text, ",ENCRYPTED"))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the key %s has a passphrase; 'openssl pkey' removes it",
                         path);
    const gnutls_datum_t pem = datum_of(text);
    gnutls_x509_privkey_init(&identity->key);
    int status = gnutls_x509_privkey_import(identity->key, &pem, GNUTLS_X509_FMT_PEM);
    return status >= 0 ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the key %s is damaged: %s", path, gnutls_strerror(status));
}

static bool load_identity(const SkepTls *tls, Keyring *keyring, GError **error)
{
    g_auto(Identity) identity = {0};
    if (!read_chain(tls->certificate, &identity, error) || !read_key(tls->key, &identity, error))
        return false;
    return gnutls_certificate_set_x509_key(keyring->credentials, identity.chain, (int)identity.length, identity.key) >=
               0 ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the key %s does not belong to the certificate %s", tls->key,
                     tls->certificate);
}

static bool load_authorities(const char *path, Keyring *keyring, GError **error)
{
    g_autofree char *text = read_pem(path, "certificate of an authority", "CERTIFICATE-----", error);
    if (!text)
        return false;
    const gnutls_datum_t list = datum_of(text);
    return gnutls_certificate_set_x509_trust_mem(keyring->credentials, &list, GNUTLS_X509_FMT_PEM) > 0 ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the certificates in %s are damaged", path);
}

static Keyring *load(const SkepTls *tls, GError **error)
{
    g_autoptr(Keyring) keyring = g_atomic_rc_box_new0(Keyring);
    gnutls_certificate_allocate_credentials(&keyring->credentials);
    if (tls->certificate && !load_identity(tls, keyring, error))
        return NULL;
    if (tls->authorities && !load_authorities(tls->authorities, keyring, error))
        return NULL;
    if (!tls->authorities && tls->is_client)
        gnutls_certificate_set_x509_system_trust(keyring->credentials);
    return g_steal_pointer(&keyring);
}

/* Changes when a file is written or replaced, or a link leads to another. */
static char *stamp_files(const SkepTls *tls)
{
    GString *stamp = g_string_new(NULL);
    const char *paths[] = {tls->certificate, tls->key, tls->authorities};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct stat file;
        if (paths[i] && stat(paths[i], &file) == 0)
            g_string_append_printf(stamp, "%ju %jd %jd.%ld;", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                                   (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    }
    return g_string_free(stamp, false);
}

static SkepTls *tls_new(const SkepTlsFiles *files, bool is_client, GError **error)
{
    if (!files->certificate != !files->key)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "a TLS certificate and its key must be given together");
    g_autoptr(SkepTls) tls = g_new(SkepTls, 1);
    *tls = (SkepTls){.certificate = g_strdup(files->certificate),
                     .key = g_strdup(files->key),
                     .authorities = g_strdup(files->authorities),
                     .is_client = is_client};
    g_mutex_init(&tls->lock);
    tls->stamp = stamp_files(tls);
    tls->keyring = load(tls, error);
    return tls->keyring ? g_steal_pointer(&tls) : NULL;
}

SkepTls *skep_tls_new_server(const SkepTlsFiles *files, GError **error)
{
    return tls_new(files, false, error);
}

SkepTls *skep_tls_new_client(const SkepTlsFiles *files, GError **error)
{
    return tls_new(files, true, error);
}

void skep_tls_free(SkepTls *tls)
{
    g_clear_pointer(&tls->keyring, skep_tls_release);
    g_mutex_clear(&tls->lock);
    g_free(tls->certificate);
    g_free(tls->key);
    g_free(tls->authorities);
    g_free(tls->stamp);
    g_free(tls);
}

static void reload(SkepTls *tls)
{
    g_autoptr(GError) error = NULL;
    Keyring *renewed = load(tls, &error);
    if (error)
        skep_log_warning("keeping the old TLS certificate", "error", error->message);
    if (!renewed)
        return;
    skep_tls_release(tls->keyring);
    tls->keyring = renewed;
    skep_log_info("read the TLS files again", "certificate", tls->certificate);
}

static Keyring *current_keyring(SkepTls *tls)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tls->lock);
    g_autofree char *before = tls->stamp;
    tls->stamp = stamp_files(tls);
    if (!g_str_equal(before, tls->stamp))
        reload(tls);
    return g_atomic_rc_box_acquire(tls->keyring);
}

gpointer skep_tls_equip(SkepTls *tls, gnutls_session_t session)
{
    Keyring *keyring = current_keyring(tls);
    gnutls_priority_set_direct(session, PRIORITIES, NULL);
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, keyring->credentials);
    return keyring;
}

SkepTlsStream *skep_tls_stream_new(SkepTls *tls, int socket, const char *host)
{
    SkepTlsStream *stream = g_new(SkepTlsStream, 1);
    *stream = (SkepTlsStream){.host = g_strdup(host)};
    gnutls_init(&stream->session, (tls->is_client ? GNUTLS_CLIENT | GNUTLS_FORCE_CLIENT_CERT : GNUTLS_SERVER) |
                                      GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL);
    stream->keyring = skep_tls_equip(tls, stream->session);
    gnutls_transport_set_int(stream->session, socket);
    gnutls_handshake_set_timeout(stream->session, 0);
    if (!tls->is_client && tls->authorities)
        gnutls_certificate_server_set_request(stream->session, GNUTLS_CERT_REQUEST);
    if (host && !g_hostname_is_ip_address(host))
        gnutls_server_name_set(stream->session, GNUTLS_NAME_DNS, host, strlen(host));
    return stream;
}

void skep_tls_stream_free(SkepTlsStream *stream)
{
    if (stream->established)
        gnutls_bye(stream->session, GNUTLS_SHUT_WR);
    gnutls_deinit(stream->session);
    skep_tls_release(stream->keyring);
    g_free(stream->host);
    g_free(stream);
}

static bool verify_peer(SkepTlsStream *stream, GError **error)
{
    if (!stream->host && !gnutls_certificate_get_peers(stream->session, NULL))
        return true;
    gnutls_typed_vdata_st demands[] = {
        {GNUTLS_DT_KEY_PURPOSE_OID,
         (unsigned char *)(stream->host ? GNUTLS_KP_TLS_WWW_SERVER : GNUTLS_KP_TLS_WWW_CLIENT), 0},
        {GNUTLS_DT_DNS_HOSTNAME, (unsigned char *)stream->host, 0},
    };
    unsigned flaws = 0;
    if (gnutls_certificate_verify_peers(stream->session, demands, stream->host ? 2 : 1, &flaws) < 0)
        flaws = GNUTLS_CERT_INVALID;
    if (!flaws)
        return true;
    gnutls_alert_send(stream->session, GNUTLS_AL_FATAL, GNUTLS_A_BAD_CERTIFICATE);
    gnutls_datum_t words = {0};
    gnutls_certificate_verification_status_print(flaws, GNUTLS_CRT_X509, &words, 0);
    skep_fail(error, SKEP_ERROR_DENIED, "%s", words.data ? g_strchomp((char *)words.data) : "a bad certificate");
    gnutls_free(words.data);
    return false;
}

bool skep_tls_handshake(SkepTlsStream *stream, GIOCondition *out_wait, GError **error)
{
    int status = gnutls_handshake(stream->session);
    *out_wait = 0;
    if (status == GNUTLS_E_SUCCESS)
        return stream->established = verify_peer(stream, error);
    if (!gnutls_error_is_fatal(status)) {
        *out_wait = gnutls_record_get_direction(stream->session) ? G_IO_OUT : G_IO_IN;
        return true;
    }
    gnutls_alert_send_appropriate(stream->session, status);
    return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "the TLS handshake failed: %s",
                     status == GNUTLS_E_FATAL_ALERT_RECEIVED ? gnutls_alert_get_name(gnutls_alert_get(stream->session))
                                                             : gnutls_strerror(status));
}

char *skep_tls_peer_name(const SkepTlsStream *stream)
{
    const gnutls_datum_t *chain = gnutls_certificate_get_peers(stream->session, NULL);
    if (!chain)
        return NULL;
    gnutls_x509_crt_t certificate = NULL;
    gnutls_x509_crt_init(&certificate);
    gnutls_x509_crt_import(certificate, chain, GNUTLS_X509_FMT_DER);
    char name[256];
    size_t size = sizeof name;
    bool found = gnutls_x509_crt_get_dn_by_oid(certificate, GNUTLS_OID_X520_COMMON_NAME, 0, 0, name, &size) == 0;
    gnutls_x509_crt_deinit(certificate);
    return g_utf8_make_valid(name, found ? (gssize)size : 0);
}

static ssize_t as_system_call(ssize_t result)
{
    if (result >= 0)
        return result;
    if (result == GNUTLS_E_AGAIN || result == GNUTLS_E_INTERRUPTED)
        errno = EAGAIN;
    else
        errno = result == GNUTLS_E_FATAL_ALERT_RECEIVED ? EKEYREJECTED : ECONNRESET;
    return -1;
}

ssize_t skep_tls_receive(SkepTlsStream *stream, int socket, void *buffer, size_t size)
{
    return stream ? as_system_call(gnutls_record_recv(stream->session, buffer, size)) : recv(socket, buffer, size, 0);
}

ssize_t skep_tls_send(SkepTlsStream *stream, int socket, const void *bytes, size_t size)
{
    return stream ? as_system_call(gnutls_record_send(stream->session, bytes, size))
                  : send(socket, bytes, size, MSG_NOSIGNAL);
}

bool skep_tls_has_pending(const SkepTlsStream *stream)
{
    return stream && gnutls_record_check_pending(stream->session) > 0;
}
