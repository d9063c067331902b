# install, install-runtime, install-durable, uninstall and dist.
# $(call absolute,PATH): as $(abspath), but for one path that may hold spaces or start with ~.
absolute = $(if $(filter /%,$(firstword $1)),$1,$(if $(filter ~/%,$(firstword $1)),$(patsubst ~%,$(HOME)%,$1),$(CURDIR)/$1))
BINDIR ?= $(call absolute,$(PREFIX))/bin
LIBDIR ?= $(call absolute,$(PREFIX))/lib
INCLUDEDIR ?= $(call absolute,$(PREFIX))/include
DATADIR ?= $(call absolute,$(PREFIX))/share
MANDIR ?= $(DATADIR)/man
# Whether programs record where the library is. The loader finds the system's folders unaided.
RPATH ?= $(if $(filter /lib /lib64 /lib/% /usr/lib /usr/lib64 /usr/lib/%,$(LIBDIR)),no,yes)

PUBLIC_HEADERS := $(wildcard include/asyncgen/*.h)
MAN_PAGES := $(wildcard man/*.[1-9])
DURABLE_MAN_PAGES := man/asyncgen-jobs.1
CMAKE_FILES := asyncgen-config.cmake asyncgen-config-version.cmake asyncgen-generate.cmake \
	asyncgen-durable.cmake
DIST := asyncgen-$(VERSION)
DISTDIR ?= .

quote = '$(subst ','\'',$1)'
# $(call staged,PATH): where a file goes, quoted for the shell.
staged = $(call quote,$(DESTDIR)$1)
man_folder = $(MANDIR)/man$(subst .,,$(suffix $1))
space := $(subst ,, )
comma := ,
pc_path = $(subst $(space),\ ,$1)

# $(call fill,NAME,TEXT): a sed argument that replaces @NAME@.
fill = -e $(call quote,s|@$1@|$(subst |,\|,$(subst &,\&,$(subst \,\\,$2)))|g)
# $(call install_filled,TEMPLATE,FOLDER,PATH_FUNCTION)
install_filled = sed $(call fill,VERSION,$(VERSION)) $(call fill,SONAME,$(SONAME)) \
	$(call fill,STATIC_LIBS,$(RUNTIME_LIBS) $(STATIC_LINK_FLAGS)) \
	$(call fill,DURABLE_SONAME,$(DURABLE_SONAME)) $(call fill,DURABLE_LIBS,$(strip $(DURABLE_LIBS))) \
	$(call fill,PIN_FLAGS,$(PIN_FLAGS)) $(call fill,POSTGRESQL,$(POSTGRESQL)) \
	$(call fill,LOADED_FROM,$(LOADED_FROM)) $(call fill,PREFIX,$(call $3,$(call absolute,$(PREFIX)))) \
	$(foreach name,BINDIR LIBDIR INCLUDEDIR DATADIR,$(call fill,$(name),$(call $3,$($(name))))) \
	$(call fill,RPATH,$(if $(filter yes,$(RPATH)), -Wl$(comma)-rpath$(comma)$${libdir})) \
	packaging/$1.in >$(call staged,$2/$1) && chmod 644 $(call staged,$2/$1)
plain_path = $1
# $(call install_man_pages,PAGES)
install_man_pages = $(foreach page,$1,install -d $(call staged,$(call man_folder,$(page))) && \
	install -m 644 $(page) $(call staged,$(call man_folder,$(page))/$(notdir $(page))) &&) true

.PHONY: install install-runtime install-durable uninstall dist
install-runtime: runtime
	install -d $(call staged,$(INCLUDEDIR)/asyncgen) $(call staged,$(LIBDIR)/pkgconfig) \
		$(call staged,$(LIBDIR)/cmake/asyncgen) $(call staged,$(DATADIR)/asyncgen) \
		$(call staged,$(DATADIR)/doc/asyncgen)
	install -m 644 $(PUBLIC_HEADERS) $(call staged,$(INCLUDEDIR)/asyncgen)
	$(call if_static,install -m 644 $(STATIC_LIB) $(call staged,$(LIBDIR)))
	install -m 755 $(BUILD)/lib/$(SONAME) $(call staged,$(LIBDIR))
	install -m 644 packaging/asyncgen-gdb.py $(call staged,$(DATADIR)/asyncgen)
	ln -sf $(SONAME) $(call staged,$(LIBDIR)/$(notdir $(SHARED_LIB)))
	install -m 644 LICENSE $(call staged,$(DATADIR)/doc/asyncgen)
	install -m 644 packaging/asyncgen-generate.cmake $(call staged,$(LIBDIR)/cmake/asyncgen)
	@$(call install_filled,asyncgen-config.cmake,$(LIBDIR)/cmake/asyncgen,plain_path)
	@$(call install_filled,asyncgen-config-version.cmake,$(LIBDIR)/cmake/asyncgen,plain_path)
	@$(call install_filled,asyncgen.pc,$(LIBDIR)/pkgconfig,pc_path)

install-durable: install-runtime durable
	install -d $(call staged,$(BINDIR))
	install -m 755 $(ASYNCGEN_JOBS) $(call staged,$(BINDIR))
	$(call if_static,install -m 644 $(DURABLE_STATIC_LIB) $(call staged,$(LIBDIR)))
	install -m 755 $(BUILD)/lib/$(DURABLE_SONAME) $(call staged,$(LIBDIR))
	ln -sf $(DURABLE_SONAME) $(call staged,$(LIBDIR)/$(notdir $(DURABLE_SHARED_LIB)))
	$(call install_man_pages,$(DURABLE_MAN_PAGES))
	@$(call install_filled,asyncgen-durable.cmake,$(LIBDIR)/cmake/asyncgen,plain_path)
	@$(call install_filled,asyncgen-durable.pc,$(LIBDIR)/pkgconfig,pc_path)

install: install-durable generator
	install -m 755 $(ASYNCGEN) $(call staged,$(BINDIR)/asyncgen)
	install -m 644 packaging/asyncgen.mk $(call staged,$(DATADIR)/asyncgen)
	$(call install_man_pages,$(filter-out $(DURABLE_MAN_PAGES),$(MAN_PAGES)))

uninstall:
	rm -f $(call staged,$(BINDIR)/asyncgen) $(call staged,$(DATADIR)/asyncgen/asyncgen.mk) \
		$(call staged,$(DATADIR)/asyncgen/asyncgen-gdb.py) \
		$(call staged,$(BINDIR)/asyncgen-jobs) $(call staged,$(DATADIR)/doc/asyncgen/LICENSE) \
		$(foreach file,$(notdir $(PUBLIC_HEADERS)),$(call staged,$(INCLUDEDIR)/asyncgen/$(file))) \
		$(foreach file,libasyncgen.a $(notdir $(SHARED_LIB)) $(SONAME) pkgconfig/asyncgen.pc \
			libasyncgen-durable.a $(notdir $(DURABLE_SHARED_LIB)) $(DURABLE_SONAME) pkgconfig/asyncgen-durable.pc \
			$(CMAKE_FILES:%=cmake/asyncgen/%),$(call staged,$(LIBDIR)/$(file))) \
		$(foreach page,$(MAN_PAGES),$(call staged,$(call man_folder,$(page))/$(notdir $(page))))
	for folder in $(call staged,$(INCLUDEDIR)) $(call staged,$(LIBDIR)/cmake) \
		$(call staged,$(DATADIR)) $(call staged,$(DATADIR)/doc); do \
		[ ! -d "$$folder/asyncgen" ] || rmdir "$$folder/asyncgen" || true; done

# What is committed, so that nothing stray is shipped.
dist:
	git archive --prefix=$(DIST)/ -o $(call quote,$(DISTDIR)/$(DIST).tar.gz) HEAD
