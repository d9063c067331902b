/* PROGRAM ROUTE EVENT: for a program that has ending.c, or is linked with a library that has. */
#include "ending.h"

int main(int argc, char **argv)
{
    return argc == 3 ? play_ending(argv[1], argv[2]) : 1;
}
