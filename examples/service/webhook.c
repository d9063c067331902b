#include "webhook.h"

#include "log.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>

static const char *webhook_url;

void webhook_set_up(const char *url)
{
    webhook_url = url;
    require(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK, "cannot start libcurl");
    atexit(curl_global_cleanup);
}

static size_t discard(char *data, size_t size, size_t count, void *unused)
{
    (void)data, (void)unused;
    return size * count;
}

static CURLcode post(CURL *curl, const char *form, long *status)
{
    long limit_ms = async_time_left().ns / 1000000 + 1; /* libcurl takes 0 for no limit */
    CURLcode code;
    if ((code = curl_easy_setopt(curl, CURLOPT_URL, webhook_url)) ||
        (code = curl_easy_setopt(curl, CURLOPT_POSTFIELDS, form)) ||
        (code = curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard)) ||
        (code = curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L)) ||
        (code = curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, limit_ms)) ||
        (code = curl_easy_perform(curl)))
        return code;
    return curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
}

void webhook_post(const char *form)
{
    long status = 0;
    CURL *curl = curl_easy_init();
    CURLcode code = curl ? post(curl, form, &status) : CURLE_FAILED_INIT;
    curl_easy_cleanup(curl);
    if (code)
        async_fail(EIO, "%s", curl_easy_strerror(code));
    else if (status >= 300)
        async_fail(status >= 500 || status == 429 ? EIO : EINVAL, "the webhook said %ld", status);
}
