/* Makes a program's thread-local variables larger than any thread's stack. */
extern _Thread_local char ballast[];
_Thread_local char ballast[12 * 1024 * 1024];
