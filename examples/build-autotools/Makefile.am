bin_PROGRAMS = mail
mail_SOURCES = main.c mail.c mail.h
nodist_mail_SOURCES = $(stubs)
mail_LDADD = $(ASYNCGEN_LIBS)
AM_CPPFLAGS = $(ASYNCGEN_CFLAGS)
EXTRA_DIST = async.ini

stubs = mail.async.c mail.async.h mail.impl.h
# COMPILE is the compiler with all its flags. Add mail_CPPFLAGS and mail_CFLAGS if you set them.
flags = $(COMPILE) $(ASYNCGEN_TARGET)
BUILT_SOURCES = $(stubs) mail.checked
CLEANFILES = $(BUILT_SOURCES) mail.stamp mail.d

# The generator leaves an unchanged output alone, so a stamp records when it last ran.
mail.stamp: mail.h async.ini Makefile
	$(ASYNCGEN) -o . --depfile mail.d --stamp $@ --settings $(srcdir)/async.ini $(srcdir)/mail.h -- $(flags)
$(stubs): mail.stamp
	@test -f $@ || { rm -f mail.stamp && $(MAKE) $(AM_MAKEFLAGS) mail.stamp; }
$(mail_OBJECTS): mail.async.h mail.impl.h
-include mail.d

# Add --werror after `check` to make findings fail the build.
mail.checked: main.c mail.c $(stubs) Makefile
	$(ASYNCGEN) check $(srcdir)/main.c $(srcdir)/mail.c -- $(flags)
	@touch $@
