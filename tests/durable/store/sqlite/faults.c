/* Files and disks that fail. The store must say why, and recover when the cause has gone. */
#include "spy.h"

#include "require.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/resource.h>

static void check_refused(struct store *on, const char *why)
{
    CHECK_EQ(try_adding(on, MOST_CALLS - 1), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, why);
}

static void overwrite(off_t offset, const void *bytes, size_t count)
{
    int file = open(store_file(""), O_WRONLY | O_CREAT, 0600);
    REQUIRE(file >= 0 && pwrite(file, bytes, count, offset) == (ssize_t)count && close(file) == 0);
}

TEST(a_missing_folder_is_not_created)
{
    struct store *on = open_store_at(in_folder("later/jobs.db"), "jobs", true);
    check_refused(on, "its folder does not exist");
    CHECK(mkdir(in_folder("later"), 0700) == 0);
    CHECK_EQ(try_adding(on, 1), STORE_OK);
    check_refused(open_store_at(in_folder("later"), "jobs", true), "directory");
}

TEST(a_file_that_is_no_database_is_left_alone)
{
    static const char text[] = "These are somebody's notes.";
    struct store *on = store();
    overwrite(0, text, sizeof text);
    check_refused(on, "not an SQLite database");
    CHECK_EQ(status_of(store_file("")).st_size, sizeof text);
    CHECK(unlink(store_file("")) == 0);
    ADD(1);
}

TEST(a_database_in_utf16_is_refused)
{
    SQL("PRAGMA encoding = 'UTF-16'; CREATE TABLE orders (n)");
    check_refused(store(), "UTF-8");
}

TEST(a_corrupt_file_is_reported_until_it_is_restored)
{
    static char saved[1 << 17], noise[sizeof saved];
    ADD(1);
    close_all();
    int file = open(store_file(""), O_RDONLY);
    REQUIRE(file >= 0);
    ssize_t size = pread(file, saved, sizeof saved, 8192);
    REQUIRE(size > 0 && close(file) == 0);
    memset(noise, 0x5a, sizeof noise);
    overwrite(8192, noise, (size_t)size);
    check_refused(store(), "corrupt");
    overwrite(8192, saved, (size_t)size);
    ADD(2);
    CHECK_TEXT(LIST(0), "1 2");
}

TEST(a_commit_that_fails_in_fsync_is_in_doubt_and_can_be_repeated)
{
    start_spying();
    spy.sync_error = SQLITE_IOERR_FSYNC;
    CHECK_EQ(try_adding(store(), 1), STORE_IN_DOUBT);
    ADD(1);
    CHECK_TEXT(LIST(0), "1");
}

TEST(a_commit_that_fails_in_a_write_has_changed_nothing)
{
    start_spying();
    spy.write_error = SQLITE_FULL;
    check_refused(store(), "the disk is full");
    ADD(1);
    CHECK_TEXT(LIST(0), "1");
}

static void in_child(void (*test)(void))
{
    (void)store();
    pid_t child = fork();
    if (child == 0) {
        test();
        _exit(0);
    }
    check_child(child);
}

static void count_call(void *context, const struct call_row *call)
{
    (void)call;
    ++*(unsigned *)context;
}

/* Adds calls until that fails for `why`, calls `mend`, and finds exactly the accepted calls. */
static void fill(struct store *on, const char *why, void (*mend)(void))
{
    unsigned accepted = 0, found = 0;
    enum store_status status;
    while ((status = try_adding(on, accepted)) == STORE_OK)
        REQUIRE(++accepted < MOST_CALLS - 1);
    REQUIRE(accepted && status == STORE_UNUSABLE && strstr(reason.text, why));
    mend();
    REQUIRE(try_adding(on, MOST_CALLS - 1) == STORE_OK);
    REQUIRE(!on->kind->list(on, &(struct call_filter){0}, SIZE_MAX, count_call, &found, &reason));
    REQUIRE(found == accepted + 1);
}

static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static void lift_limit(void)
{
    limit_files(RLIM_INFINITY);
}

static void reach_size_limit(void)
{
    REQUIRE(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    limit_files(200000);
    fill(store(), "I/O error", lift_limit);
}

TEST(a_limit_on_the_files_size_loses_nothing)
{
    in_child(reach_size_limit);
}

static void enlarge_disk(void)
{
    REQUIRE(mount(NULL, in_folder(""), NULL, MS_REMOUNT, "size=8m") == 0);
}

static void fill_small_disk(void)
{
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("none", in_folder(""), "tmpfs", 0, "size=256k") != 0) {
        (void)dprintf(STDOUT_FILENO, "skipped: a real full disk needs the right to mount\n");
        return;
    }
    struct store *on = open_store_at(in_folder("small.db"), "jobs", true);
    fill(on, "the disk is full", enlarge_disk);
    on->kind->disconnect(on);
    REQUIRE(mount(NULL, in_folder(""), NULL, MS_REMOUNT | MS_RDONLY, NULL) == 0);
    REQUIRE(try_adding(on, 1) == STORE_UNUSABLE && strstr(reason.text, "read-only"));
    enlarge_disk();
    REQUIRE(try_adding(on, 1) == STORE_OK);
}

TEST(a_full_or_read_only_disk_loses_nothing)
{
    in_child(fill_small_disk);
}

static void refuse_until_mode_is_back(struct store *on, const char *path, mode_t mode,
                                      const char *why)
{
    on->kind->disconnect(on);
    REQUIRE(chmod(path, mode) == 0);
    REQUIRE(try_adding(on, 1) == STORE_UNUSABLE && strstr(reason.text, why));
    REQUIRE(chmod(path, 0700) == 0 && try_adding(on, 1) == STORE_OK);
}

static void lose_permissions(void)
{
    enum {
        NOBODY = 65534
    };
    REQUIRE(mkdir(in_folder("own"), 0700) == 0 && chmod(in_folder(""), 0711) == 0);
    if (geteuid() == 0)
        REQUIRE(chown(in_folder("own"), NOBODY, NOBODY) == 0 && setuid(NOBODY) == 0);
    struct store *on = open_store_at(in_folder("own/jobs.db"), "jobs", true);
    refuse_until_mode_is_back(on, in_folder("own"), 0500, "Permission denied");
    refuse_until_mode_is_back(on, in_folder("own"), 0500, "read-only");
    refuse_until_mode_is_back(on, on->name, 0400, "read-only");
    refuse_until_mode_is_back(on, on->name, 0, "Permission denied");
    refuse_until_mode_is_back(on, in_folder("own/jobs.db-bell"), 0400, "-bell");
}

TEST(missing_permissions_are_reported_until_they_are_back)
{
    in_child(lose_permissions);
}
