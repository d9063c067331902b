#ifndef TESTS_ENDING_H
#define TESTS_ENDING_H

/* Stands for main. The route says how the process ends, and the event what happens meanwhile. */
int play_ending(const char *route, const char *event);

#endif
