#include "render/m4.h"

#include "base/embedded.h"
#include "base/report.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

#define OPEN "\001"
#define CLOSE "\002"
/* In the output, followed by a stream's digit. STREAMS itself says that the output is whole. */
#define SWITCH "\003"

struct object *m4_object(struct m4 *m4)
{
    struct object *object = allocate(sizeof *object);
    *object = (struct object){m4, format("%zu", ++m4->objects)};
    return object;
}

/* A field is a macro named "ID.FIELD". The caller adds its body, and then CLOSE ")". */
static struct text *begin_field(const struct object *object, const char *field)
{
    struct text *data = &object->m4->data;
    text_put(data, "m4_define(" OPEN);
    text_put(data, object->id);
    text_put(data, ".");
    text_put(data, field);
    text_put(data, CLOSE "," OPEN);
    return data;
}

void set_text(const struct object *object, const char *field, const char *value)
{
    struct text *data = begin_field(object, field);
    object->m4->has_bad_data |= strpbrk(value, OPEN CLOSE SWITCH) != NULL;
    text_put(data, OPEN);
    /* Quotes do not stop $1 from being replaced in a macro's body, but a gap does. */
    for (const char *dollar; (dollar = strchr(value, '$')); value = dollar + 1) {
        text_add(data, value, (size_t)(dollar - value));
        text_put(data, "$" CLOSE OPEN);
    }
    text_put(data, value);
    text_put(data, CLOSE CLOSE ")");
}

void set_flag(const struct object *object, const char *field, bool value)
{
    text_put(begin_field(object, field),
             value ? "$1" OPEN CLOSE CLOSE ")" : "$2" OPEN CLOSE CLOSE ")");
}

void set_list(const struct object *object, const char *field, const char *reader, struct list items)
{
    struct text *data = begin_field(object, field);
    for (size_t i = 0; i < items.count; i++) {
        const struct object *item = items.items[i];
        text_format(data, "%sm4_pushdef(" OPEN "%s_ID" CLOSE ",%s)", i ? "$2" OPEN CLOSE : "",
                    reader, item->id);
        text_format(data, "$1" OPEN CLOSE "m4_popdef(" OPEN "%s_ID" CLOSE ")", reader);
    }
    text_put(data, items.count ? CLOSE ")" : "$3" OPEN CLOSE CLOSE ")");
}

void set_object(const struct object *object, const char *field, const char *reader,
                struct object *item)
{
    set_list(object, field, reader, (struct list){(void **)&item, item != NULL, 1});
}

static struct text program_for(const struct object *header)
{
    static const char *const files[STREAMS] = {[STREAM_ASYNC_H] = "ASYNC_H_FILE",
                                               [STREAM_ASYNC_C] = "ASYNC_C_FILE",
                                               [STREAM_IMPL_H] = "IMPL_H_FILE"};
    struct text program = {0};
    text_put(&program, "m4_changecom()m4_changequote(" OPEN "," CLOSE ")m4_divert(-1)");
    for (const struct embedded_file *file = embedded_templates; file->name; file++) {
        char *template = copy_text((const char *)file->bytes, file->length);
        for (char *at = template; (at = strpbrk(at, "`'")); at++)
            *at = *(*at == '`' ? OPEN : CLOSE);
        text_put(&program, template);
    }
    text_add(&program, header->m4->data.bytes, header->m4->data.length);
    text_format(&program, "m4_define(" OPEN "HEADER_ID" CLOSE ",%s)m4_divert(0)", header->id);
    for (int i = 0; i < STREAMS; i++)
        text_format(&program, SWITCH "%d %s" OPEN CLOSE, i, files[i]);
    text_format(&program, SWITCH "%d ", STREAMS);
    return program;
}

/* Unlike tmpfile, this respects TMPDIR, which a sandbox sets when /tmp is not writable. */
static FILE *temporary_file(void)
{
    const char *folder = getenv("TMPDIR");
    char *path = folder && *folder ? format("%s/asyncgen-XXXXXX", folder) : NULL;
    int descriptor = path ? mkstemp(path) : -1;
    if (descriptor < 0)
        return tmpfile();
    unlink(path);
    return fdopen(descriptor, "w+");
}

/* A file rather than a pipe, so that neither side can block the other. */
static FILE *file_holding(const struct text *text)
{
    FILE *file = temporary_file();
    if (file && (fwrite(text->bytes, 1, text->length, file) != text->length ||
                 fseek(file, 0, SEEK_SET) != 0)) {
        int error = errno;
        (void)fclose(file);
        errno = error;
        return NULL;
    }
    return file;
}

/* Returns 0 or an errno value. */
static int start(const char *command, int input, int output, pid_t *child)
{
    /* Every field is a macro, so a large header needs a large hash table. */
    char *const arguments[] = {format("%s", command), "-P", "-E", "-H262139", NULL};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error)
        error = posix_spawnp(child, command, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool succeeded(const char *command, pid_t child)
{
    int status;
    if (waitpid(child, &status, 0) < 0)
        report_error(NOWHERE, "cannot wait for %s: %s", command, strerror(errno));
    else if (WIFSIGNALED(status))
        report_error(NOWHERE, "%s was killed: %s", command, strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != 0)
        report_error(NOWHERE, "%s failed with status %d", command, WEXITSTATUS(status));
    else
        return true;
    return false;
}

static bool run(const char *command, const struct text *program, struct text *output)
{
    int pipe_ends[2];
    FILE *input = file_holding(program);
    if (!input || pipe(pipe_ends) != 0) {
        report_error(NOWHERE, "cannot write the input of %s: %s", command, strerror(errno));
        if (input)
            (void)fclose(input);
        return false;
    }
    /* Otherwise m4 would hold its own output open for reading. */
    (void)fcntl(pipe_ends[0], F_SETFD, FD_CLOEXEC);
    pid_t child;
    int error = start(command, fileno(input), pipe_ends[1], &child);
    (void)fclose(input);
    close(pipe_ends[1]);

    char block[65536];
    for (ssize_t got; (got = read(pipe_ends[0], block, sizeof block)) > 0;)
        text_add(output, block, (size_t)got);
    close(pipe_ends[0]);
    if (!error)
        return succeeded(command, child);
    report_error(NOWHERE, "cannot run %s: %s", command, strerror(error));
    report_cure("install GNU m4, or name it in the environment variable M4");
    return false;
}

/* False if the output was cut short. */
static bool split(const char *output, struct text streams[STREAMS])
{
    while (*output == *SWITCH && output[1] >= '0' && output[1] < '0' + STREAMS && output[2]) {
        const char *end = output + 3 + strcspn(output + 3, SWITCH);
        text_add(&streams[output[1] - '0'], output + 3, (size_t)(end - output - 3));
        output = end;
    }
    return strcmp(output, format(SWITCH "%d ", STREAMS)) == 0;
}

bool m4_run(const struct object *header, struct text streams[STREAMS])
{
    const char *named = getenv("M4");
    const char *command = named && *named ? named : "m4";
    struct text output = {0};
    if (header->m4->has_bad_data) {
        report_error(NOWHERE, "a name or a type holds a control character");
        return false;
    }
    struct text program = program_for(header);
    if (!run(command, &program, &output))
        return false;
    if (split(text_string(&output), streams))
        return true;
    report_error(NOWHERE, "the output of %s is not complete", command);
    return false;
}
