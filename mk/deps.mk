# `make deps` and its larger forms. No other goal installs anything.
# Other .mk files add to TEST_PACKAGES, CI_PACKAGES and BENCH_PACKAGES, some after this one is read.
RUNTIME_PACKAGES := libc6-dev libinih-dev pkg-config
DURABLE_PACKAGES := libjson-c-dev libsqlite3-dev $(call with_postgresql,libpq-dev)
GENERATOR_PACKAGES := libclang-dev m4
TEST_PACKAGES += libcunit1-dev

DEPS_GOALS := $(filter deps deps-ci deps-bench,$(MAKECMDGOALS))
OTHER_GOALS := $(filter-out $(DEPS_GOALS),$(MAKECMDGOALS))
# $(call only_goals,GOALS): true if there are other goals, and all are among GOALS.
only_goals = $(if $(filter-out $1,$(OTHER_GOALS)),,$(OTHER_GOALS))

# Beside other goals, `deps` installs no more than they need.
RUNTIME_GOALS := runtime install-runtime
DURABLE_GOALS := durable install-durable
GENERATOR_GOALS := generator demo
BUILD_GOALS := $(RUNTIME_GOALS) $(DURABLE_GOALS) $(GENERATOR_GOALS) all install crash-demo
BUILD_PACKAGES := $(RUNTIME_PACKAGES) $(DURABLE_PACKAGES) $(GENERATOR_PACKAGES)
PACKAGES_deps = $(RUNTIME_PACKAGES) \
	$(if $(call only_goals,$(RUNTIME_GOALS) $(GENERATOR_GOALS)),,$(DURABLE_PACKAGES)) \
	$(if $(call only_goals,$(RUNTIME_GOALS) $(DURABLE_GOALS)),,$(GENERATOR_PACKAGES)) \
	$(if $(call only_goals,$(BUILD_GOALS)),,$(TEST_PACKAGES))
PACKAGES_deps-ci = $(BUILD_PACKAGES) $(TEST_PACKAGES) $(CI_PACKAGES)
PACKAGES_deps-bench = $(BUILD_PACKAGES) $(BENCH_PACKAGES)
INSTALL_PACKAGES = sh mk/install-packages.sh $(sort $(foreach goal,$(DEPS_GOALS),$(PACKAGES_$(goal))))

DRY_RUN := $(call has_flag,n q t)

.PHONY: deps deps-ci deps-bench packages
deps deps-ci deps-bench: packages
	@:

ifeq ($(and $(DEPS_GOALS),$(OTHER_GOALS),$(if $(DRY_RUN),,real)),)
packages:
	@$(INSTALL_PACKAGES)
else ifndef MAKE_RESTARTS
# Make remakes an included file before any goal, whatever -j says, and then reads everything again.
# So the other goals are planned with the packages in place.
$(shell mkdir -p $(BUILD) && touch -t 200001010000 $(BUILD)/packages.mk)
include $(BUILD)/packages.mk
$(BUILD)/packages.mk: packages
	@$(INSTALL_PACKAGES)
	@touch $@
endif
