/* `asyncgen check`: finds the uses of marked functions that silently run on the caller. */
#ifndef GEN_CHECK_CHECK_H
#define GEN_CHECK_CHECK_H

/* argv[0] is "check". Returns the program's exit status. */
int check_command(int argc, char **argv);

#endif
