# Section 3 of the manual, which is made from the comments in the public headers. See read.awk.
AWK ?= awk
MAN3_FOLDER := $(BUILD)/man/man3
MAN3_LIST := $(BUILD)/man/pages
MAN3_SCRIPTS := man/read.awk man/write.awk
# The overview lists the pages in this order, so those that a program needs first come first.
MAN3_FIRST := $(addprefix include/asyncgen/,async.h markers.h) man/generated.h \
	$(addprefix include/asyncgen/,typed.h future.h stage.h combine.h cancel.h submit.h base.h runtime.h)
MAN3_LAST := $(addprefix include/asyncgen/,provider.h schema.h stub.h)
MAN3_SOURCES := $(MAN3_FIRST) \
	$(filter-out $(MAN3_FIRST) $(MAN3_LAST),$(sort $(wildcard include/asyncgen/*.h))) $(MAN3_LAST)
# $(call man3_pages,FOLDER): a command that prints the files' names, and writes them if FOLDER is given.
man3_pages = LC_ALL=C $(AWK) -v folder='$1' -v version=$(VERSION) $(MAN3_SCRIPTS:%=-f %) $(MAN3_SOURCES)

.PHONY: man install-man uninstall-man
all: man
man: $(MAN3_LIST)

$(MAN3_LIST): $(MAN3_SCRIPTS) $(MAN3_SOURCES) man/man.mk
	@rm -rf $(MAN3_FOLDER) && mkdir -p $(MAN3_FOLDER)
	$(call say,MAN,$(MAN3_FOLDER))$(call man3_pages,$(MAN3_FOLDER)) >$@

install-runtime: install-man
install-man: man
	install -d $(call staged,$(MANDIR)/man3)
	install -m 644 $(MAN3_FOLDER)/*.3 $(call staged,$(MANDIR)/man3)

# It builds nothing, since it is often run as root.
uninstall: uninstall-man
uninstall-man:
	pages=$$($(call man3_pages,)) && \
		if [ -d $(call staged,$(MANDIR)/man3) ]; then cd $(call staged,$(MANDIR)/man3) && rm -f $$pages; fi
