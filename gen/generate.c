#include "commands.h"

#include "inputs.h"
#include "output/depfile.h"
#include "output/files.h"
#include "render/render.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void check_output_names(const struct list *paths)
{
    struct table stems = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        const char *stem = header_stem(path);
        const char *rival = table_get(&stems, stem);
        if (rival) {
            report_error(IN_FILE(path), "it and %s would both generate %s.async.h", rival, stem);
            report_cure("rename one, or generate each into a folder of its own");
        }
        table_put(&stems, stem, paths->items[i]);
    }
}

/* The folder that the flag at `index` adds to the include path; NULL if it adds none. */
static const char *include_folder(struct flags flags, size_t index)
{
    static const char *const options[] = {"-I", "-iquote", "-isystem", "-idirafter"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        size_t length = strlen(options[i]);
        if (strncmp(flags.items[index], options[i], length) != 0)
            continue;
        if (flags.items[index][length])
            return flags.items[index] + length;
        return index + 1 < flags.count ? flags.items[index + 1] : NULL;
    }
    return NULL;
}

/* With one slash at its end; NULL if it does not exist. */
static const char *real_folder(const char *path)
{
    char real[PATH_MAX];
    return path && realpath(path, real) ? format("%s%s", real, real[1] ? "/" : "") : NULL;
}

/* The header's path from the nearest include folder above it, or else its name alone. */
static const char *include_name(const char *path, struct flags flags)
{
    const char *name = base_name(path);
    const char *home = real_folder(format("%.*s.", (int)(name - path), path));
    const char *shortest = NULL;
    for (size_t i = 0; home && i < flags.count; i++) {
        const char *folder = real_folder(include_folder(flags, i));
        if (folder && strncmp(home, folder, strlen(folder)) == 0 &&
            (!shortest || home + strlen(folder) > shortest))
            shortest = home + strlen(folder);
    }
    return format("%s%s", shortest ? shortest : "", name);
}

static void add_output(struct list *outputs, const char *path, struct text contents)
{
    struct output *output = allocate(sizeof *output);
    *output = (struct output){path, contents};
    list_add(outputs, output);
}

static bool render_files(const struct header *header, const struct options *options,
                         const struct loaded_settings *settings, struct list *outputs)
{
    static const char *const endings[STREAMS] = {
        [STREAM_ASYNC_H] = "async.h", [STREAM_ASYNC_C] = "async.c", [STREAM_IMPL_H] = "impl.h"};
    struct rendering rendering = {include_name(header->path, options->flags),
                                  options->settings ? &settings->source : NULL,
                                  options->stubs_only};
    struct text streams[STREAMS] = {0};
    if (!render_header(header, &rendering, streams))
        return false;
    const char *slash = *base_name(options->output) ? "/" : "";
    for (size_t i = 0; i < STREAMS; i++)
        if (i != STREAM_IMPL_H || !options->stubs_only)
            add_output(
                outputs,
                format("%s%s%s.%s", options->output, slash, header_stem(header->path), endings[i]),
                streams[i]);
    return true;
}

static struct text dependencies(const struct list *headers, const struct options *options,
                                const struct list *outputs)
{
    struct list targets = {0};
    struct list inputs = {0};
    for (size_t i = 0; i < outputs->count; i++)
        list_add(&targets, format("%s", ((const struct output *)outputs->items[i])->path));
    for (size_t i = 0; i < headers->count; i++) {
        const struct header *header = headers->items[i];
        for (size_t at = 0; at < header->includes.count; at++)
            list_add(&inputs, header->includes.items[at]);
    }
    if (options->settings)
        list_add(&inputs, format("%s", options->settings));
    return depfile_text(&targets, &inputs);
}

int generate_command(const struct options *options)
{
    if (!options->files.count)
        return usage_error("no header is named");
    if (!options->output)
        return usage_error("no output folder is named: add -o DIR");

    struct loaded_settings settings;
    bool has_executors = load_settings(options->settings, NULL, &settings);
    check_output_names(&options->files);
    struct list headers = load_headers(options, has_executors ? &settings.values : NULL);
    if (report_error_count())
        return EXIT_FAILURE;

    struct list outputs = {0};
    for (size_t i = 0; i < headers.count; i++)
        if (!render_files(headers.items[i], options, &settings, &outputs))
            return EXIT_FAILURE;
    if (options->depfile)
        add_output(&outputs, options->depfile, dependencies(&headers, options, &outputs));
    return write_outputs(&outputs) ? EXIT_SUCCESS : EXIT_FAILURE;
}
