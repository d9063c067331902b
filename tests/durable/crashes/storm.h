/* Runs producers and workers as children, and replaces those that die. */
#ifndef STORM_H
#define STORM_H

/*
 * Sends a signal `count` times, each at a random moment to one of three workers and two producers,
 * and notes `event` in the ledger. The signal is SIGKILL if that is "killed", and otherwise
 * SIGTERM. Exits with an error if a child ends in any way that the signal does not explain.
 */
void storm(const char *event, long count);
/* Keeps that many workers running until this process is released. */
void supervise(long workers);
/* Forks a child that does not outlive this process. Returns as fork does, but never fails. */
int fork_child(void);

#endif
