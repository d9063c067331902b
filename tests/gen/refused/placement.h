#include "../headers/other.h"

ASYNC extern int variable; // 'variable', which is not a function | before a function's declaration
ASYNC extern void (*pointer)(void); // 'pointer', which is not a function | before a function's
ASYNC typedef void callback(void); // 'callback', which is not a function | before a function's
struct ASYNC tagged { int x; }; // 'tagged', which is not a function | before a function's
ASYNC struct dropped { int x; }; // on no function, parameter or type | between 'struct' and the tag
struct holder { ASYNC_STATIC const char *name; }; // ASYNC_STATIC means nothing on 'name' | in a typedef
struct table { ASYNC void (*method)(void); }; // 'method', which is not a function | before a function's
ASYNC_BORROW extern int *global; // ASYNC_BORROW means nothing on 'global' | its parameter
ASYNC void on_parameter(ASYNC int value); // 'value', which is not a function | before a function's
ASYNC void inner(void (*visit)(ASYNC_BORROW int *item)); // means nothing on 'item' | its parameter
typedef int *ASYNC_BORROW ASYNC_STATIC torn; // disagrees with | keep one

ASYNC_ON("mial") void misspelt(void); // no executor is named "mial" | use one of: default, io, forks
ASYNC_ON("") void blank(void); // no executor is named "" | use one of
ASYNC_ON("IO") void any_case(void);
ASYNC void moved(void);
ASYNC_ON("io") void moved(void); // ASYNC_ON("io") disagrees with ASYNC at line 18 | keep one
ASYNC void from_other_header(int value); // is also marked at | one header only

void job_async(void);
ASYNC void job(void); // would generate 'job_async', which is already declared at | rename
ASYNC void step(int); // would generate 'step_then' | rename
ASYNC void step_then(int);
#define macro_direct 1
ASYNC void macro(void); // would generate 'macro_direct' | rename
enum { item_every };
ASYNC void item(void); // would generate 'item_every' | rename
struct video_frame;
ASYNC_ON("forks") void video(void); // would generate 'struct video_frame' | rename
struct audio_frame;
ASYNC void audio(void);

struct defined { int x; };
struct ASYNC_BORROW defined; // comes after the definition | mark a typedef
#define LENT ASYNC_BORROW
struct LENT defined; // comes after the definition | mark a typedef
struct ASYNC_BORROW fickle;
struct ASYNC_STATIC fickle; // disagrees with ASYNC_BORROW | keep one

ASYNC_END // has no ASYNC_BEGIN | remove it
ASYNC_BEGIN("nowhere") // no executor is named "nowhere" | add a section [nowhere]
void first(void);
void second(void);
ASYNC_END
ASYNC_BEGIN("io")
static inline void helper(void) {} // is static | move it out of ASYNC_BEGIN
ASYNC_BEGIN("io") // is inside the one at line 47 | ASYNC_END first
ASYNC_END
ASYNC_BEGIN("io") // has no ASYNC_END | add ASYNC_END
