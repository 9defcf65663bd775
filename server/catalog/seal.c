/* Sealed text is the mark, then in base 64 a nonce, the secret under AES-256-GCM, and the tag. The cipher's key is the
 * SHA-256 of the sealing key. */
#include "server/catalog/seal.h"

#include <gnutls/crypto.h>
#include <string.h>

#define MARK "sealed1\t" /* no secret holds a tab */

enum {
    SHORTEST_KEY = 32,
    NONCE_BYTES = 12,
    TAG_BYTES = 16,
};

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(gnutls_aead_cipher_hd_t, gnutls_aead_cipher_deinit, NULL)

static gnutls_aead_cipher_hd_t cipher_of(const char *sealing_key)
{
    guint8 digest[32];
    gnutls_aead_cipher_hd_t cipher = NULL;
    if (gnutls_hash_fast(GNUTLS_DIG_SHA256, sealing_key, strlen(sealing_key), digest) == 0)
        gnutls_aead_cipher_init(&cipher, GNUTLS_CIPHER_AES_256_GCM, &(gnutls_datum_t){digest, sizeof digest});
    return cipher;
}

char *skep_seal(const char *sealing_key, const char *owner, const char *secret, GError **error)
{
    if (strlen(sealing_key) < SHORTEST_KEY)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                              "--sealing-key must be at least %d characters; 'openssl rand -hex 32' makes one",
                              SHORTEST_KEY);
    g_auto(gnutls_aead_cipher_hd_t) cipher = cipher_of(sealing_key);
    size_t size = strlen(secret) + TAG_BYTES;
    g_autofree guint8 *box = g_malloc(NONCE_BYTES + size);
    if (!cipher || gnutls_rnd(GNUTLS_RND_RANDOM, box, NONCE_BYTES) != 0 ||
        gnutls_aead_cipher_encrypt(cipher, box, NONCE_BYTES, owner, strlen(owner), TAG_BYTES, secret, strlen(secret),
                                   box + NONCE_BYTES, &size) != 0)
        return skep_fail_null(error, SKEP_ERROR_INTERNAL, "cannot encrypt with AES-256-GCM");
    g_autofree char *text = g_base64_encode(box, NONCE_BYTES + size);
    return g_strconcat(MARK, text, NULL);
}

bool skep_is_sealed(const char *stored)
{
    return g_str_has_prefix(stored, MARK);
}

char *skep_unseal(const char *sealing_key, const char *owner, const char *stored, GError **error)
{
    if (!skep_is_sealed(stored))
        return g_strdup(stored);
    gsize box_size = 0;
    g_autofree guint8 *box = g_base64_decode(stored + strlen(MARK), &box_size);
    g_auto(gnutls_aead_cipher_hd_t) cipher = sealing_key ? cipher_of(sealing_key) : NULL;
    g_autofree char *secret = g_malloc0(box_size + 1);
    size_t size = box_size;
    if (!cipher || box_size < NONCE_BYTES + TAG_BYTES ||
        gnutls_aead_cipher_decrypt(cipher, box, NONCE_BYTES, owner, strlen(owner), TAG_BYTES, box + NONCE_BYTES,
                                   box_size - NONCE_BYTES, secret, &size) != 0)
        return skep_fail_null(error, SKEP_ERROR_DENIED,
                              "the secret of the access key %s is sealed, and this server lacks its --sealing-key",
                              owner);
    return g_steal_pointer(&secret);
}
