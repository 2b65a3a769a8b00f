#include "io/remote/namenodes.h"

#include "io/path.h"
#include "io/remote/settings.h"
#include "io/remote/xml.h"

struct property {
    struct str name, value;
};

struct site {
    struct arena *arena;
    ARRAY(struct property) properties;
    struct property next;
};

static void read_element(void *opaque, struct str parent, struct str name, struct str text)
{
    struct site *site = opaque;

    (void)parent;
    if (str_is(name, "name")) {
        site->next.name = str_trim(text);
    } else if (str_is(name, "value")) {
        site->next.value = str_trim(text);
    } else if (str_is(name, "property")) {
        *ARRAY_PUSH(site->arena, &site->properties) = site->next;
        site->next = (struct property){ 0 };
    }
}

static bool read_site(struct site *site, struct error *err)
{
    static const struct str files[] = { STR_INIT("core-site.xml"), STR_INIT("hdfs-site.xml") };
    struct str home = setting_from_environment("HADOOP_HOME");
    struct str folder = str_or(setting_from_environment("HADOOP_CONF_DIR"),
                               home.data ? path_join(site->arena, home, STR("etc/hadoop"))
                                         : STR("/etc/hadoop/conf"));

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct str path = path_join(site->arena, folder, files[i]);
        struct str text;

        if (!setting_file_read(site->arena, path, &text, err))
            return false;
        if (text.size && !xml_read(site->arena, text, read_element, site, err))
            return error_wrap(err, "%s", path.data);
    }
    return true;
}

static struct str site_value(const struct site *site, struct str name)
{
    struct str value = STR_NULL;

    ARRAY_EACH(property, &site->properties)
        if (str_equals(property->name, name))
            value = property->value;
    return value;
}

/* The setting for a name service, or for one NameNode of it: `suffix` is `.nameservice.nn1`. */
static struct str web_address(const struct site *site, const char *scheme, struct str suffix)
{
    return site_value(
        site, str_format(site->arena, "dfs.namenode.%s-address%.*s", scheme, STR_ARG(suffix)));
}

/* The address of a NameNode that stands alone. */
static struct str single_address(const struct site *site, const char *scheme, struct url url)
{
    struct str name = url_host_name(url);
    struct url ours = url_split(site_value(site, STR("fs.defaultFS")));
    struct url web = { .host = web_address(site, scheme, STR("")) };
    struct str port = str_skip(web.host, url_host_name(web).size);
    struct str of_service =
        web_address(site, scheme, str_format(site->arena, ".%.*s", STR_ARG(name)));

    if (!str_is(url.scheme, "hdfs") && name.size < url.host.size)
        return url.host;
    if (of_service.size)
        return of_service;
    /* Only the port is taken: the setting's host is where the server listens, often 0.0.0.0. */
    if (!port.size ||
        !(str_equals(name, url_host_name(ours)) || str_equals(name, url_host_name(web))))
        port = strcmp(scheme, "https") ? STR(":9870") : STR(":9871");
    return str_format(site->arena, "%.*s%.*s", STR_ARG(name), STR_ARG(port));
}

bool namenodes_find(struct arena *arena, struct url url, struct str_list *addresses,
                    struct error *err)
{
    struct site site = { arena };

    if (!read_site(&site, err))
        return false;

    struct url ours = url_split(site_value(&site, STR("fs.defaultFS")));
    bool is_secure = str_is(url.scheme, "swebhdfs") ||
                     (str_is(url.scheme, "hdfs") &&
                      str_is(site_value(&site, STR("dfs.http.policy")), "HTTPS_ONLY"));
    const char *scheme = is_secure ? "https" : "http";

    if (!url.host.size && str_is(ours.scheme, "hdfs"))
        url = ours;
    if (!url.host.size)
        return error_set(err, ERROR_USAGE, "name the NameNode in the URL, or set HADOOP_CONF_DIR");

    struct str ids =
        site_value(&site, str_format(arena, "dfs.ha.namenodes.%.*s", STR_ARG(url.host)));

    for (struct str id; str_next_field(&ids, ',', &id);) {
        struct str suffix =
            str_format(arena, ".%.*s.%.*s", STR_ARG(url.host), STR_ARG(str_trim(id)));
        struct str address = web_address(&site, scheme, suffix);

        if (address.size)
            *ARRAY_PUSH(arena, addresses) =
                str_format(arena, "%s://%.*s", scheme, STR_ARG(address));
    }
    if (!addresses->count)
        *ARRAY_PUSH(arena, addresses) =
            str_format(arena, "%s://%.*s", scheme, STR_ARG(single_address(&site, scheme, url)));
    return true;
}
