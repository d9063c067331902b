/* Sharing the file: with other writers, other programs, children, and careless code. */
#include "files.h"

#include "back_end.h"
#include "require.h"
#include "sqlite/connection.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>

static bool is_free(const char *suffix)
{
    int bell = open(store_file(suffix), O_RDONLY);
    REQUIRE(bell >= 0);
    bool was_free = flock(bell, LOCK_EX | LOCK_NB) == 0;
    close(bell);
    return was_free;
}

static bool is_locked(int file, off_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    REQUIRE(fcntl(file, F_OFD_GETLK, &lock) == 0);
    return lock.l_type != F_UNLCK;
}

/* Waits until a writer is next in line. */
static void await_waiter(void)
{
    int bell = open(store_file("-bell"), O_RDONLY);
    REQUIRE(bell >= 0);
    AWAIT(back_end_is_posix() ? !is_free("-bell-next") : is_locked(bell, 0));
    close(bell);
}

static enum store_status finish_turn(struct store *on, unsigned number)
{
    struct new_call call = new_call(number, (struct new_call){0});
    struct turn turn = {.executor = "jobs", .calls = &call, .keep_results = STORE_NEVER};
    return on->kind->turn(on, &turn, &reason);
}

TEST(another_programs_lock_makes_writers_busy_but_not_readers)
{
    ADD(1);
    SQL("BEGIN IMMEDIATE");
    CHECK_EQ(store()->kind->begin(store(), &reason), STORE_BUSY);
    CHECK(is_free("-bell"));
    CHECK_TEXT(LIST(0), "1");
    SQL("COMMIT");
    CHECK_EQ(other_store()->kind->begin(other_store(), &reason), STORE_OK);
    CHECK(!is_free("-bell"));
    store()->kind->disconnect(store());
    CHECK(look(1).state == CALL_READY && counted(CALL_READY) == 1);
    CHECK_TEXT(LIST(0), "1");
    CHECK_EQ(finish_turn(other_store(), 2), STORE_OK);
}

struct writer {
    pthread_t thread;
    struct store *store;
    unsigned first, count, failures;
};

static void *write_calls(void *context)
{
    struct writer *writer = context;
    for (unsigned i = 0; i < writer->count; i++)
        writer->failures += try_adding(writer->store, writer->first + i) != STORE_OK;
    return NULL;
}

static void start_writer(struct writer *writer, unsigned first, unsigned count)
{
    *writer = (struct writer){
        .store = open_store_at(seam_address(), NULL, true), .first = first, .count = count};
    REQUIRE(pthread_create(&writer->thread, NULL, write_calls, writer) == 0);
}

static void join_writer(struct writer *writer)
{
    pthread_join(writer->thread, NULL);
    CHECK_EQ(writer->failures, 0);
}

TEST(no_writer_of_four_goes_twice_while_another_is_next_in_line)
{
    struct writer writers[3];
    for (unsigned round = 0; round < 3; round++) {
        unsigned first = 100 * round;
        CHECK_EQ(store()->kind->begin(store(), &reason), STORE_OK);
        for (unsigned i = 0; i < 3; i++)
            start_writer(&writers[i], first + 20 * (i + 1), 10);
        await_waiter();
        CHECK_EQ(finish_turn(store(), first), STORE_OK);
        ADD(first + 1);
        for (unsigned i = 0; i < 3; i++)
            join_writer(&writers[i]);
    }
    CHECK_EQ(counted(CALL_READY), 96);
    const char *order = LIST(0);
    CHECK(strncmp(order, "0 1 ", 4) != 0 && !strstr(order, "100 101") && !strstr(order, "200 201"));
}

/* The shell checkpoints and deletes the WAL as it exits, if it finds no other user of the file. */
static void run_shell(const char *sql)
{
    pid_t child = -1;
    char *const arguments[] = {"sqlite3", (char *)seam_address(), (char *)sql, NULL};
    CHECK_EQ(posix_spawnp(&child, "sqlite3", NULL, NULL, arguments, environ), 0);
    check_child(child);
}

static void insert_with_shell(unsigned number)
{
    char sql[256];
    (void)snprintf(sql, sizeof sql,
                   "INSERT INTO asyncgen_calls (id, executor, function, arguments)"
                   " VALUES ('%s', 'jobs', 'f', '{}')",
                   id(number));
    run_shell(sql);
}

TEST(a_stray_close_loses_no_commit)
{
    NEEDS_LINUX("open file description locks");
    ADD(1);
    take_turn(other_store(), (struct turn){0});
    other_store()->kind->disconnect(other_store());
    int index = open(store_file("-shm"), O_RDONLY);
    CHECK(close(open(store_file(""), O_RDONLY)) == 0 && close(dup(index)) == 0);
    CHECK(is_locked(index, 128));
    close(index);
    insert_with_shell(2);
    CHECK(status_of(store_file("-wal")).st_size > 0);
    ADD(3);
    insert_with_shell(4);
    close_all();
    CHECK_TEXT(LIST(0), "1 2 3 4");
}

TEST(disconnecting_leaves_the_programs_own_locks_alone)
{
    ADD(1);
    insert_by_hand(2, "f", "{}");
    store()->kind->disconnect(store());
    insert_with_shell(3);
    CHECK(status_of(store_file("-wal")).st_size > 0);
}

TEST(a_child_loses_no_commit_when_its_parent_leaves)
{
    int ready[2], go[2];
    char byte = 0;
    ADD(1);
    REQUIRE(pipe(ready) == 0 && pipe(go) == 0);
    pid_t child = fork();
    if (child == 0) {
        REQUIRE(store()->kind->descriptor(store()) == -1);
        REQUIRE(try_adding(store(), 2) == STORE_OK);
        REQUIRE(write(ready[1], &byte, 1) == 1 && read(go[0], &byte, 1) == 1);
        _exit((int)try_adding(store(), 5));
    }
    close(ready[1]);
    CHECK_EQ(read(ready[0], &byte, 1), 1);
    ADD(3);
    close_all();
    insert_with_shell(4);
    CHECK_EQ(write(go[1], &byte, 1), 1);
    check_child(child);
    CHECK_TEXT(LIST(0), "1 2 3 4 5");
    close(ready[0]);
    close(go[0]);
    close(go[1]);
}

/* If the child exited, ThreadSanitizer would blame it for not joining its parent's threads. */
static void fork_briefly(void)
{
    pid_t child = fork();
    if (child == 0)
        raise(SIGKILL);
    CHECK_EQ(waitpid(child, NULL, 0), child);
}

TEST(a_fork_may_come_between_begin_and_turn_or_while_a_writer_waits)
{
    struct writer writer;
    ADD(1);
    CHECK_EQ(store()->kind->begin(store(), &reason), STORE_OK);
    start_writer(&writer, 3, 1);
    await_waiter();
    fork_briefly();
    CHECK(!((struct sqlite_store *)store())->session.db);
    CHECK(status_of(store_file("-wal")).st_size > 0);
    CHECK(!is_free("-bell"));
    CHECK_EQ(finish_turn(store(), 2), STORE_OK);
    join_writer(&writer);
    CHECK_TEXT(LIST(0), "1 2 3");
}

TEST(forks_do_not_disturb_a_busy_writer)
{
    struct writer writer;
    start_writer(&writer, 1, 50);
    while (counted(CALL_READY) < 50)
        fork_briefly();
    join_writer(&writer);
}

TEST(a_killed_parents_lock_does_not_live_on_in_its_child)
{
    int alive[2], ready[2];
    char byte = 0;
    ADD(1);
    REQUIRE(pipe(alive) == 0 && pipe(ready) == 0);
    pid_t parent = fork();
    if (parent == 0) {
        close(alive[1]);
        REQUIRE(store()->kind->begin(store(), &reason) == STORE_OK);
        if (fork() == 0) {
            REQUIRE(write(ready[1], &byte, 1) == 1);
            _exit((int)read(alive[0], &byte, 1));
        }
        pause();
    }
    close(ready[1]);
    CHECK_EQ(read(ready[0], &byte, 1), 1);
    CHECK(!is_free("-bell"));
    CHECK(kill(parent, SIGKILL) == 0 && waitpid(parent, NULL, 0) == parent);
    CHECK(is_free("-bell"));
    close(alive[0]);
    close(alive[1]);
    close(ready[0]);
}
