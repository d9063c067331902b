/*
 * With ELF, dladdr will not do. It knows only exported functions, which in a program are none. And
 * it waits for a lock that dlopen holds while a constructor runs, which may be waiting for a call.
 */
#include "os/symbols.h"

#include "os/native.h"

#include <stdio.h>

#ifdef __ELF__
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ElfW(Ehdr) file_header;
typedef ElfW(Phdr) segment_header;
typedef ElfW(Shdr) section_header;
typedef ElfW(Sym) symbol_entry;

struct file {
    const char *bytes;
    size_t size;
};

/* `count` items at `offset`, or NULL if they are not all in the file. */
static const void *items_at(struct file file, uint64_t offset, uint64_t count, size_t size)
{
    bool is_aligned = size == 1 || offset % sizeof(void *) == 0;
    return is_aligned && offset <= file.size && count <= (file.size - offset) / size
               ? file.bytes + offset
               : NULL;
}

static void search_table(struct file file, const section_header *table,
                         const section_header *strings, struct symbol *symbol)
{
    size_t count = table->sh_size / sizeof(symbol_entry);
    const symbol_entry *entries = items_at(file, table->sh_offset, count, sizeof *entries);
    const char *names = items_at(file, strings->sh_offset, strings->sh_size, 1);
    if (!entries || !names || !strings->sh_size || names[strings->sh_size - 1])
        return;
    for (const symbol_entry *entry = entries; entry < entries + count; entry++) {
        if (ELF32_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_shndx != SHN_UNDEF &&
            symbol->offset - entry->st_value < entry->st_size &&
            entry->st_name < strings->sh_size) {
            (void)snprintf(symbol->function, sizeof symbol->function, "%s", names + entry->st_name);
            return;
        }
    }
    symbol->is_stray = table->sh_type == SHT_SYMTAB;
}

struct query {
    uintptr_t address;
    struct symbol *symbol;
    bool is_library; /* the program comes first */
    const segment_header *segments;
    size_t segment_count;
};

static void search_file(struct file file, const struct query *query)
{
    const file_header *header = items_at(file, 0, 1, sizeof *header);
    if (!header)
        return;
    const segment_header *segments =
        items_at(file, header->e_phoff, query->segment_count, sizeof *segments);
    const section_header *sections =
        items_at(file, header->e_shoff, header->e_shnum, sizeof *sections);
    /* Another build may have replaced the file since it was loaded. */
    if (!segments || !sections ||
        memcmp(segments, query->segments, query->segment_count * sizeof *segments) != 0)
        return;
    for (size_t i = 0; i < header->e_shnum && !query->symbol->function[0]; i++)
        if ((sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM) &&
            sections[i].sh_link < header->e_shnum)
            search_table(file, &sections[i], &sections[sections[i].sh_link], query->symbol);
}

static void find_function(const struct query *query)
{
    int descriptor = open(query->symbol->module, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return;
    struct stat status;
    size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes != MAP_FAILED) {
        search_file((struct file){bytes, size}, query);
        munmap(bytes, size);
    }
}

/* Its size is 0 if the segment is not code. */
static struct code_range range_of(const struct dl_phdr_info *module, size_t index)
{
    const segment_header *segment = &module->dlpi_phdr[index];
    bool is_code = segment->p_type == PT_LOAD && segment->p_flags & PF_X;
    return (struct code_range){module->dlpi_addr + segment->p_vaddr,
                               is_code ? segment->p_memsz : 0};
}

static int match_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct query *query = context;
    struct symbol *symbol = query->symbol;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        struct code_range range = range_of(module, i);
        if (query->address - range.start >= range.size)
            continue;
        /* A loader need not know the program's path. */
        if (query->is_library || !async__program_path(symbol->module, sizeof symbol->module))
            (void)snprintf(symbol->module, sizeof symbol->module, "%s", module->dlpi_name);
        symbol->offset = query->address - module->dlpi_addr;
        query->segments = module->dlpi_phdr;
        query->segment_count = module->dlpi_phnum;
        return 1;
    }
    query->is_library = true;
    return 0;
}

void async__find_symbol(uintptr_t address, struct symbol *symbol)
{
    *symbol = (struct symbol){.offset = address};
    struct query query = {.address = address, .symbol = symbol};
    if (dl_iterate_phdr(match_module, &query))
        find_function(&query);
}

static int add_ranges(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct code_ranges *code = context;
    for (size_t i = 0; i < module->dlpi_phnum && code->count < MOST_CODE_RANGES; i++) {
        code->of[code->count] = range_of(module, i);
        code->count += code->of[code->count].size != 0;
    }
    return 0;
}

void async__list_code(struct code_ranges *code)
{
    code->count = 0;
    dl_iterate_phdr(add_ranges, code);
}

#else
#include <dlfcn.h>

void async__find_symbol(uintptr_t address, struct symbol *symbol)
{
    *symbol = (struct symbol){.offset = address};
    Dl_info found;
    if (!dladdr((const void *)address, &found))
        return;
    symbol->offset = address - (uintptr_t)found.dli_fbase;
    (void)snprintf(symbol->module, sizeof symbol->module, "%s", found.dli_fname);
    if (found.dli_sname)
        (void)snprintf(symbol->function, sizeof symbol->function, "%s", found.dli_sname);
}

/* A stack can always be unwound on macOS, so none is searched. */
void async__list_code(struct code_ranges *code)
{
    code->count = 0;
}
#endif
