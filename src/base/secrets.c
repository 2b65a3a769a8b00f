#include "base/secrets.h"

#include <ctype.h>

#include "base/buf.h"

static bool is_secret_name(struct str name)
{
    static const char *const anywhere[] = {
        "secret",      "password",       "passwd",          "passphrase",  "access.key",
        "accesskey",   "access_key",     "access-key",      "account.key", "accountkey",
        "account_key", "private.key",    "privatekey",      "private_key", "private-key",
        "api.key",     "apikey",         "api_key",         "api-key",     "encryption.key",
        "azure.sas.",  "authorization:", "x-amz-signature",
    };
    static const char *const at_end[] = { "token", "credential", "credentials", "pwd", "cookie" };

    for (size_t i = 0; i < COUNT_OF(anywhere); i++)
        if (str_contains_any_case(name, anywhere[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(at_end); i++)
        if (name.size >= strlen(at_end[i]) &&
            str_is_any_case(str_skip(name, name.size - strlen(at_end[i])), at_end[i]))
            return !str_ends_with(name, "PWD") || str_ends_with(name, "_PWD");
    return str_is(name, "sig");
}

static struct str name_before(struct str text, size_t end)
{
    size_t start = end;

    while (start && (isalnum((unsigned char)text.data[start - 1]) ||
                     (text.data[start - 1] && strchr("._-", text.data[start - 1]))))
        start--;
    return str_skip(str_head(text, end), start);
}

static size_t value_length(struct str rest)
{
    size_t length = 0;

    if (rest.size && (rest.data[0] == '"' || rest.data[0] == '\'')) {
        const char *closing = memchr(rest.data + 1, rest.data[0], rest.size - 1);

        return closing ? (size_t)(closing + 1 - rest.data) : rest.size;
    }
    while (length < rest.size && !strchr(" \t\n;&,\"'", rest.data[length]))
        length++;
    return length;
}

/* The password of `://user:password@`, where `rest` follows the slashes. */
static struct str url_password(struct str rest)
{
    size_t length = 0;

    while (length < rest.size && !strchr("/ \t\n,;", rest.data[length]))
        length++;

    size_t at = str_find_last(str_head(rest, length), '@');

    return at == STR_NOT_FOUND ? STR_NULL : str_after(str_head(rest, at), ":");
}

/* The secret that the byte at `position` introduces, if any. */
static struct str secret_after(struct str text, size_t position)
{
    struct str rest = str_skip(text, position + 1);
    char byte = text.data[position];

    if (byte == ':' && str_strip_prefix(&rest, "//"))
        return url_password(rest);
    if (byte != '=' && byte != ' ')
        return STR_NULL;

    struct str name = name_before(text, position);
    bool is_flag = str_starts_with(name, "--") && !str_starts_with(rest, "-");

    if (name.size < 3 || (byte == ' ' && !is_flag) || !is_secret_name(name))
        return STR_NULL;
    return str_head(rest, value_length(rest));
}

struct str secrets_hide(struct arena *arena, struct str text)
{
    struct buf out = { 0 };
    size_t copied = 0;

    for (size_t i = 0; i < text.size; i++) {
        struct str secret = secret_after(text, i);

        if (!secret.size)
            continue;

        size_t start = (size_t)(secret.data - text.data);

        buf_add(&out, str_skip(str_head(text, start), copied));
        buf_add_text(&out, SECRET_MASK);
        copied = start + secret.size;
        i = copied - 1;
    }
    if (!copied)
        return text;
    buf_add(&out, str_skip(text, copied));
    return buf_finish(&out, arena);
}

bool secrets_is_secret_setting(struct str name, struct str value)
{
    bool is_switch = str_is_any_case(value, "true") || str_is_any_case(value, "false");

    return value.size && !is_switch && is_secret_name(name);
}

struct str secrets_hide_setting(struct arena *arena, struct str name, struct str value)
{
    return secrets_is_secret_setting(name, value) ? STR(SECRET_MASK) : secrets_hide(arena, value);
}
