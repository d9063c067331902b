#ifndef TESTS_ENGINE_BODY_H
#define TESTS_ENGINE_BODY_H

/* Sets what all the functions of subjects.h do. */
void set_body(int (*function)(int n));

#endif
