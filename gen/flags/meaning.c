#include "flags/meaning.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

struct equivalent {
    const char *pattern;
    const char *flags; /* separated by spaces */
};

static const struct equivalent companions[] = {
    {"-fsanitize=address", "-D__SANITIZE_ADDRESS__"},
    {"-fsanitize=kernel-address", "-D__SANITIZE_ADDRESS__"},
    {"-fsanitize=*hwaddress", "-D__SANITIZE_HWADDRESS__"},
    {"-fsanitize=thread", "-D__SANITIZE_THREAD__"},
    {"-fno-sanitize=*address", "-U__SANITIZE_ADDRESS__ -U__SANITIZE_HWADDRESS__"},
    {"-fno-sanitize=thread", "-U__SANITIZE_THREAD__"},
    {"-fno-sanitize=all", "-U__SANITIZE_ADDRESS__ -U__SANITIZE_HWADDRESS__ -U__SANITIZE_THREAD__"},
    {"-fopenmp", "-D_OPENMP=201511 -pthread"},
    {"-fopenmp=*", "-D_OPENMP=201511 -pthread"},
    {"-fno-openmp", "-U_OPENMP"},
    {"-fopenacc", "-D_OPENACC=201711 -pthread"},
    {"-fno-openacc", "-U_OPENACC"},
    {"-fnon-call-exceptions", "-fexceptions"},
    {"-frounding-math", "-D__ROUNDING_MATH__"},
    {"-fsignaling-nans", "-D__SUPPORT_SNAN__"},
    {"-mlong-double-64", "-D__LONG_DOUBLE_64__"},
    {"-mlong-double-128", "-D__LONG_DOUBLE_128__"},
    {"-msoft-float", "-D_SOFT_FLOAT"},
    {"-posix", "-D_POSIX_SOURCE"},
    /* libclang still needs its own <stddef.h> and the like. */
    {"-nostdinc", "-nostdlibinc"},
};

#define C23_WORDS                                                                    \
    " -U__STDC_VERSION__ -D__STDC_VERSION__=202311L -Dbool=_Bool -Dtrue=1 -Dfalse=0" \
    " -Dalignas=_Alignas -Dalignof=_Alignof -Dstatic_assert=_Static_assert"          \
    " -Dthread_local=_Thread_local -Dtypeof=__typeof__ -Dnullptr=((void*)0)"
#define AVX512                                                                             \
    " -mavx512f -mavx512bf16 -mavx512bitalg -mavx512bw -mavx512cd -mavx512dq -mavx512ifma" \
    " -mavx512vbmi -mavx512vbmi2 -mavx512vl -mavx512vnni -mavx512vpopcntdq -mgfni"

/* A substitute that libclang also refuses is looked up in its turn. */
static const struct equivalent substitutes[] = {
    {"-std=c2y", "-std=c23"},
    {"-std=gnu2y", "-std=gnu23"},
    {"-std=iso9899:2024", "-std=c23"},
    {"-std=c23", "-std=c2x" C23_WORDS},
    {"-std=gnu23", "-std=gnu2x" C23_WORDS},
    {"-std=c++2[6c]", "-std=c++23"},
    {"-std=gnu++2[6c]", "-std=gnu++23"},
    {"-std=c++23", "-std=c++2b"},
    {"-std=gnu++23", "-std=gnu++2b"},
    /* Our own headers need `inline`, which strict C90 lacks. */
    {"-ansi", "-std=c90"},
    {"-std=c89", "-std=c90"},
    {"-std=iso9899:1990", "-std=c90"},
    {"-std=iso9899:199409", "-std=c90 -D__STDC_VERSION__=199409L"},
    {"-std=c90", "-std=gnu90 -D__STRICT_ANSI__"},

    {"-fhardened", "-fstack-protector-strong -fcf-protection=full -fPIE"},
    {"-fno-hosted", "-ffreestanding"},
    {"-fno-freestanding", "-fhosted"},
    {"-fplan9-extensions", "-fms-extensions"},
    {"-mabm", "-mlzcnt -mpopcnt -D__ABM__"},
    {"-mapxf", "-D__APX_F__"},
    {"-musermsr", "-D__USER_MSR__"},
    {"-mavx10.1*", "-D__AVX10_1__ -mavx512fp16" AVX512},
    {"-mavx10.2*", "-D__AVX10_2__ -mavx10.1"},

    {"-march=znver4", "-march=znver3" AVX512},
    {"-march=znver5",
     "-march=znver4 -mavxvnni -mavx512vp2intersect -mmovdiri -mmovdir64b -mprefetchi"},
    {"-march=znver6", "-march=znver5 -mavx512fp16 -mavxifma -mavxneconvert -mavxvnniint8"},
    {"-march=raptorlake", "-march=alderlake"},
    {"-march=meteorlake", "-march=alderlake"},
    {"-march=gracemont", "-march=alderlake"},
    {"-march=arrowlake",
     "-march=alderlake -mavxifma -mavxneconvert -mavxvnniint8 -mcmpccxadd -muintr"},
    {"-march=sierraforest", "-march=arrowlake -mcldemote -menqcmd"},
    {"-march=grandridge", "-march=sierraforest"},
    {"-march=arrowlake-s", "-march=arrowlake -mavxvnniint16 -msha512 -msm3 -msm4"},
    {"-march=lunarlake", "-march=arrowlake-s"},
    {"-march=pantherlake", "-march=arrowlake-s"},
    {"-march=wildcatlake", "-march=pantherlake"},
    {"-march=clearwaterforest", "-march=arrowlake-s -mcldemote -menqcmd -mprefetchi -musermsr"},
    {"-march=novalake", "-march=pantherlake -mapxf -mavx10.2 -mmovrs -mprefetchi"},
    {"-march=emeraldrapids", "-march=sapphirerapids"},
    {"-march=graniterapids", "-march=sapphirerapids -mamx-fp16 -mprefetchi"},
    {"-march=graniterapids-d", "-march=graniterapids -mamx-complex"},
    {"-march=diamondrapids", "-march=graniterapids-d -mapxf -mavx10.2 -mavxifma -mavxneconvert"
                             " -mavxvnniint8 -mavxvnniint16 -mcmpccxadd -msha512 -msm3 -msm4"},
    {"-march=eden-x2", "-march=x86-64 -msse3"},
    {"-march=eden-x4", "-march=x86-64 -msse4.1"},
    {"-march=nano-[3x]*", "-march=x86-64 -msse4.1"},
    {"-march=nano*", "-march=x86-64 -mssse3"},
    {"-march=lujiazui", "-march=westmere -madx -maes -mbmi -mbmi2 -mlzcnt -mmovbe -mrdrnd"},
    {"-march=yongfeng", "-march=broadwell -maes -msha"},
    {"-march=shijidadao", "-march=yongfeng"},
    {"-march=c86-4g-m[46]", "-march=znver1"},
    {"-march=c86-4g-m[78]", "-march=znver4 -mavxvnni -mavx512vp2intersect"},
};

static bool is_c_or_cplusplus(const char *language)
{
    return strcmp(language, "c") == 0 || strcmp(language, "c++") == 0;
}

enum flag_role flag_role(const struct flag *flag)
{
    static const char *const of_source[] = {"-[DU]", "-include", "-imacros", "-Wno-*", NULL};
    static const char *const of_environment[] = {
        "-iprefix",  "-iwith*", "-ivfsoverlay",  "-cxx-isystem",    "-isysroot",
        "--sysroot", "-target", "-resource-dir", "--driver-mode=*", NULL};
    static const char *const tried[] = {
        "-[fmO]*",       "-std=*",       "-stdlib=*",    "-ansi",   "-pthread", "-trigraphs",
        "-undef",        "-nostdlibinc", "-nostdinc++",  "--gcc-*", "-Xclang",  "-target-feature",
        "-nobuiltininc", "-E[BL]",       "--embed-dir*", NULL};
    /*
     * With these, libclang would print, write or load files, or read another kind of input. With
     * -fopenmp it would hide the calls in a parallel region from `check`.
     */
    static const char *const harmful[] = {"-f*dump*",
                                          "-f*report*",
                                          "-ftime-*",
                                          "-f*optimization-record*",
                                          "-f*plugin*",
                                          "-f*module*",
                                          "-fprofile-*",
                                          "-fdiagnostics-*",
                                          "-fpreprocessed",
                                          "-fdirectives-only",
                                          "-fopenmp*",
                                          "-fopenacc*",
                                          "-flto*",
                                          "-fdriver-only",
                                          "-fcrash-*",
                                          "-mllvm",
                                          "-mtune=*",
                                          "-m*=help",
                                          "-module-*",
                                          "-fexperimental-*",
                                          NULL};

    if (flag_is(flag, "-x"))
        return is_c_or_cplusplus(flag->value) ? FLAG_ENVIRONMENT : FLAG_IGNORED;
    if (flag_is_include_folder(flag) || flag_matches(flag, of_environment))
        return FLAG_ENVIRONMENT;
    if (flag_matches(flag, of_source))
        return FLAG_OF_SOURCE;
    const struct flag *inner = flag_is(flag, "-Xclang") ? flag_new(flag->value, NULL) : flag;
    return flag_matches(flag, tried) && !flag_matches(inner, harmful) ? FLAG_TRIED : FLAG_IGNORED;
}

static struct list flags_in(const char *text)
{
    struct list words = {0}, files = {0};
    while (*text) {
        size_t length = strcspn(text, " ");
        list_add(&words, copy_text(text, length));
        text += length + (text[length] == ' ');
    }
    return flags_parse(words, &files);
}

static const char *look_up(const struct flag *flag, const struct equivalent *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(table[i].pattern, flag->name, 0) == 0)
            return table[i].flags;
    return "";
}

struct list flag_companions(const struct flag *flag)
{
    return flags_in(look_up(flag, companions, COUNT_OF(companions)));
}

/* gcc names the macro of a processor or of an extension after its flag. */
static const char *definition(const char *name, bool in_capitals)
{
    char *flag = format("-D__%s__", name);
    for (char *at = flag + 2; *at; at++) {
        if (*at == '-')
            *at = '_';
        else if (in_capitals)
            *at = (char)toupper((unsigned char)*at);
    }
    return flag;
}

struct list flag_substitutes(const struct flag *flag)
{
    static const char *const with_avx2[] = {"-mavxifma", "-mavxneconvert", "-mavxvnni*", NULL};
    static const char *const extensions[] = {"-mamx-*",  "-mavx512*",   "-mcmpccxadd",
                                             "-mmovrs",  "-mraoint",    "-msha512",
                                             "-msm[34]", "-mprefetchi", NULL};
    const char *listed = look_up(flag, substitutes, COUNT_OF(substitutes));
    if (*listed && starts_with(flag->name, "-march="))
        return flags_in(format("%s %s", listed, definition(strchr(flag->name, '=') + 1, false)));
    if (flag_matches(flag, with_avx2))
        return flags_in(format("-mavx2 %s", definition(flag->name + 2, true)));
    return flags_in(flag_matches(flag, extensions) ? definition(flag->name + 2, true) : listed);
}

bool flag_is_weighty(const struct flag *flag)
{
    static const char *const names[] = {"-march=*", "-mcpu=*", "-m16",         "-m32", "-mx32",
                                        "-m64",     "-undef",  "-nostdlibinc", NULL};
    return flag_matches(flag, names);
}
