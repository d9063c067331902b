/* ASYNC_BYTES, ASYNC_CLONE and f_fire. A call is held back while its caller spoils the original. */
#include "copies.impl.h"

#include "harness.h"
#include "require.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_int copies_alive, copies_made, posted, tickets_closed;

static char *text_copy(const char *text)
{
    copies_alive++;
    copies_made++;
    char *copy = strdup(text);
    REQUIRE(copy);
    return copy;
}

static void text_free(char *text)
{
    copies_alive--;
    free(text);
}

struct letter *letter_copy(const struct letter *letter)
{
    struct letter *copy = strcmp(letter->text, "fail") == 0 ? NULL : malloc(sizeof *copy);
    if (copy)
        copy->text = text_copy(letter->text);
    return copy;
}

void letter_free(struct letter *letter)
{
    text_free(letter->text);
    free(letter);
}

struct card card_copy(const struct card *card)
{
    return (struct card){card->number, text_copy(card->text)};
}

void card_clear(struct card *card)
{
    text_free(card->text);
}

int last_byte(const struct packet *packet)
{
    return packet->data[packet->length - 1];
}

int last_short(const short *values, int size)
{
    return values[(size_t)size / sizeof *values - 1];
}

const struct packet *short_packet(void)
{
    static union {
        struct packet packet;
        char bytes[sizeof(struct packet) + 2];
    } made;
    made.packet.length = 2;
    memcpy(made.bytes + sizeof(struct packet), "ok", 2);
    return &made.packet;
}

int first_letter(const struct letter *letter)
{
    return letter ? letter->text[0] : -1;
}

int both_letters(const struct letter *first, const struct letter *second)
{
    return first->text[0] + second->text[0];
}

int read_card(struct card card)
{
    return card.number + card.text[0];
}

/* The result points into the copied argument, so it is right only if it is cloned in time. */
const struct letter *letter_of(const char *text)
{
    static struct letter letter;
    letter.text = (char *)text;
    return &letter;
}

void post(const struct letter *letter)
{
    posted += async_current_executor() && letter->text[0] == 'a';
}

void ticket_close(int ticket)
{
    tickets_closed += ticket;
}

static void open_gate(ASYNC_FUTURE(void) gate)
{
    async_complete_void(gate);
    async_release(gate);
}

static int value_of(ASYNC_FUTURE(int) future)
{
    int value = 0;
    CU_ASSERT_EQUAL(async_take(future, &value), 0);
    return value;
}

/* Workers destroy copies after a future settles, so they are drained first. */
static int copies_left(void)
{
    CU_ASSERT_EQUAL(async_shutdown(), 0);
    return copies_alive;
}

TEST(bytes_are_copied_whatever_the_type)
{
    struct packet *packet = malloc(sizeof *packet + 20);
    REQUIRE(packet);
    packet->length = 20;
    memset(packet->data, 7, 20);
    short values[] = {1, 2, 3};
    ASYNC_FUTURE(void) gate = async_promise(void);
    ASYNC_FUTURE(int) byte = last_byte_then_run(async_retain(gate), packet);
    ASYNC_FUTURE(int) last = last_short_then_run(async_retain(gate), values, sizeof values);
    memset(packet->data, 0, 20);
    memset(values, 0, sizeof values);
    open_gate(gate);
    CU_ASSERT_EQUAL(value_of(byte), 7);
    CU_ASSERT_EQUAL(value_of(last), 3);
    CU_ASSERT_EQUAL(async_take(last_short_async(values, -2), NULL), ASYNC_EINVAL);
    free(packet);

    const struct packet *result = NULL;
    REQUIRE(async_take(short_packet_async(), &result) == 0 && result);
    CU_ASSERT(result->length == 2 && memcmp(result->data, "ok", 2) == 0);
    free((void *)result);
}

TEST(a_clone_is_made_at_the_call_and_destroyed_after_it)
{
    char text[] = "a";
    ASYNC_FUTURE(void) gate = async_promise(void);
    ASYNC_FUTURE(int) letter = first_letter_then_run(async_retain(gate), &(struct letter){text});
    ASYNC_FUTURE(int) card = read_card_then_run(async_retain(gate), (struct card){1, text});
    CU_ASSERT_EQUAL(copies_alive, 2);
    text[0] = 'z';
    open_gate(gate);
    CU_ASSERT_EQUAL(value_of(letter), 'a');
    CU_ASSERT_EQUAL(value_of(card), 'b');
    CU_ASSERT_EQUAL(value_of(first_letter_async(NULL)), -1);
    CU_ASSERT_EQUAL(copies_left(), 0);
}

TEST(a_call_that_never_runs_destroys_its_clone)
{
    struct letter letter = {"a"};
    async_schedule never = async_fixed_rate(async_seconds(3600), async_seconds(1));
    ASYNC_FUTURE(void)
    calls[] = {async_ignore(first_letter_after(async_seconds(3600), &letter)),
               first_letter_every(never, &letter)};
    CU_ASSERT_EQUAL(copies_alive, 2);
    for (size_t i = 0; i < 2; i++) {
        CU_ASSERT(async_cancel(calls[i]));
        CU_ASSERT_EQUAL(async_take(calls[i], NULL), ASYNC_ECANCELLED);
    }
    CU_ASSERT_EQUAL(copies_left(), 0);
}

TEST(a_clone_that_fails_fails_the_call)
{
    CU_ASSERT_EQUAL(
        async_take(both_letters_async(&(struct letter){"a"}, &(struct letter){"fail"}), NULL),
        ASYNC_ENOMEM);
    CU_ASSERT_EQUAL(async_take(letter_of_async("fail"), NULL), ASYNC_ENOMEM);
    CU_ASSERT_EQUAL(copies_left(), 0);
}

TEST(a_cloned_result_is_owned)
{
    const struct letter *letter = NULL;
    REQUIRE(async_take(letter_of_async("taken"), &letter) == 0 && letter);
    letter_of_fire("never taken");
    CU_ASSERT_EQUAL(copies_left(), 1);
    CU_ASSERT_STRING_EQUAL(letter->text, "taken");
    letter_free((struct letter *)letter);

    copies_made = 0;
    CU_ASSERT_EQUAL(value_of(first_letter_then(letter_of_async("fed"))), 'f');
    CU_ASSERT_EQUAL(copies_made, 1);
    CU_ASSERT_EQUAL(copies_left(), 0);
}

TEST(fire_submits_from_inside_the_module)
{
    post_fire(&(struct letter){"a"});
    CU_ASSERT_EQUAL(copies_left(), 0);
    CU_ASSERT_EQUAL(posted, 1);
}

TEST(a_marked_function_can_destroy_by_its_direct_name)
{
    ASYNC_FUTURE(void) call = ticket_close_after(async_seconds(3600), 5);
    CU_ASSERT(async_cancel(call));
    CU_ASSERT_EQUAL(async_take(call, NULL), ASYNC_ECANCELLED);
    CU_ASSERT_EQUAL(tickets_closed, 5);
}
