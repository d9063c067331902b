# make bench [ONLY=fire,fib] [PEERS=forkjoin,tbb] [ROUNDS=9]. README.md here says more.
include tests/support/support.mk

BENCH := $(BUILD)/bench
JAR_DIR ?= /usr/share/java
# The home of a JDK 25. `make deps-bench` installs one here if micromamba is on the PATH.
JDK25 ?= $(BENCH)/conda/lib/jvm

BENCH_PACKAGES += g++ pkg-config default-jdk-headless libspring-context-java libtbb-dev \
	libglib2.0-dev libuv1-dev
# The linters read the GLib and libuv contenders.
CI_PACKAGES += pkg-config libglib2.0-dev libuv1-dev
CI_TESTS += bench-smoke

BENCH_NATIVE := $(call objects,$(wildcard tests/bench/native/*.c))
BENCH_DRIVER := $(call objects,$(filter-out %/plan.c,$(wildcard tests/bench/driver/*.c)) \
	tests/bench/native/system.c)
BENCH_OPTIONS = $(if $(ONLY),--only='$(ONLY)') $(if $(PEERS),--peers='$(PEERS)') \
	$(if $(ROUNDS),--rounds='$(ROUNDS)')
BENCH_STUB_SOURCES := $(wildcard tests/bench/stubs/*.c)
BENCH_POLICY_SOURCES := $(wildcard tests/bench/policies/*.c)
BENCH_JAVA := $(filter-out %/SpringPeer.java,$(wildcard tests/bench/peers/java/*.java))
BENCH_JARS := $(patsubst %,$(JAR_DIR)/%.jar,spring3-context spring3-aop spring3-beans spring3-core \
	spring3-expression commons-logging aopalliance)
BENCH_OURS := $(addprefix $(BENCH)/,driver stubs policies generator floor)

# These probe the machine, so only recipes expand them.
bench_library = $(shell pkg-config --exists $1 2>/dev/null && echo $(BENCH)/$2)
bench_jvm = $(BENCH)/jdk.args $(if $(wildcard $(firstword $(BENCH_JARS))),$(BENCH)/spring.args)
bench_peers = $(call bench_library,glib-2.0,glib) $(call bench_library,libuv,libuv) \
	$(if $(shell command -v $(CXX)),$(call bench_library,tbb,tbb)) \
	$(if $(shell command -v javac),$(bench_jvm) $(if $(wildcard $(JDK25)/bin/javac),$(BENCH)/jdk25.args))
bench_glib_flags = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0 2>/dev/null))

.PHONY: bench bench-build bench-smoke deps-jdk25
bench: bench-build
	$(BENCH)/driver $(BENCH_OPTIONS)

bench-build: $(BENCH_OURS) | $(if $(filter deps-bench,$(MAKECMDGOALS)),deps-jdk25)
	@$(MAKE) --no-print-directory -s $(BENCH)/driver $(bench_peers)
	@sh tests/bench/setup.sh $(CC) $(CFLAGS) >$(BENCH)/setup.md
	@$(JDK25)/bin/java --version 2>/dev/null | sed -n '1s/^/- JDK 25: /p' >>$(BENCH)/setup.md

deps-bench: deps-jdk25
deps-jdk25:
	@if [ -x $(JDK25)/bin/javac ]; then :; \
	elif command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix $(abspath $(BENCH))/conda --override-channels \
			--channel conda-forge openjdk=25; \
	else echo "There is no micromamba, so the benchmark will skip JDK 25."; fi

bench-smoke: $(BENCH_OURS)
	sh tests/bench/smoke.sh $(BENCH)

$(call stubs,tests/bench/stubs/measured.h,tests/bench/stubs/async.ini,$(BENCH_STUB_SOURCES))
$(call stubs,tests/bench/stubs/nested.h,tests/bench/stubs/async.ini,$(BENCH_STUB_SOURCES))
$(call stubs,tests/bench/policies/governed.h,tests/bench/policies/async.ini,$(BENCH_POLICY_SOURCES))
$(call objects,tests/bench/peers/glib.c): PART_FLAGS = $(bench_glib_flags)
LINT_FLAGS += $(bench_glib_flags)

$(BENCH)/driver: $(BENCH_DRIVER) $(call objects,tests/bench/driver/plan.c)
$(BENCH)/stubs: $(call objects,$(BENCH_STUB_SOURCES)) \
	$(call stub_objects,tests/bench/stubs/measured.h) \
	$(call stub_objects,tests/bench/stubs/nested.h) $(BENCH_NATIVE) $(SHARED_LIB)
$(BENCH)/policies: $(call objects,$(BENCH_POLICY_SOURCES)) \
	$(call stub_objects,tests/bench/policies/governed.h) $(BENCH_NATIVE) $(SHARED_LIB)
$(BENCH)/floor $(BENCH)/glib $(BENCH)/libuv: $(BENCH)/%: $(COMPILED)/obj/tests/bench/peers/%.o $(BENCH_NATIVE)
$(BENCH)/stubs $(BENCH)/policies: private BENCH_LIBS = -Wl,-rpath,'$$ORIGIN/../lib'
$(BENCH)/glib: private BENCH_LIBS = -lglib-2.0
$(BENCH)/libuv: private BENCH_LIBS = -luv
$(addprefix $(BENCH)/,driver stubs policies floor glib libuv):
	@mkdir -p $(@D)
	$(LINK) $^ $(BENCH_LIBS) -lm -o $@

$(BENCH)/tbb: tests/bench/peers/tbb.cpp $(BENCH_NATIVE) $(wildcard tests/bench/native/*.h)
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -pthread -Wall -Wextra $(SANITIZE_FLAGS) $(CFLAGS) $(LDFLAGS) \
		$(filter-out %.h,$^) -ltbb -o $@

$(BENCH)/generator: tests/bench/stubs/generator.sh $(ASYNCGEN)
	@mkdir -p $(@D)
	ln -sf $(abspath $(ASYNCGEN)) $(@D)/asyncgen
	ln -sfn $(CURDIR)/include $(@D)/include
	install -m 755 $< $@

$(BENCH)/jdk.args: $(BENCH_JAVA)
	javac -Xlint:all -d $(@D)/classes $^
	echo '-cp classes' >$@

VIRTUAL_EXPORTS := --add-exports java.base/jdk.internal.access=ALL-UNNAMED
$(BENCH)/jdk25.args: $(wildcard tests/bench/peers/java/virtual/*.java) $(BENCH)/jdk.args
	$(JDK25)/bin/javac -Xlint:all $(VIRTUAL_EXPORTS) -cp $(@D)/classes -d $(@D)/virtual $(filter %.java,$^)
	ln -sf $(abspath $(JDK25))/bin/java $(@D)/java25
	echo '$(VIRTUAL_EXPORTS) -cp virtual:classes' >$@

$(BENCH)/spring.args: tests/bench/peers/java/SpringPeer.java $(BENCH)/jdk.args
	javac -cp "$(@D)/classes$$(printf ':%s' $(BENCH_JARS))" -d $(@D)/classes $<
	echo "-cp classes$$(printf ':%s' $(BENCH_JARS))" >$@

include tests/bench/durable/durable.mk
