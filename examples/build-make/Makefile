# With asyncgen installed: make && ./mail Makefile
SOURCE := ../mail
vpath %.c $(SOURCE)

ASYNCGEN_HEADERS := $(SOURCE)/mail.h
ASYNCGEN_SETTINGS := $(SOURCE)/async.ini
ASYNCGEN_SOURCES := $(SOURCE)/main.c $(SOURCE)/mail.c
include $(or $(shell pkg-config --variable=makefile asyncgen),$(error asyncgen is not installed))

CPPFLAGS += $(ASYNCGEN_CFLAGS)
LDLIBS += $(ASYNCGEN_LIBS)

mail: main.o mail.o $(ASYNCGEN_OBJECTS)
main.o mail.o: $(ASYNCGEN_OUTPUTS)

.PHONY: clean
clean:
	rm -rf mail *.o $(ASYNCGEN_DIR)
