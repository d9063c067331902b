/* Functions whose arguments are copied in bytes or by a function of ours. */
#ifndef TESTS_GEN_COPIES_H
#define TESTS_GEN_COPIES_H

#include <asyncgen/async.h>

struct packet {
    int length;
    char data[];
};

struct ASYNC_CLONE(letter_copy, letter_free) letter {
    char *text;
};
/* Returns NULL for the text "fail". */
struct letter *letter_copy(const struct letter *letter);
void letter_free(struct letter *letter);

struct ASYNC_CLONE(card_copy, card_clear) card {
    const int number;
    char *text;
};
struct card card_copy(const struct card *card);
void card_clear(struct card *card);

ASYNC_BEGIN("io")
int last_byte(ASYNC_BYTES(sizeof *packet + packet->length) const struct packet *packet);
int last_short(ASYNC_BYTES(size) const short *values, int size);
ASYNC_BYTES(sizeof(struct packet) + 2) const struct packet *short_packet(void);

int first_letter(const struct letter *letter);
int both_letters(const struct letter *first, const struct letter *second);
int read_card(struct card card);
const struct letter *letter_of(const char *text);
void post(const struct letter *letter);

void ticket_close(ASYNC_OWN(ticket_close_direct) int ticket);
ASYNC_END

#endif
