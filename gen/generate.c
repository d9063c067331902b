/* The main command, which writes the generated files. */
#include "commands.h"

#include "base/path.h"
#include "compilations.h"
#include "flags/flag.h"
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

/* With one slash at its end; NULL if it does not exist. */
static const char *real_folder(const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? format("%s%s", real, real[1] ? "/" : "") : NULL;
}

/* The header's path from the nearest include folder above it, or else its name alone. */
static const char *include_name(const char *path, struct list flags)
{
    const char *name = base_name(path);
    const char *home = real_folder(format("%s.", folder_part(path)));
    const char *shortest = NULL;
    for (size_t i = 0; home && i < flags.count; i++) {
        const struct flag *flag = flags.items[i];
        const char *folder = flag_is_include_folder(flag) ? real_folder(flag->value) : NULL;
        if (folder && starts_with(home, folder) && (!shortest || home + strlen(folder) > shortest))
            shortest = home + strlen(folder);
    }
    return format("%s%s", shortest ? shortest : "", name);
}

static struct output *add_output(struct list *outputs, const char *path, struct text contents)
{
    struct output *output = allocate(sizeof *output);
    *output = (struct output){.path = path, .contents = contents};
    list_add(outputs, output);
    return output;
}

static const char *output_path(const struct options *options, const char *header, size_t stream)
{
    static const char *const endings[STREAMS] = {
        [STREAM_ASYNC_H] = "async.h", [STREAM_ASYNC_C] = "async.c", [STREAM_IMPL_H] = "impl.h"};
    const char *slash = *base_name(options->output) ? "/" : "";
    return format("%s%s%s.%s", options->output, slash, header_stem(header), endings[stream]);
}

static bool needs_durable_library(const struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct settings_executor *executor = &settings->executors[i];
        if (executor->config.type == ASYNC_TYPE_DURABLE &&
            async__store_is_built_in(executor->store.address))
            return true;
    }
    return false;
}

static bool render_files(const struct header *header, const struct options *options,
                         struct list flags, const struct loaded_settings *settings,
                         struct list *outputs)
{
    struct rendering rendering = {include_name(header->path, flags),
                                  options->settings ? &settings->source : NULL, options->stubs_only,
                                  options->submit_only, needs_durable_library(&settings->values)};
    struct text streams[STREAMS] = {0};
    if (!render_header(header, &rendering, streams))
        return false;
    for (size_t i = 0; i < STREAMS; i++)
        if (i != STREAM_IMPL_H || !options->stubs_only)
            add_output(outputs, output_path(options, header->path, i), streams[i]);
    return true;
}

static struct text dependencies(const struct list *headers, const struct options *options,
                                const struct list *flag_files, const struct list *outputs)
{
    struct list targets = {0};
    struct list inputs = {0};
    if (options->stamp)
        list_add(&targets, format("%s", options->stamp));
    for (size_t i = 0; !options->stamp && i < outputs->count; i++)
        list_add(&targets, format("%s", ((const struct output *)outputs->items[i])->path));
    for (size_t i = 0; i < headers->count; i++)
        list_add_all(&inputs, ((const struct header *)headers->items[i])->includes);
    if (options->settings)
        list_add(&inputs, format("%s", options->settings));
    list_add_all(&inputs, *flag_files);
    return depfile_text(&targets, &inputs);
}

int generate_command(const struct options *options)
{
    if (!options->files.count)
        return usage_error("no header is named");
    if (!options->output)
        return usage_error("no output folder is named: add -o DIR");

    struct compilations compilations;
    struct list flags;
    const char *first_source = output_path(options, options->files.items[0], STREAM_ASYNC_C);
    if (!compilations_read(options, &compilations) ||
        !compilation_flags(&compilations, first_source, &flags))
        return EXIT_FAILURE;

    struct loaded_settings settings;
    bool has_executors = load_settings(options->settings, NULL, &settings);
    check_output_names(&options->files);
    struct list headers = load_headers(options, flags, has_executors ? &settings : NULL);
    if (report_error_count())
        return EXIT_FAILURE;

    struct list outputs = {0};
    for (size_t i = 0; i < headers.count; i++)
        if (!render_files(headers.items[i], options, flags, &settings, &outputs))
            return EXIT_FAILURE;
    if (options->depfile)
        add_output(&outputs, options->depfile,
                   dependencies(&headers, options, &compilations.files, &outputs));
    if (options->stamp)
        add_output(&outputs, options->stamp, (struct text){0})->is_stamp = true;
    return write_outputs(&outputs) ? EXIT_SUCCESS : EXIT_FAILURE;
}
