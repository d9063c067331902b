/* The formats are those of proc(5), cgroups(7) and the kernel's CFS bandwidth control. */
#include "os/linux/cpus.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    if ((size_t)snprintf(path, sizeof path, "%s/%s", folder, name) >= sizeof path)
        return NULL;
    return fopen(path, "re");
}

/* The first two numbers in a file; 0 for what is missing or is "max". */
static void read_numbers(const char *folder, const char *name, long long *first, long long *second)
{
    char line[64] = "", *rest;
    FILE *file = open_in(folder, name);
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    *first = strtoll(line, &rest, 10);
    if (second)
        *second = strtoll(rest, NULL, 10);
}

static unsigned quota_in(const char *folder, bool v2)
{
    long long quota, period;
    if (v2) {
        read_numbers(folder, "cpu.max", &quota, &period);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &quota, NULL);
        read_numbers(folder, "cpu.cfs_period_us", &period, NULL);
    }
    if (quota <= 0 || period <= 0)
        return UINT_MAX;
    long long cpus = (quota - 1) / period + 1;
    return cpus < UINT_MAX ? (unsigned)cpus : UINT_MAX;
}

static bool lists_cpu(char *list)
{
    while (list)
        if (strcmp(strsep(&list, ","), "cpu") == 0)
            return true;
    return false;
}

/* mountinfo writes a space, a tab, a newline and a backslash as \ooo. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return path;
}

/* `mount` is "id parent device top point options [tags] - type source options". */
static unsigned quota_under_mount(const char *root, char *mount, const char *group, bool v2)
{
    char *tail = strstr(mount, " - "), *fields[5];
    if (!tail)
        return UINT_MAX;
    tail += strlen(" - ");
    for (size_t i = 0; i < 5; i++)
        fields[i] = strsep(&mount, " ");
    if (!mount || strcmp(strsep(&tail, " "), v2 ? "cgroup2" : "cgroup") != 0)
        return UINT_MAX;
    strsep(&tail, " ");
    if (!v2 && !lists_cpu(strsep(&tail, "\n")))
        return UINT_MAX;

    /* A container's mount shows only the part of the hierarchy below `top`. */
    const char *top = unescape(fields[3]), *point = unescape(fields[4]);
    size_t shared = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group, top, shared) != 0 || (group[shared] && group[shared] != '/') ||
        strncmp(group + shared, "/../", strlen("/../")) == 0)
        return UINT_MAX;
    char folder[PATH_MAX];
    if ((size_t)snprintf(folder, sizeof folder, "%s%s%s", root, point, group + shared) >=
        sizeof folder)
        return UINT_MAX;

    char *below_mount = folder + strlen(root) + strlen(point);
    unsigned cpus = quota_in(folder, v2);
    for (char *slash; (slash = strrchr(below_mount, '/'));) {
        *slash = '\0';
        cpus = least(cpus, quota_in(folder, v2));
    }
    return cpus;
}

/* `membership` is "id:controllers:path", where v2 lists no controllers. */
static unsigned quota_of_group(const char *root, char *membership)
{
    strsep(&membership, ":");
    char *controllers = strsep(&membership, ":");
    const char *group = strsep(&membership, "\n");
    if (!group)
        return UINT_MAX;
    bool v2 = !*controllers;
    FILE *mounts = v2 || lists_cpu(controllers) ? open_in(root, "proc/self/mountinfo") : NULL;
    if (!mounts)
        return UINT_MAX;
    unsigned cpus = UINT_MAX;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, mounts) > 0;)
        cpus = least(cpus, quota_under_mount(root, line, group, v2));
    free(line);
    fclose(mounts);
    return cpus;
}

unsigned async__cgroup_cpus(const char *root)
{
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups)
        return UINT_MAX;
    unsigned cpus = UINT_MAX;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, groups) > 0;)
        cpus = least(cpus, quota_of_group(root, line));
    free(line);
    fclose(groups);
    return cpus;
}

unsigned async__usable_cpus(void)
{
    cpu_set_t mask[MAX_KERNEL_CPUS / CPU_SETSIZE];
    long count = sched_getaffinity(getpid(), sizeof mask, mask) == 0
                     ? CPU_COUNT_S(sizeof mask, mask)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return least(count > 1 ? (unsigned)count : 1, async__cgroup_cpus(""));
}
