# `make demo`, `make crash-demo` and `make examples`. Each example becomes $(BUILD)/examples/NAME.
include tests/support/support.mk
TEST_PACKAGES += libcurl4-openssl-dev libevent-dev libsqlite3-dev libuv1-dev zlib1g-dev
# Links to files that are linted in examples/mail.
LINT_SKIP += examples/build-autotools/%

DEMO_PATHS ?= runtime/pool

.PHONY: demo crash-demo examples
# Whatever is built for a demo inherits this, so the first file says one line for them all.
demo crash-demo: say = $(if $(DEMO_ANNOUNCED),,$(eval DEMO_ANNOUNCED := yes)$(call tell,Building the demo...))

demo: $(BUILD)/examples/demo
	$< $(DEMO_PATHS)

crash-demo: $(BUILD)/examples/crash $(ASYNCGEN_JOBS)
	@sh examples/crash/demo.sh $(abspath $^)

# $(call example_program,NAME,FOLDER[,LIBRARIES]): links a folder's sources with its header's stubs.
define example_program
examples: $(BUILD)/examples/$1
$(BUILD)/examples/$1: $(call objects,$(wildcard $2/*.c)) $(call stub_objects,$(wildcard $2/*.h)) $(STATIC_LIB)
	@mkdir -p $$(@D)
	$$(LINK) $$^ $3 $$(INIH_LIBS) -o $$@
endef

# $(call example,NAME[,LIBRARIES[,ASYNCGEN_OPTIONS]])
example = $(eval $(call example_program,$1,examples/$1,$2)) \
	$(call stubs,$(wildcard examples/$1/*.h),examples/$1/async.ini,$(wildcard examples/$1/*.c),$3)

$(foreach name,demo mail pitfall admission shutdown copier dinner sum sort sleeps,$(call example,$(name)))
$(call example,catalogue,-lsqlite3)
$(call example,compress,-lz,--stubs-only)
$(call example,deadline,-lcurl -lsqlite3)
$(call example,loop,-luv)
$(call example,crash,$(DURABLE_STATIC_LIB) $(STATIC_LIB) $(DURABLE_LIBS))
$(BUILD)/examples/crash: $(DURABLE_STATIC_LIB)

# The service has plain headers beside its marked one, and a stand-in for its webhook.
SERVICE_SOURCES := $(filter-out %/flaky_hook.c,$(wildcard examples/service/*.c))
$(call stubs,examples/service/jobs.h,examples/service/async.ini,$(SERVICE_SOURCES))
examples: $(BUILD)/examples/service $(BUILD)/examples/flaky-hook
$(BUILD)/examples/service: $(call objects,$(SERVICE_SOURCES)) \
	$(call stub_objects,examples/service/jobs.h) $(DURABLE_STATIC_LIB) $(STATIC_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ -levent -lcurl $(DURABLE_LIBS) $(INIH_LIBS) -o $@
$(BUILD)/examples/flaky-hook: $(call objects,$(addprefix examples/service/,flaky_hook.c listen.c log.c))
	@mkdir -p $(@D)
	$(LINK) $^ -levent -o $@

# Its self-call is on purpose.
$(call objects,examples/pitfall/greeter.c): private PART_FLAGS += -DASYNC_ALLOW_SELF_CALLS
