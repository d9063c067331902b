/* What reads the file system: settings files, and cgroups in mock /proc and /sys folders. */
#include "harness.h"
#include "os/linux/cpus.h"
#include "settings/settings.h"

#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define V2_MOUNT "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

static char root[64];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_root(void)
{
    if (root[0])
        CU_ASSERT_EQUAL(nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
    root[0] = '\0';
}

/* Writes a file under this test's root, with its folders. The path is valid until the next call. */
static const char *put(const char *name, const char *text)
{
    static char path[256];
    if (!root[0]) {
        stpcpy(root, "/tmp/asyncgen-settings-XXXXXX");
        CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(root));
        harness_after_each(remove_root);
    }
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    CU_ASSERT_FATAL(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

TEST(a_file_is_read_whole_up_to_the_limit)
{
    struct settings_source source;
    struct settings_errors errors;
    const char *path = put("a.ini", "[a]\r\n");
    CU_ASSERT_EQUAL_FATAL(async__settings_read(path, &source, &errors), 0);
    CU_ASSERT(source.name == path && source.length == 5 && strcmp(source.text, "[a]\r\n") == 0);
    free((char *)source.text);

    CU_ASSERT_EQUAL(truncate(path, 1 << 20), 0);
    CU_ASSERT_EQUAL(async__settings_read(path, &source, &errors), 0);
    CU_ASSERT_EQUAL(source.length, 1 << 20);
    free((char *)source.text);

    CU_ASSERT_EQUAL(truncate(path, (1 << 20) + 1), 0);
    CU_ASSERT_EQUAL(async__settings_read(path, &source, &errors), ASYNC_ESETTINGS);
    CU_ASSERT_PTR_NOT_NULL(strstr(errors.text, "a.ini: error: the settings are larger than 1 MB"));
}

TEST(what_is_not_a_readable_file_is_refused)
{
    static char long_path[6000];
    memset(long_path, 'x', sizeof long_path - 1);
    const char *const rows[][2] = {
        {"/dev/null/a.ini", "/dev/null/a.ini: error: cannot read the settings: Not a directory"},
        {".", ".: error: cannot read the settings: Is a directory"},
        {"x://me:secret@db", "x:: error: cannot read the settings"},
        {"/dev/zero", "larger than 1 MB"},
        {long_path, "xxx: error: cannot read the settings"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        struct settings_source source;
        struct settings_errors errors;
        CU_ASSERT_EQUAL(async__settings_read(rows[i][0], &source, &errors), ASYNC_ESETTINGS);
        CU_ASSERT(strstr(errors.text, rows[i][1]) && !source.text);
    }
}

TEST(a_v2_quota_is_rounded_up)
{
    static const struct {
        const char *limit;
        unsigned cpus;
    } rows[] = {{"200000 100000\n", 2},
                {"250000 100000\n", 3},
                {"1000 100000\n", 1},
                {"max 100000\n", UINT_MAX},
                {"100000 0\n", UINT_MAX},
                {"", UINT_MAX},
                {"9223372036854775807 1\n", UINT_MAX}};
    put("proc/self/cgroup", "0::/\n");
    put("proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" V2_MOUNT);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        put("sys/fs/cgroup/cpu.max", rows[i].limit);
        CU_ASSERT_EQUAL(async__cgroup_cpus(root), rows[i].cpus);
    }
}

TEST(the_tightest_ancestor_decides)
{
    put("proc/self/cgroup", "0::/pods/pod:1/box\n");
    put("proc/self/mountinfo", V2_MOUNT);
    put("sys/fs/cpu.max", "100000 100000\n");
    put("sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n");
    put("sys/fs/cgroup/pods/cpu.max", "400000 100000\n");
    put("sys/fs/cgroup/pods/pod:1/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/pods/pod:1/box/cpu.max", "600000 100000\n");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), 4);
    put("sys/fs/cgroup/pods/pod:1/box/cpu.max", "300000 100000\n");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), 3);
}

TEST(a_v1_quota_comes_from_the_cpu_controller)
{
    put("proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/a/b\n1:name=systemd:/x\n0::/x\n");
    put("proc/self/mountinfo",
        V2_MOUNT "31 23 0:27 / /set rw - cgroup cgroup rw,cpuset\n"
                 "32 23 0:28 / /my\\040cpu rw - cgroup cgroup rw,cpuacct,cpu\n");
    put("set/cpu.cfs_quota_us", "100000\n");
    put("set/cpu.cfs_period_us", "100000\n");
    put("my cpu/a/b/cpu.cfs_quota_us", "-1\n");
    put("my cpu/a/b/cpu.cfs_period_us", "100000\n");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), UINT_MAX);
    put("my cpu/a/cpu.cfs_quota_us", "250000\n");
    put("my cpu/a/cpu.cfs_period_us", "50000\n");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), 5);
}

TEST(a_container_mounts_only_its_part_of_the_hierarchy)
{
    put("proc/self/mountinfo", "30 23 0:26 /box/1 /cg rw - cgroup2 cgroup2 rw\n");
    put("cg/cpu.max", "700000 100000\n");
    put("cg/job/cpu.max", "200000 100000\n");
    put("proc/self/cgroup", "0::/box/1\n");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), 7);
    put("proc/self/cgroup", "0::/box/1/job\n");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), 2);
    put("proc/self/cgroup", "0::/box/12\n");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), UINT_MAX);
}

TEST(missing_or_odd_cgroup_files_mean_no_quota)
{
    put("sys/fs/cgroup/cpu.max", "100000 100000\n");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), UINT_MAX);
    put("proc/self/cgroup", "\nnonsense\n0:\n0::/\n");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), UINT_MAX);
    put("proc/self/mountinfo", "\n - \n1 2 - cgroup2\n1 2 3 4 5 6 - \n1 2 3 \\ \\7 6 - cgroup2");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), UINT_MAX);
    put("proc/self/mountinfo", V2_MOUNT);
    put("proc/self/cgroup", "0::/../outside\n");
    CU_ASSERT_EQUAL(async__cgroup_cpus(root), UINT_MAX);
}

TEST(usable_cpus_follow_the_affinity_mask)
{
    cpu_set_t all, one;
    CU_ASSERT_EQUAL_FATAL(sched_getaffinity(0, sizeof all, &all), 0);
    unsigned count = (unsigned)CPU_COUNT(&all), quota = async__cgroup_cpus("");
    CU_ASSERT_EQUAL(async__usable_cpus(), count < quota ? count : quota);
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    CU_ASSERT_EQUAL(sched_setaffinity(0, sizeof one, &one), 0);
    CU_ASSERT_EQUAL(async__usable_cpus(), 1);
    CU_ASSERT_EQUAL(sched_setaffinity(0, sizeof all, &all), 0);
}
