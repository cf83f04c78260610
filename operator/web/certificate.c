#include "web/certificate.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>
#include <sys/stat.h>

static struct timespec change_time(const char *path)
{
    struct stat file;
    return stat(path, &file) < 0 ? (struct timespec){0} : file.st_ctim;
}

bool certificate_changed(const Certificate *certificate)
{
    const struct timespec now[] = {change_time(certificate->file), change_time(certificate->key_file)};
    return memcmp(now, certificate->checked, sizeof now) != 0;
}

static void bio_freep(BIO *const *bio)
{
    BIO_free(*bio);
    ERR_clear_error(); /* the next TLS connection on this thread would take what is left for its own */
}

int certificate_check(Certificate *certificate, Error *error)
{
    const char *file = certificate->file, *key_file = certificate->key_file;
    certificate->checked[0] = change_time(file);
    certificate->checked[1] = change_time(key_file);
    AUTO(bio_freep) BIO *public_text = BIO_new_file(file, "r");
    if (!public_text)
        return error_errno(error, "--tls-cert-file: %s", file);
    AUTO(bio_freep) BIO *private_text = BIO_new_file(key_file, "r");
    if (!private_text)
        return error_errno(error, "--tls-key-file: %s", key_file);

    /* With a passphrase given, OpenSSL does not ask the terminal for one. */
    X509 *leaf = PEM_read_bio_X509(public_text, NULL, NULL, "");
    EVP_PKEY *key = PEM_read_bio_PrivateKey(private_text, NULL, NULL, "");
    int result = 0;
    if (!leaf)
        result = error_set(error, ERROR_INVALID, "--tls-cert-file: %s is not a PEM certificate", file);
    else if (!key)
        result = error_set(error, ERROR_INVALID, "--tls-key-file: %s is not a PEM key without a passphrase", key_file);
    else if (!X509_check_private_key(leaf, key))
        result = error_set(error, ERROR_INVALID, "--tls-key-file: %s is not the key of %s", key_file, file);
    X509_free(leaf);
    EVP_PKEY_free(key);
    return result;
}
