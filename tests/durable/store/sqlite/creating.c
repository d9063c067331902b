/* The store's files: creating them, finding them, and losing them. */
#include "files.h"

#include "back_end.h"

#include "capture.h"
#include "require.h"
#include "scratch.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>

TEST(twenty_processes_create_one_private_file_and_announce_it_once)
{
    pid_t children[20];
    int start[2];
    struct store *on = store();
    CHECK_EQ(status_of(store_file("")).st_ino, 0);
    REQUIRE(pipe(start) == 0);
    capture_stderr();
    for (unsigned i = 0; i < 20; i++)
        if ((children[i] = fork()) == 0) {
            char byte;
            close(start[1]);
            REQUIRE(read(start[0], &byte, 1) == 0);
            enum store_status status;
            while ((status = try_adding(on, i)) == STORE_BUSY)
                continue;
            on->kind->disconnect(on);
            _exit((int)status);
        }
    close(start[0]);
    close(start[1]);
    for (unsigned i = 0; i < 20; i++)
        check_child(children[i]);
    char *said = captured_stderr(), expected[PATH_MAX];
    (void)snprintf(expected, sizeof expected, "asyncgen: created the store %s\n", on->name);
    CHECK_TEXT(said, expected);
    free(said);
    CHECK_EQ(counted(CALL_READY), 20);
    static const char *const suffixes[] = {"", "-wal", "-shm", "-bell"};
    for (size_t i = 0; i < 4; i++)
        CHECK_EQ(status_of(store_file(suffixes[i])).st_mode & 0777, 0600);
}

TEST(the_programs_own_database_is_left_as_it_was)
{
    SQL("CREATE TABLE orders (n); INSERT INTO orders VALUES (7); PRAGMA user_version = 42");
    CHECK(chmod(store_file(""), 0664) == 0);
    CHECK(geteuid() != 0 || chown(store_file(""), 1234, 5678) == 0);
    ADD(1);
    CHECK_TEXT(selected("SELECT n FROM orders"), "7");
    CHECK_TEXT(selected("PRAGMA user_version"), "42");
    CHECK_TEXT(selected("PRAGMA journal_mode"), "wal");
    struct stat bell = status_of(store_file("-bell")), file = status_of(store_file(""));
    CHECK(bell.st_mode == file.st_mode && bell.st_uid == file.st_uid && bell.st_gid == file.st_gid);
}

TEST(without_may_create_nothing_is_created)
{
    struct store *reader = open_store_at(seam_address(), "jobs", false);
    CHECK_EQ(try_adding(reader, 1), STORE_UNUSABLE);
    CHECK_TEXT(reason.text, "the file does not exist");
    CHECK_EQ(status_of(store_file("")).st_ino, 0);
    SQL("CREATE TABLE orders (n)");
    CHECK_EQ(try_adding(reader, 1), STORE_UNUSABLE);
    CHECK_TEXT(reason.text, "the database has no asyncgen tables");
    CHECK_TEXT(selected("SELECT count(*) FROM sqlite_schema"), "1");
    CHECK_TEXT(selected("PRAGMA journal_mode"), "delete");
    CHECK_EQ(status_of(store_file("-bell")).st_ino, 0);
}

TEST(a_newer_store_is_not_touched)
{
    SQL("CREATE TABLE asyncgen_store (format); INSERT INTO asyncgen_store VALUES (2)");
    struct stat before = status_of(store_file(""));
    CHECK_EQ(try_adding(store(), 1), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "format 2, which is newer");
    CHECK_EQ(status_of(store_file("")).st_size, before.st_size);
    CHECK_TEXT(selected("PRAGMA journal_mode"), "delete");
    CHECK_EQ(status_of(store_file("-bell")).st_ino, 0);
}

TEST(a_relative_path_is_settled_when_the_store_is_made)
{
    int here = open(".", O_RDONLY);
    REQUIRE(here >= 0 && chdir(in_folder("")) == 0);
    struct store *on = open_store_at("file:odd?mode=memory", "jobs", true);
    REQUIRE(fchdir(here) == 0 && close(here) == 0);
    CHECK_TEXT(on->name, in_folder("file:odd?mode=memory"));
    CHECK_EQ(try_adding(on, 1), STORE_OK);
    CHECK(status_of(on->name).st_size > 0);
}

TEST(a_symbolic_link_leads_to_the_same_bell)
{
    const char *target = store()->name;
    CHECK(symlink(target, in_folder("link")) == 0);
    struct store *linked = open_store_at(in_folder("link"), "jobs", true);
    CHECK_EQ(try_adding(linked, 1), STORE_OK);
    CHECK_EQ(status_of(target).st_mode & 0777, 0600);
    CHECK_EQ(status_of(in_folder("link-bell")).st_ino, 0);
    ADD(2);
    await_news(linked, NEWS_OF_WORK);
}

TEST(a_store_does_not_hear_itself_but_hears_touch)
{
    NEEDS_LINUX("inotify");
    ADD(1);
    int descriptor = store()->kind->descriptor(store());
    CHECK_EQ(poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0), 0);
    CHECK_EQ(store()->kind->news(store()), 0);
    CHECK(utimensat(AT_FDCWD, store_file("-bell"), NULL, 0) == 0);
    CHECK_EQ(poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0), 1);
    CHECK_EQ(store()->kind->news(store()), NEWS_OF_WORK | NEWS_OF_ENDS);
    CHECK_EQ(store()->poll_interval, SECOND);
}

TEST(an_end_alone_does_not_wake_the_workers)
{
    NEEDS_LINUX("inotify");
    ADD(1);
    take_turn(other_store(), (struct turn){0});
    WORK(.wanted = 1);
    CHECK_EQ(other_store()->kind->news(other_store()), 0);
    SUCCEED(1);
    CHECK_EQ(other_store()->kind->news(other_store()), NEWS_OF_ENDS);
}

TEST(a_deleted_bell_is_replaced)
{
    ADD(1);
    take_turn(other_store(), (struct turn){0});
    CHECK(unlink(store_file("-bell")) == 0);
    await_news(store(), NEWS_OF_WORK);
    look(1);
    store()->kind->news(store());
    CHECK_EQ(store()->kind->news(store()), 0);
    CHECK_EQ(try_adding(other_store(), 2), STORE_OK);
    await_news(store(), NEWS_OF_WORK);
}

TEST(no_commit_goes_to_a_deleted_file)
{
    ADD(1);
    take_turn(other_store(), (struct turn){0});
    struct new_call call = new_call(2, (struct new_call){0});
    struct turn turn = {.executor = "jobs", .calls = &call, .keep_results = STORE_NEVER};
    CHECK_EQ(store()->kind->begin(store(), &reason), STORE_OK);
    CHECK(unlink(store_file("")) == 0);
    CHECK_EQ(store()->kind->turn(store(), &turn, &reason), STORE_AWAY);
    CHECK_CONTAINS(reason.text, "deleted or replaced");
    CHECK_EQ(try_adding(open_store_at(seam_address(), "jobs", true), 3), STORE_OK);
    ADD(4);
    CHECK_EQ(try_adding(other_store(), 5), STORE_OK);
    close_all();
    CHECK_TEXT(LIST(0), "3 4 5");
}

TEST(a_file_that_replaces_the_store_does_not_get_the_old_ones_log)
{
    struct store *backup = open_store_at(in_folder("backup"), NULL, true);
    CHECK_EQ(try_adding(backup, 1), STORE_OK);
    backup->kind->disconnect(backup);
    add_many(10, 300, (struct new_call){0});
    take_turn(other_store(), (struct turn){0});
    CHECK(rename(store_file(""), in_folder("moved")) == 0);
    CHECK(rename(in_folder("backup"), store_file("")) == 0);
    ADD(2);
    CHECK_EQ(try_adding(other_store(), 3), STORE_OK);
    close_all();
    CHECK_TEXT(LIST(0), "1 2 3");
    CHECK_TEXT(selected("PRAGMA integrity_check"), "ok");
    SQL("ATTACH '%s' AS moved", in_folder("moved"));
    CHECK_TEXT(selected("SELECT count(*) FROM moved.asyncgen_calls"), "291");
}

TEST(the_last_to_disconnect_leaves_everything_in_one_file)
{
    ADD(1);
    close_all();
    CHECK(!status_of(store_file("-wal")).st_ino && !status_of(store_file("-shm")).st_ino);
}
